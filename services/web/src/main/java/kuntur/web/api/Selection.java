package kuntur.web.api;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import kuntur.cedar.Query;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;

/**
 * The jobs that match a constraint now, including those that are not materialized yet. A change
 * that names them by id does not affect jobs that match later.
 */
record Selection(List<SelectionGroup> groups) {
  /**
   * The matching jobs in one state.
   *
   * @param jobs the ids of the {@code count} jobs that the caller may change, as ranges
   * @param denied the number of jobs that the caller may not change
   */
  record SelectionGroup(String state, long count, List<String> jobs, long denied) {}

  static Selection select(ApiRequest request) throws IOException {
    Map<JobStatus, List<JobRange>> rangesByStatus = new EnumMap<>(JobStatus.class);
    JobStatusCounts denied = new JobStatusCounts();
    Query query =
        Query.where(request.getJobConstraint())
            .select(
                List.of(
                    JobAttributes.CLUSTER_ID,
                    JobAttributes.PROC_ID,
                    JobAttributes.JOB_STATUS,
                    JobAttributes.OWNER))
            .withOption(JobStatusCounts.INCLUDE_UNMATERIALIZED_OPTION, Value.TRUE);
    request
        .pool()
        .queue()
        .query(
            query,
            false,
            job -> {
              JobStatus status =
                  JobStatus.of(job) == JobStatus.TRANSFERRING_OUTPUT
                      ? JobStatus.RUNNING
                      : JobStatus.of(job);
              List<JobRange> ranges =
                  rangesByStatus.computeIfAbsent(status, _ -> new ArrayList<>());
              if (request.caller().canModify(job)) {
                JobRange.append(ranges, JobId.of(job));
              } else {
                denied.add(status, 1);
              }
            });
    List<SelectionGroup> groups = new ArrayList<>();
    rangesByStatus.forEach((status, ranges) ->
        groups.add(
            new SelectionGroup(
                status.name().toLowerCase(Locale.ROOT),
                ranges.stream().mapToLong(JobRange::countJobs).sum(),
                ranges.stream().map(JobRange::toString).toList(),
                denied.getCount(status))));
    return new Selection(groups);
  }
}
