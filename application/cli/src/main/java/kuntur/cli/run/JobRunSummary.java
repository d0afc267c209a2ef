package kuntur.cli.run;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.output.TextFormatting;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusDescriber;
import kuntur.pool.NameLists;

/** The final summary of a run: which jobs did not succeed, and why. */
record JobRunSummary(
    CommandContext context, SubmittedBatch batch, List<String> unmatchableReasons) {
  private static final int MAX_CAUSES = 10;
  private static final int MAX_LISTED_IDS = 10;
  private static final int TAIL_LINES = 5;

  /** Returns the exit status. */
  int printResult() throws IOException {
    Map<String, List<ClassAd>> jobsByCause = new LinkedHashMap<>();
    long succeededCount = 0;
    long unmaterializedCount = batch.fetchCounts().unmaterialized();
    long remainingCount = unmaterializedCount;
    Collection<ClassAd> outcomes = batch.fetchOutcomes();
    for (ClassAd job : outcomes) {
      JobStatus status = JobStatus.of(job);
      remainingCount += status.isTerminal() ? 0 : 1;
      if (status == JobStatus.COMPLETED
          && job.getLong(JobAttributes.EXIT_CODE, -1)
              == job.getLong(JobAttributes.JOB_SUCCESS_EXIT_CODE, 0)) {
        succeededCount++;
      } else if (status != JobStatus.IDLE) {
        jobsByCause
            .computeIfAbsent(JobStatusDescriber.describeOutcome(job), _ -> new ArrayList<>())
            .add(job);
      }
    }
    if (succeededCount == batch.getJobCount()) {
      context.println(
          (succeededCount == 1 ? "The job" : "All " + succeededCount + " jobs") + " succeeded.");
      reportUntransferredDirectories(outcomes);
      return 0;
    }
    long unrecordedCount = batch.getJobCount() - unmaterializedCount - outcomes.size();
    context.printError(
        (batch.getJobCount() - succeededCount)
            + " of "
            + TextFormatting.formatCountWithNoun(batch.getJobCount(), "job")
            + (unrecordedCount > 0
                ? " may not have succeeded. "
                    + JobStatusDescriber.describeMissingRecords(unrecordedCount)
                : " did not succeed."));
    jobsByCause.entrySet().stream()
        .limit(MAX_CAUSES)
        .forEach(cause -> printFailureGroup(cause.getKey(), cause.getValue()));
    unmatchableReasons.stream().limit(MAX_CAUSES).forEach(context::printError);
    if (jobsByCause.size() > MAX_CAUSES || unmatchableReasons.size() > MAX_CAUSES) {
      context.printError("There are more causes: kuntur why JOB explains any job.");
    }
    if (unmaterializedCount > 0) {
      context.printError(
          TextFormatting.formatCountWithNoun(unmaterializedCount, "job")
              + " never started: max_materialize or max_idle prevents their materialization.");
    }
    if (remainingCount > 0) {
      context.printError(
          "Still in the queue: "
              + TextFormatting.formatCountWithNoun(remainingCount, "job")
              + ". To remove them, with any outputs that are not delivered yet: kuntur rm "
              + batch.formatClusterIds());
    }
    reportUntransferredDirectories(outcomes);
    return 1;
  }

  private void reportUntransferredDirectories(Collection<ClassAd> outcomes) {
    List<ClassAd> jobs =
        outcomes.stream().filter(job -> job.has(JobAttributes.UNTRANSFERRED_DIRECTORIES)).toList();
    if (!jobs.isEmpty()) {
      String names =
          TextFormatting.sanitize(
              String.join(
                  ", ",
                  NameLists.getFileNames(
                      jobs.getFirst(), JobAttributes.UNTRANSFERRED_DIRECTORIES)));
      context.printError(
          formatSubject(jobs.stream().map(JobId::of).toList())
              + " created a directory that was not transferred: "
              + names
              + (jobs.size() > 1 ? " (in " + JobId.of(jobs.getFirst()) + ")" : "")
              + ".\n  fix: list it with every other output file, as in transfer_output_files = "
              + names);
    }
  }

  private void printFailureGroup(String outcomeText, List<ClassAd> jobs) {
    context.printError(
        formatSubject(jobs.stream().map(JobId::of).toList()) + " " + outcomeText + ".");
    ClassAd firstJob = jobs.getFirst();
    if (JobStatus.of(firstJob) == JobStatus.COMPLETED) {
      printStderrTail(
          context,
          JobId.of(firstJob).toString(),
          firstJob.getString(JobAttributes.STDERR_TAIL, ""));
    }
  }

  static void printStderrTail(CommandContext context, String sourceName, String text) {
    List<String> tail = text.strip().lines().toList();
    if (!tail.isEmpty()) {
      context.printError("  The standard error of " + sourceName + " ends:");
      tail.subList(Math.max(0, tail.size() - TAIL_LINES), tail.size())
          .forEach(line -> context.printError("    " + TextFormatting.sanitize(line)));
    }
  }

  /** A subject for a verb in the singular, such as "Job 1.0" or "Each of 1.0, 1.1". */
  static String formatSubject(List<JobId> ids) {
    String listedIds =
        ids.stream().limit(MAX_LISTED_IDS).map(JobId::toString).collect(Collectors.joining(", "));
    return (ids.size() == 1 ? "Job " : "Each of ")
        + listedIds
        + (ids.size() > MAX_LISTED_IDS ? " and " + (ids.size() - MAX_LISTED_IDS) + " more" : "");
  }
}
