package kuntur.submit;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.config.LogicalLine;
import kuntur.config.Macro;
import kuntur.submit.job.JobAdFactory;
import kuntur.submit.job.SubmissionContext;
import kuntur.submit.lint.JobLint;
import kuntur.submit.macro.Command;
import kuntur.submit.macro.SubmitEnvironment;
import kuntur.submit.macro.SubmitMacroTable;
import kuntur.submit.macro.WarningSet;
import kuntur.submit.queue.ItemReader;
import kuntur.submit.queue.QueueStatement;
import org.jspecify.annotations.Nullable;

/**
 * Assigns ids to the jobs of each queue statement and passes them to the sink. A new executable
 * starts a new cluster.
 */
final class JobIdAssigner {
  private final Submission submission;
  private final SubmitMacroTable macros;
  private final SubmissionContext submissionContext;
  private final JobLint lint;
  private final JobSink sink;
  private final long maxProcsPerCluster;
  private @Nullable ClassAd clusterAd;
  private @Nullable String executable;
  private int clusterId;
  private int nextProcId;
  private long jobCount;

  JobIdAssigner(
      Submission submission,
      SubmitEnvironment submitEnvironment,
      SubmitMacroTable macros,
      WarningSet warnings,
      JobSink sink) {
    this.submission = submission;
    this.macros = macros;
    this.submissionContext = new SubmissionContext(submitEnvironment, macros, warnings);
    this.lint = new JobLint(macros, warnings);
    this.sink = sink;
    this.maxProcsPerCluster = submitEnvironment.config().integer("SUBMIT_MAX_PROCS_IN_CLUSTER");
  }

  long getJobCount() {
    return jobCount;
  }

  /** Creates the jobs of {@code statement}, and returns whether there were any. */
  boolean queueJobs(QueueStatement statement, ItemReader.ItemTable table) {
    List<List<String>> rows = table.rows();
    long requestedJobs = (long) statement.count() * statement.slice().countSelected(rows.size());
    if (requestedJobs == 0) {
      return false;
    }
    LogicalLine line = statement.line();
    jobCount += requestedJobs;
    if (jobCount > submission.maxJobs) {
      throw line.createException(
          "this statement brings the total to "
              + jobCount
              + " jobs, and the limit is "
              + submission.maxJobs,
          "queue fewer at a time");
    }
    startClusterIfNeeded(line);
    if (maxProcsPerCluster > 0 && nextProcId + requestedJobs > maxProcsPerCluster) {
      throw line.createException(
          "SUBMIT_MAX_PROCS_IN_CLUSTER allows " + maxProcsPerCluster + " jobs in a cluster",
          "queue fewer at a time");
    }
    JobAdFactory adFactory = new JobAdFactory(submissionContext, line, clusterId, clusterAd);
    long createdJobs = 0;
    for (int row = 0; row < rows.size() && createdJobs < submission.maxJobsPerStatement; row++) {
      if (statement.slice().isSelected(row, rows.size())) {
        List<String> values = rows.get(row);
        macros.setItem(row, values);
        sink.item(table.variables(), values);
        for (int step = 0;
            step < statement.count() && createdJobs < submission.maxJobsPerStatement;
            step++) {
          sendJob(adFactory, step, createdJobs++ == 0);
        }
      }
    }
    return true;
  }

  private void sendJob(JobAdFactory adFactory, int step, boolean isFirstOfStatement) {
    macros.setJob(clusterId, nextProcId, step);
    ClassAd job = adFactory.createJobAd(nextProcId, step == 0);
    if (isFirstOfStatement) {
      lint.checkJob(job);
    }
    if (nextProcId == 0) {
      clusterAd = adFactory.getClusterAd();
      sink.cluster(clusterId, clusterAd);
    }
    sink.job(clusterId, nextProcId++, job);
  }

  private void startClusterIfNeeded(LogicalLine line) {
    Macro macro = macros.peekMacro(Command.EXECUTABLE);
    String rawExecutable = macro == null ? "" : macro.value();
    if (rawExecutable.equals(executable)) {
      return;
    }
    if (executable != null && submission.singleCluster) {
      throw line.createException(
          "a new executable needs a second cluster, which -single-cluster forbids",
          "submit each executable's jobs separately");
    }
    executable = rawExecutable;
    clusterId = sink.newCluster();
    nextProcId = 0;
    clusterAd = null;
  }
}
