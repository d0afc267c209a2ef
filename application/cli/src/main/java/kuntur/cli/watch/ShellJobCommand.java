package kuntur.cli.watch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.cedar.PoolClient;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.cli.analysis.MatchAnalysisFormatter;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.cli.submit.QueueSink;
import kuntur.config.Config;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.MatchAnalysis;
import kuntur.pool.Refusal;
import kuntur.pool.Selector;
import kuntur.pool.Universe;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;
import kuntur.pool.log.LogReader;
import kuntur.submit.Submission;
import org.jspecify.annotations.Nullable;

/**
 * {@code condor_run}: runs a shell command as a job in the working directory, and exits with the
 * job's status.
 */
public final class ShellJobCommand implements CliCommand {
  private static final Duration MATCH_CHECK_INTERVAL = Duration.ofSeconds(3);
  private static final int SIGNAL_EXIT_STATUS_BASE = 128;
  private static final List<String> TEMPORARY_FILES = List.of("script", "out", "err", "log");

  private final List<String> submitLines = new ArrayList<>();
  private volatile @Nullable JobId queuedJobId;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        new OptionParser(
                "condor_run [OPTION...] \"SHELL COMMAND\"",
                "Runs a command as a job in this directory, prints its output, and exits with its status.")
            .valueOption(
                "u|niverse",
                "NAME",
                "choose the job's universe",
                name -> submitLines.add("universe = " + name))
            .valueOption(
                "a|ppend", "SETTING", "add a line to the job's submit file", submitLines::add);
    List<String> commandArguments = new ArrayList<>();
    poolOptions
        .declareOptions(parser)
        .parse(arguments, () -> !commandArguments.isEmpty(), commandArguments::add);
    if (commandArguments.isEmpty()) {
      throw parser.createUsageError("give a command");
    }
    PoolClient pool = poolOptions.connect();
    Path temporaryDirectory = Files.createTempDirectory(context.workingDirectory(), ".condor_run.");
    Thread cleanupHook = new Thread(() -> cleanUp(context, pool, temporaryDirectory));
    Runtime.getRuntime().addShutdownHook(cleanupHook);
    try {
      Files.write(
          temporaryDirectory.resolve("script"),
          Bytes.encode(String.join(" ", commandArguments) + "\n"));
      JobId job =
          submitJob(
              context,
              poolOptions.getConfig(),
              pool,
              context.workingDirectory().relativize(temporaryDirectory));
      queuedJobId = job;
      ClassAd terminationDetails = awaitTermination(pool, job, temporaryDirectory.resolve("log"));
      queuedJobId = null;
      Files.copy(temporaryDirectory.resolve("out"), context.out());
      context.flush();
      Files.copy(temporaryDirectory.resolve("err"), context.err());
      return (int)
          terminationDetails.getLong(
              EventAttributes.RETURN_VALUE,
              SIGNAL_EXIT_STATUS_BASE
                  + terminationDetails.getLong(EventAttributes.TERMINATED_BY_SIGNAL, 0));
    } finally {
      cleanUp(context, pool, temporaryDirectory);
    }
  }

  private JobId submitJob(
      CommandContext context, Config config, PoolClient pool, Path temporaryDirectory)
      throws IOException {
    List<String> requirements = new ArrayList<>();
    Map.of("CONDOR_ARCH", "Arch", "CONDOR_OPSYS", MachineAttributes.OP_SYS)
        .forEach((variable, attribute) -> {
          if (context.env().containsKey(variable)) {
            requirements.add(
                attribute + " == " + Expr.of(context.env().getOrDefault(variable, "")));
          }
        });
    requirements.add("(" + context.env().getOrDefault("CONDOR_REQUIREMENTS", "true") + ")");
    String text =
        """
        executable = /bin/sh
        arguments = %1$s/script
        output = %1$s/out
        error = %1$s/err
        log = %1$s/log
        transfer_executable = false
        should_transfer_files = NO
        getenv = true
        requirements = %2$s
        %3$s
        queue
        """
            .formatted(
                temporaryDirectory,
                String.join(" && ", requirements),
                String.join("\n", submitLines));
    try (QueueSink sink = new QueueSink(pool)) {
      Submission.ofText(text, config, context.env(), context.workingDirectory()).sendTo(sink);
      return new JobId(sink.getClusterSizes().keySet().iterator().next(), 0);
    }
  }

  /** Returns the details of the job's terminated event. */
  private static ClassAd awaitTermination(PoolClient pool, JobId job, Path file)
      throws IOException {
    try (LogReader log = new LogReader(file)) {
      while (true) {
        JobEvent event = log.next(MATCH_CHECK_INTERVAL);
        if (event == null) {
          requireMatchable(pool, job);
        } else if (event.type() == EventType.TERMINATED) {
          return event.details();
        } else if (event.type() == EventType.HELD) {
          throw new CommandException(
              "job "
                  + job
                  + " was held: "
                  + event.details().getString(JobAttributes.HOLD_REASON, ""));
        } else if (event.type() == EventType.ABORTED) {
          throw new CommandException(
              "job "
                  + job
                  + " was removed: "
                  + event.details().getString(EventAttributes.REASON, ""));
        }
      }
    }
  }

  private static void requireMatchable(PoolClient pool, JobId id) throws IOException {
    ClassAd job = pool.queue().findJob(id).orElse(null);
    if (job != null && JobStatus.of(job) == JobStatus.IDLE && !Universe.of(job).isLocal()) {
      Optional<MatchAnalysis> explanation = pool.manager().analyzeJobIfUnmatchable(job);
      if (explanation.isPresent()) {
        throw new CommandException(
            MatchAnalysisFormatter.formatBrief("job " + id, explanation.get()));
      }
    }
  }

  /** Runs when the command ends, and again from the shutdown hook. */
  private synchronized void cleanUp(
      CommandContext context, PoolClient pool, Path temporaryDirectory) {
    JobId job = queuedJobId;
    queuedJobId = null;
    try {
      if (job != null) {
        pool.queue().act(JobAction.REMOVE, Selector.of(List.of(job)), "via condor_run", 0);
      }
      for (String name : TEMPORARY_FILES) {
        Files.deleteIfExists(temporaryDirectory.resolve(name));
      }
      Files.deleteIfExists(temporaryDirectory);
    } catch (IOException | Refusal e) {
      context.printError(
          "condor_run: could not remove its job or " + temporaryDirectory + ": " + e.getMessage());
    }
  }
}
