package kuntur.cli.queue;

import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import kuntur.cedar.ManagerClient;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.cli.analysis.MatchAnalysisFormatter;
import kuntur.cli.framework.CommandContext;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusDescriber;
import kuntur.pool.Selector;

/**
 * {@code condor_q -analyze}: analyzes each job that is specified by id, and one of the other jobs
 * for each cluster and status.
 */
record JobAnalysisPrinter(
    CommandContext context, JobSource source, ManagerClient manager, boolean includeClauses) {
  private record GroupKey(JobId id, JobStatus status) {}

  void printAnalysis(Query query, List<JobId> ids) throws IOException {
    Set<JobId> specifiedIds = new HashSet<>(ids);
    Map<GroupKey, JobId> representatives = new LinkedHashMap<>();
    ClassAd summary =
        source.query(
            query.select(
                List.of(JobAttributes.CLUSTER_ID, JobAttributes.PROC_ID, JobAttributes.JOB_STATUS)),
            job -> {
              JobId id = JobId.of(job);
              representatives.putIfAbsent(
                  new GroupKey(
                      specifiedIds.contains(id) ? id : new JobId(id.cluster(), -1),
                      JobStatus.of(job)),
                  id);
            });
    new QueueSummaryFormatter(context).printHeading(summary);
    for (JobId id : representatives.values()) {
      source.query(Query.where(Selector.createConstraint(id)), this::printJobAnalysis);
    }
    long omittedCount = summary.getLong(ProtocolAttributes.JOBS, 0) - representatives.size();
    if (representatives.isEmpty()) {
      context.println("There is no such job in the queue.");
    } else if (omittedCount > 0) {
      context.println(
          omittedCount
              + " more are in the same clusters and states. Name any of them to have it explained.");
    }
  }

  private void printJobAnalysis(ClassAd job) throws IOException {
    Optional<String> statusText = JobStatusDescriber.describeUnlessAwaitingMatch(job);
    context.println(
        statusText.isPresent()
            ? "Job " + JobId.of(job) + " " + statusText.get() + "\n"
            : MatchAnalysisFormatter.formatAnalysis(job, manager.analyzeJob(job), includeClauses));
  }
}
