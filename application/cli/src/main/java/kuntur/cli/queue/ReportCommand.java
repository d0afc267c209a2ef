package kuntur.cli.queue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.cedar.Query;
import kuntur.cedar.QueueClient;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.cli.jobs.JobSelectionOptions;
import kuntur.cli.output.TextFormatting;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.DurationFormat;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusDescriber;
import kuntur.pool.NameLists;
import kuntur.pool.Selector;

/**
 * {@code kuntur report}: summarizes the outcomes, run times and memory usage of a batch of jobs.
 */
public final class ReportCommand implements CliCommand {
  private static final int MAX_CAUSES = 20;
  private static final int MAX_LISTED_NAMES = 5;
  private static final String SUCCEEDED = "succeeded";
  private static final List<String> ATTRIBUTES =
      DelimitedLists.split(
          "ClusterId ProcId TotalSubmitProcs JobStatus ExitCode ExitBySignal ExitSignal JobSuccessExitCode HoldReason HoldReasonCode RemoveReason StderrTail "
              + "NumJobStarts RemoteWallClockTime MemoryUsage RequestMemory FoldersLeftBehind");

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    JobSelectionOptions jobSelection = new JobSelectionOptions();
    OptionParser parser =
        new OptionParser(
            "kuntur report CLUSTER... | -constraint EXPR",
            "Summarizes jobs, queued or ended: outcomes by cause, run times, and memory used against memory requested.");
    poolOptions
        .declareOptions(jobSelection.declareOptions(parser))
        .parse(arguments, jobSelection::addOperand);
    if (jobSelection.isEmpty()) {
      throw parser.createUsageError("name a cluster");
    }
    QueueClient queue = poolOptions.connect().queue();
    Query query = Query.where(jobSelection.toConstraint()).select(ATTRIBUTES);
    long unmaterializedCount = queue.countUnmaterialized(jobSelection.toConstraint());
    SortedMap<JobId, ClassAd> jobs = queue.queryQueueAndHistory(query);
    if (jobs.isEmpty()) {
      throw new CommandException(
          "there is no such job in the queue or its history: " + String.join(" ", arguments));
    }
    long jobCount = jobs.size() + unmaterializedCount;
    context.println(TextFormatting.formatCountWithNoun(jobCount, "job") + "\n\nOutcomes");
    printOutcomes(context, jobs.values());
    if (unmaterializedCount > 0) {
      context.println(
          "%8d  not materialized yet, because of max_materialize or max_idle"
              .formatted(unmaterializedCount));
    }
    long unrecordedCount = countUnrecordedJobs(queue, jobs.values());
    if (unrecordedCount > 0) {
      context.println(
          "\nNot counted\n  " + JobStatusDescriber.describeMissingRecords(unrecordedCount));
    }
    printRunTimes(context, jobs.values());
    printMemoryUsage(context, jobs.values());
    printUntransferredDirectories(context, jobs.values());
    return 0;
  }

  /** Counts the jobs of these jobs' clusters that are neither in the queue nor in the history. */
  private static long countUnrecordedJobs(QueueClient queue, Collection<ClassAd> jobs)
      throws IOException {
    Map<JobId, Long> clusterSizes = new HashMap<>();
    Map<JobId, Long> seenCounts = new HashMap<>();
    for (ClassAd job : jobs) {
      JobId cluster = new JobId(JobId.of(job).cluster(), -1);
      clusterSizes.put(cluster, job.getLong(JobAttributes.TOTAL_SUBMIT_PROCS, 0));
      seenCounts.merge(cluster, 1L, Long::sum);
    }
    clusterSizes.entrySet().removeAll(seenCounts.entrySet());
    if (clusterSizes.isEmpty()) {
      return 0;
    }
    // The user's constraint may be what excluded the other jobs, so query the entire clusters.
    Expr clusterConstraint = Selector.of(List.copyOf(clusterSizes.keySet())).toConstraint();
    return clusterSizes.values().stream().mapToLong(Long::longValue).sum()
        - queue.countUnmaterialized(clusterConstraint)
        - queue
            .queryQueueAndHistory(
                Query.where(clusterConstraint)
                    .select(List.of(JobAttributes.CLUSTER_ID, JobAttributes.PROC_ID)))
            .size();
  }

  private static void printOutcomes(CommandContext context, Collection<ClassAd> jobs) {
    List<List<ClassAd>> groups =
        new ArrayList<>(
            jobs.stream()
                .collect(
                    Collectors.groupingBy(
                        ReportCommand::getCauseKey, LinkedHashMap::new, Collectors.toList()))
                .values());
    groups.sort(Comparator.comparingInt(group -> -group.size()));
    for (List<ClassAd> group : groups.subList(0, Math.min(groups.size(), MAX_CAUSES))) {
      ClassAd firstJob = group.getFirst();
      String outcome = describeOutcome(firstJob);
      context.println("%8d  %s".formatted(group.size(), TextFormatting.sanitize(outcome)));
      if (!outcome.equals(SUCCEEDED)) {
        context.println("          " + formatJobIds(group));
        firstJob
            .getString(JobAttributes.STDERR_TAIL, "")
            .strip()
            .lines()
            .reduce((_, last) -> last)
            .ifPresent(line ->
                context.println(
                    "          the standard error of "
                        + JobId.of(firstJob)
                        + " ends: "
                        + TextFormatting.sanitize(line)));
      }
    }
    if (groups.size() > MAX_CAUSES) {
      context.println("          and " + (groups.size() - MAX_CAUSES) + " rarer causes");
    }
  }

  /**
   * Returns a grouping key. Reasons that differ only in their numbers, such as megabytes, have the
   * same key.
   */
  private static String getCauseKey(ClassAd job) {
    return JobStatus.of(job) == JobStatus.COMPLETED
        ? describeOutcome(job)
        : (JobStatus.of(job) == JobStatus.HELD ? job.getLong(JobAttributes.HOLD_REASON_CODE, 0) : 0)
            + describeOutcome(job).replaceAll("\\d+", "");
  }

  private static String describeOutcome(ClassAd job) {
    return switch (JobStatus.of(job)) {
      case IDLE -> "idle";
      case RUNNING, TRANSFERRING_OUTPUT -> "running";
      case SUSPENDED -> "suspended";
      case HELD -> "held: " + job.getString(JobAttributes.HOLD_REASON, "");
      case REMOVED -> "removed: " + job.getString(JobAttributes.REMOVE_REASON, "");
      case COMPLETED ->
          !job.getBoolean(JobAttributes.EXIT_BY_SIGNAL, false)
                  && job.getLong(JobAttributes.EXIT_CODE, -1)
                      == job.getLong(JobAttributes.JOB_SUCCESS_EXIT_CODE, 0)
              ? SUCCEEDED
              : JobStatusDescriber.describeOutcome(job);
    };
  }

  private static void printRunTimes(CommandContext context, Collection<ClassAd> jobs) {
    long[] seconds =
        getSortedValues(
            jobs.stream().filter(job -> JobStatus.of(job) == JobStatus.COMPLETED),
            JobAttributes.REMOTE_WALL_CLOCK_TIME);
    if (seconds.length > 0) {
      context.println(
          "\nRun time of completed jobs\n  "
              + formatDistribution(seconds, DurationFormat::formatSeconds)
              + "; in all "
              + DurationFormat.formatSeconds(Arrays.stream(seconds).sum()));
    }
    List<ClassAd> restarted =
        jobs.stream().filter(job -> job.getLong(JobAttributes.NUM_JOB_STARTS, 0) > 1).toList();
    if (!restarted.isEmpty()) {
      context.println("\nStarted more than once\n  " + formatJobIds(restarted));
    }
  }

  private static void printMemoryUsage(CommandContext context, Collection<ClassAd> jobs) {
    List<ClassAd> measured =
        jobs.stream().filter(job -> job.getLong(JobAttributes.MEMORY_USAGE, 0) > 0).toList();
    if (measured.isEmpty()) {
      return;
    }
    long[] usedMegabytes = getSortedValues(measured.stream(), JobAttributes.MEMORY_USAGE);
    long[] requestedMegabytes = getSortedValues(measured.stream(), JobAttributes.REQUEST_MEMORY);
    context.println(
        "\nMemory\n  used:      "
            + formatDistribution(usedMegabytes, size -> size + " MB")
            + "\n  requested: "
            + formatDistribution(requestedMegabytes, size -> size + " MB"));
    long max = usedMegabytes[usedMegabytes.length - 1];
    long suggestedMegabytes = Math.ceilDiv(max + max / 4, 128) * 128;
    if (2 * suggestedMegabytes <= requestedMegabytes[0]) {
      context.println(
          "  request_memory = "
              + suggestedMegabytes
              + " would have been enough, and lets more jobs run at once.");
    }
  }

  private static void printUntransferredDirectories(
      CommandContext context, Collection<ClassAd> jobs) {
    List<ClassAd> affectedJobs =
        jobs.stream().filter(job -> job.has(JobAttributes.UNTRANSFERRED_DIRECTORIES)).toList();
    if (!affectedJobs.isEmpty()) {
      List<String> names =
          affectedJobs.stream()
              .flatMap(job ->
                  NameLists.getFileNames(job, JobAttributes.UNTRANSFERRED_DIRECTORIES).stream())
              .distinct()
              .toList();
      context.println(
          "\nDirectories not transferred\n  "
              + TextFormatting.sanitize(formatTruncatedList(names))
              + " (by "
              + formatJobIds(affectedJobs)
              + ")\n  To transfer them, name them in transfer_output_files.");
    }
  }

  private static long[] getSortedValues(Stream<ClassAd> jobs, String attribute) {
    return jobs.mapToLong(job -> job.getLong(attribute, 0)).sorted().toArray();
  }

  private static String formatDistribution(long[] sortedValues, LongFunction<String> formatter) {
    long max = sortedValues[sortedValues.length - 1];
    return sortedValues[0] == max
        ? formatter.apply(max)
        : "min "
            + formatter.apply(sortedValues[0])
            + ", median "
            + formatter.apply(sortedValues[sortedValues.length / 2])
            + ", max "
            + formatter.apply(max);
  }

  private static String formatJobIds(List<ClassAd> jobs) {
    return formatTruncatedList(jobs.stream().map(job -> JobId.of(job).toString()).toList());
  }

  private static String formatTruncatedList(List<String> names) {
    return String.join(", ", names.subList(0, Math.min(names.size(), MAX_LISTED_NAMES)))
        + (names.size() > MAX_LISTED_NAMES
            ? " and " + (names.size() - MAX_LISTED_NAMES) + " more"
            : "");
  }
}
