package kuntur.cli.run;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import kuntur.cedar.PoolClient;
import kuntur.cli.dag.DagManJobFinder;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.lint.LintFileType;
import kuntur.cli.output.TextFormatting;
import kuntur.cli.pool.PoolLauncher;
import kuntur.cli.submit.QueueSink;
import kuntur.config.Config;
import kuntur.pool.JobId;
import kuntur.submit.Submission;

/**
 * {@code kuntur run}: runs a submit file or a DAG to completion on the user's pool, which it starts
 * if necessary.
 */
public final class RunCommand implements CliCommand {
  private static final long INITIAL_POLL_INTERVAL_MILLIS = 10;
  private static final long MAX_POLL_INTERVAL_MILLIS = 250;

  /**
   * The delay before the first stall check, so that the cron scripts of a newly started pool can
   * publish their machine attributes.
   */
  private static final long STARTUP_GRACE_MILLIS = 1500;

  private static final long STALL_CHECK_INTERVAL_MILLIS = 2000;

  private boolean force;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
                "kuntur run FILE.sub [NAME=VALUE...] | FILE.dag [-force]",
                "Runs the jobs of a submit file or a workflow, and waits for them. It exits with 1 if any failed, was held or can never match.")
            .flag(
                "f|orce",
                "run a workflow from the beginning, even if an earlier run has left a rescue file",
                () -> force = true);
    Map<Boolean, List<String>> operandsByIsMacro =
        parser.parse(arguments).stream()
            .collect(Collectors.partitioningBy(argument -> argument.matches("[+\\w.]+=.*")));
    List<String> files = requireNonNull(operandsByIsMacro.get(false));
    if (files.size() != 1) {
      throw parser.createUsageError("name one submit file or DAG file");
    }
    Config config = Config.load(context.env(), context.workingDirectory());
    List<String> macros = requireNonNull(operandsByIsMacro.get(true));
    if (LintFileType.isDag(context.resolvePath(files.getFirst()))) {
      if (!macros.isEmpty()) {
        throw parser.createUsageError(
            "a workflow takes its macros from VARS lines, not from the command line");
      }
      DagRunner dagRunner = new DagRunner(context, files.getFirst(), force);
      PoolClient pool = ensurePoolRunning(context, config);
      if (force) {
        DagManJobFinder.requireNotQueued(pool, context.resolvePath(files.getFirst()));
      }
      Optional<JobId> existingJob =
          DagManJobFinder.findByDagFile(pool, context.resolvePath(files.getFirst())).map(JobId::of);
      SubmittedBatch batch =
          existingJob.isPresent()
              ? new SubmittedBatch(pool, Map.of(existingJob.get().cluster(), 1))
              : submitBatch(
                  context,
                  pool,
                  Submission.ofFile(
                      dagRunner.prepareSubmitFile(),
                      config,
                      context.env(),
                      context.workingDirectory()));
      context.println(
          (existingJob.isPresent()
                  ? "Watching " + files.getFirst() + ", which is in the queue already"
                  : "Submitted " + files.getFirst())
              + " as job "
              + batch.getFirstJobId()
              + ".");
      return awaitWithDetachMessage(
          context, batch, () -> dagRunner.awaitCompletion(pool, batch.getFirstJobId()));
    } else if (force) {
      throw parser.createUsageError("-force is for workflows");
    }
    Submission submission =
        Submission.ofFile(files.getFirst(), config, context.env(), context.workingDirectory())
            .setStandardInput(context.in());
    macros.forEach(submission::prependLine);
    SubmittedBatch batch = submitBatch(context, ensurePoolRunning(context, config), submission);
    context.println(
        "Submitted "
            + TextFormatting.formatCountWithNoun(batch.getJobCount(), "job")
            + " as cluster "
            + batch.formatClusterIds()
            + ".");
    return awaitWithDetachMessage(
        context,
        batch,
        () -> new JobRunSummary(context, batch, awaitBatch(context, batch)).printResult());
  }

  private static PoolClient ensurePoolRunning(CommandContext context, Config config)
      throws IOException {
    if (PoolLauncher.ensureRunning(context, config).isNewlyStarted()) {
      context.println("Started your pool. It stays up until: kuntur down");
      context.flush();
    }
    return PoolClient.forLocalPool(config);
  }

  private interface CompletionWaiter {
    int awaitCompletion() throws IOException;
  }

  private static int awaitWithDetachMessage(
      CommandContext context, SubmittedBatch batch, CompletionWaiter waiter) {
    Thread detachHook = new Thread(() -> context.printError(batch.formatDetachMessage()));
    Runtime.getRuntime().addShutdownHook(detachHook);
    try {
      return waiter.awaitCompletion();
    } catch (IOException e) {
      throw new CommandException(
          e.getMessage() + "\nThe jobs are safe in its queue, and continue when it is up again.",
          e);
    } finally {
      removeShutdownHook(detachHook);
    }
  }

  private static SubmittedBatch submitBatch(
      CommandContext context, PoolClient pool, Submission submission) throws IOException {
    try (QueueSink sink = new QueueSink(pool)) {
      try {
        submission.sendTo(sink);
      } finally {
        submission.getWarnings().forEach(warning -> context.printError(warning.formatAsWarning()));
      }
      sink.getWarnings().forEach(warning -> context.printError("warning: " + warning));
      SubmittedBatch batch = new SubmittedBatch(pool, sink.getClusterSizes());
      if (batch.getJobCount() == 0) {
        throw new CommandException(
            "the file queues no job; it needs a queue statement with at least one item");
      }
      return batch;
    }
  }

  /**
   * Waits until the batch can make no progress without intervention. Returns why any remaining idle
   * jobs cannot match.
   */
  private static List<String> awaitBatch(CommandContext context, SubmittedBatch batch)
      throws IOException {
    ProgressLine progressLine = new ProgressLine(context, batch.getJobCount());
    RemovedJobCounter counter = new RemovedJobCounter(batch);
    long nextStallCheckNanos =
        System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(STARTUP_GRACE_MILLIS);
    for (long pollIntervalMillis = INITIAL_POLL_INTERVAL_MILLIS;
        ;
        pollIntervalMillis = Math.min(2 * pollIntervalMillis, MAX_POLL_INTERVAL_MILLIS)) {
      SubmittedBatch.BatchJobCounts counts = batch.fetchCounts();
      progressLine.update(counts, counter.countRemovedJobs(counts, false), false);
      if (counts.running() == 0
          && counts.idle() == 0
          && (counts.held() == 0 || System.nanoTime() - nextStallCheckNanos > 0)
          && batch.isQuiescent(counts)) {
        progressLine.update(counts, counter.countRemovedJobs(counts, true), true);
        return List.of();
      } else if (counts.running() == 0
          && counts.idle() > 0
          && System.nanoTime() - nextStallCheckNanos > 0) {
        Optional<List<String>> unmatchableReasons = batch.explainIfAllIdleJobsUnmatchable();
        if (unmatchableReasons.isPresent()) {
          progressLine.update(counts, counter.countRemovedJobs(counts, true), true);
          return unmatchableReasons.get();
        }
        nextStallCheckNanos =
            System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(STALL_CHECK_INTERVAL_MILLIS);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pollIntervalMillis));
    }
  }

  private static void removeShutdownHook(Thread hook) {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException _) {
      // The JVM is already shutting down after Ctrl-C, and the hook is running.
    }
  }
}
