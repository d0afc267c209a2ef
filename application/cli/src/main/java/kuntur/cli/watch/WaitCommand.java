package kuntur.cli.watch;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import kuntur.classad.attributes.EventAttributes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.JobId;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;
import kuntur.pool.log.LogFormat;
import kuntur.pool.log.LogReader;
import org.jspecify.annotations.Nullable;

/** {@code condor_wait}: waits until an event log records that jobs have ended. */
public final class WaitCommand implements CliCommand {
  private static final Duration NO_TIMEOUT = Duration.ofDays(365_000);

  /**
   * While more jobs than this are unfinished, completion is not imminent, so events are read in
   * batches to reduce wakeups.
   */
  private static final int BATCH_READ_THRESHOLD = 64;

  private static final long BATCH_READ_DELAY_NANOS = 20_000_000;

  private final Set<JobId> unfinishedJobs = new HashSet<>();
  private final Set<JobId> materializingClusters = new HashSet<>();
  private Duration timeout = NO_TIMEOUT;
  private long requiredCount = Long.MAX_VALUE;
  private long endedCount;
  private boolean hasSeenJob;
  private boolean showStatus;
  private @Nullable LogFormat echoFormat;
  private @Nullable JobId selectedId;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
                "condor_wait [OPTION...] LOG [JOB | CLUSTER]",
                "Waits until the jobs of an event log have ended, however they end.")
            .option(
                "w|ait",
                "SECONDS",
                "time out after this long, with exit status 1",
                cursor ->
                    timeout =
                        Duration.ofSeconds(
                            Math.min(cursor.nextNonNegativeLong(), NO_TIMEOUT.toSeconds())))
            .option(
                "n|um",
                "N",
                "wait only for this many jobs",
                cursor -> requiredCount = cursor.nextNonNegativeLong())
            .flag(
                "s|tatus",
                "print a line as each job is submitted, starts and ends",
                () -> showStatus = true)
            .option(
                "e|cho",
                "",
                "print the events; after a colon: XML, JSON, UTC, SUB_SECOND",
                cursor -> echoFormat = LogFormat.from(DelimitedLists.split(cursor.getModifiers())));
    List<String> operands = parser.parse(arguments);
    if (operands.isEmpty() || operands.size() > 2) {
      throw parser.createUsageError("name one event log, and at most one job");
    } else if (operands.size() == 2) {
      String id = operands.getLast();
      selectedId =
          JobId.parse(
                  id.indexOf('.') == id.lastIndexOf('.')
                      ? id
                      : id.substring(0, id.lastIndexOf('.')))
              .orElseThrow(() ->
                  parser.createUsageError(
                      "\"" + id + "\" is not a job such as 12.0 or a cluster such as 12"));
    }
    try (LogReader log = new LogReader(context.resolvePath(operands.getFirst()))) {
      boolean done = awaitJobs(context, log, operands.getFirst());
      context.println(
          !done
              ? "Time expired."
              : unfinishedJobs.isEmpty()
                  ? "All jobs done."
                  : "Specified number of jobs (" + requiredCount + ") done.");
      return done ? 0 : 1;
    }
  }

  /**
   * Returns false on timeout. Checks for completion only at the end of the log, where no submission
   * is partially read.
   */
  private boolean awaitJobs(CommandContext context, LogReader log, String logName)
      throws IOException {
    long startNanos = System.nanoTime();
    JobEvent event = log.poll();
    while (true) {
      for (; event != null; event = log.poll()) {
        if (selectedId == null
            || selectedId.includes(event.job())
            || (event.job().isCluster() && event.job().includes(selectedId))) {
          handleEvent(context, event);
        }
      }
      boolean areAllJobsEnded =
          unfinishedJobs.isEmpty()
              && (materializingClusters.isEmpty()
                  || (endedCount > 0 && selectedId != null && !selectedId.isCluster()));
      if (areAllJobsEnded
          && !hasSeenJob
          && (selectedId != null || requiredCount == Long.MAX_VALUE)) {
        throw new CommandException(
            logName
                + " does not mention "
                + (selectedId == null ? "any job" : "job " + selectedId)
                + ", so there is nothing to wait for");
      } else if (endedCount >= requiredCount
          || (areAllJobsEnded && hasSeenJob && requiredCount == Long.MAX_VALUE)) {
        return true;
      }
      context.flush();
      if (unfinishedJobs.size() > BATCH_READ_THRESHOLD) {
        LockSupport.parkNanos(BATCH_READ_DELAY_NANOS);
      }
      Duration remaining = timeout.minusNanos(System.nanoTime() - startNanos);
      event = remaining.isNegative() ? null : log.next(remaining);
      if (event == null) {
        return false;
      }
    }
  }

  private void handleEvent(CommandContext context, JobEvent event) {
    if (echoFormat != null) {
      context.print(echoFormat.formatEvent(event));
    }
    switch (event.type()) {
      case CLUSTER_SUBMIT -> materializingClusters.add(event.job());
      case CLUSTER_REMOVE -> materializingClusters.remove(event.job());
      case SUBMIT -> {
        hasSeenJob = true;
        unfinishedJobs.add(event.job());
        printStatus(context, event, "submitted");
      }
      case EXECUTE ->
          printStatus(
              context,
              event,
              "executing on host " + event.details().getString(EventAttributes.EXECUTE_HOST, ""));
      case TERMINATED, ABORTED -> {
        hasSeenJob = true;
        endedCount += unfinishedJobs.remove(event.job()) ? 1 : 0;
        printStatus(context, event, event.type() == EventType.ABORTED ? "aborted" : "completed");
      }
      default -> {}
    }
  }

  private void printStatus(CommandContext context, JobEvent event, String statusText) {
    if (showStatus) {
      context.println(event.job() + ".0 " + statusText);
    }
  }
}
