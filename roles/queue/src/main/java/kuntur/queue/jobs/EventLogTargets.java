package kuntur.queue.jobs;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.UrlSecrets;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.log.JobEvent;
import kuntur.pool.log.LogFormat;
import kuntur.queue.store.OutboxDelivery;

/** Which logs a job's events go to, and in which format. */
public record EventLogTargets(LogFormat defaultFormat) {

  /**
   * Returns the job's outbox partition: the log that it most likely shares, or else its initial
   * working directory.
   */
  static String getOutboxPartition(ClassAd job) {
    String log = getLogPath(job, JobAttributes.DAGMAN_NODES_LOG);
    log = log.isEmpty() ? getLogPath(job, JobAttributes.USER_LOG) : log;
    return log.isEmpty() ? job.getString(JobAttributes.IWD, "/") : log;
  }

  /** Returns the absolute paths of the job's event logs. */
  public static List<String> listPaths(ClassAd job) {
    return Stream.of(
            getLogPath(job, JobAttributes.USER_LOG),
            getLogPath(job, JobAttributes.DAGMAN_NODES_LOG))
        .filter(log -> !log.isEmpty())
        .toList();
  }

  public static boolean hasLog(ClassAd job) {
    return job.has(JobAttributes.USER_LOG) || job.has(JobAttributes.DAGMAN_NODES_LOG);
  }

  List<OutboxDelivery.PendingLogEvent> formatEvents(ClassAd job, List<JobEvent> events) {
    if (events.isEmpty()) {
      return List.of();
    }
    List<OutboxDelivery.PendingLogEvent> pendingEvents = new ArrayList<>(events.size());
    String userLog = getLogPath(job, JobAttributes.USER_LOG);
    String workflowLog = getLogPath(job, JobAttributes.DAGMAN_NODES_LOG);
    for (JobEvent original : events) {
      // Other users can usually read an event log.
      JobEvent event =
          new JobEvent(
              original.type(),
              original.job(),
              original.time(),
              UrlSecrets.redact(original.details()));
      if (!userLog.isEmpty() && !userLog.equals(workflowLog)) {
        pendingEvents.add(
            new OutboxDelivery.PendingLogEvent(
                userLog, defaultFormat.withJobSyntax(job).formatEvent(event)));
      }
      if (!workflowLog.isEmpty()) {
        pendingEvents.add(
            new OutboxDelivery.PendingLogEvent(
                workflowLog, defaultFormat.withTextSyntax().formatEvent(event)));
      }
    }
    return List.copyOf(pendingEvents);
  }

  private static String getLogPath(ClassAd job, String attribute) {
    String log = job.getString(attribute, "");
    if (log.isEmpty() || log.equals(FileTransferSpec.NULL_DEVICE)) {
      return "";
    }
    return log.startsWith("/") ? log : job.getString(JobAttributes.IWD, "") + "/" + log;
  }
}
