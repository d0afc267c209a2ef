package kuntur.web.api;

import static java.util.Objects.requireNonNullElse;

import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Gatherers;
import kuntur.cedar.QueueClient;
import kuntur.classad.Expr;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.Selector;
import org.jspecify.annotations.Nullable;

/**
 * Actions on jobs, and edits of them. Each takes an id in its path, or a constraint or a list of
 * jobs in its body.
 */
final class JobMutationHandler {
  private static final int MAX_LISTED_JOBS = 2_000_000;

  /** An edit carries its jobs as a constraint, whose size this limits. */
  private static final int JOBS_PER_EDIT = 200;

  record JobActionRequest(
      @Nullable String constraint, @Nullable List<String> jobs, @Nullable String reason) {}

  /** The number of jobs with each outcome. */
  record Outcomes(long done, long alreadyDone, long wrongStatus, long denied) {}

  record Edit(
      @Nullable String constraint,
      @Nullable List<String> jobs,
      @Nullable Map<String, String> attributes) {}

  record Edited(int edited) {}

  private JobMutationHandler() {}

  /**
   * A request that names jobs by id fails unless the action succeeded, or was already done, for at
   * least one.
   */
  static Outcomes applyAction(ApiRequest request, JobAction action, JobActionRequest body)
      throws IOException {
    Collection<JobAction.Outcome> jobOutcomes =
        request
            .pool()
            .queue()
            .act(
                action,
                selectJobs(request, body.constraint, body.jobs),
                requireNonNullElse(body.reason, ""),
                0)
            .values();
    Outcomes outcomes =
        new Outcomes(
            Collections.frequency(jobOutcomes, JobAction.Outcome.DONE),
            Collections.frequency(jobOutcomes, JobAction.Outcome.ALREADY_DONE),
            Collections.frequency(jobOutcomes, JobAction.Outcome.WRONG_STATUS),
            Collections.frequency(jobOutcomes, JobAction.Outcome.DENIED));
    String id = request.getString(ApiParameter.ID);
    if (id.isEmpty() || outcomes.done + outcomes.alreadyDone > 0) {
      return outcomes;
    } else if (outcomes.denied > 0) {
      throw new ApiException(
          HttpStatus.FORBIDDEN,
          "job "
              + id
              + " is not "
              + request.caller().user()
              + "'s; only its owner or an administrator may change it");
    } else if (outcomes.wrongStatus > 0) {
      throw new ApiException(
          HttpStatus.CONFLICT,
          "job "
              + id
              + " is in a state to which "
              + action.name().toLowerCase(Locale.ROOT)
              + " does not apply");
    }
    throw createNotInQueueException(id);
  }

  static Edited editJobs(ApiRequest request, Edit edit) throws IOException {
    Selector selector = selectJobs(request, edit.constraint, edit.jobs);
    List<Expr> constraints =
        edit.jobs == null
            ? List.of(selector.toConstraint())
            : selector.ids().stream()
                .gather(Gatherers.windowFixed(JOBS_PER_EDIT))
                .map(ids -> Expr.anyOf(ids.stream().map(Selector::createConstraint).toList()))
                .toList();
    if (edit.attributes == null || edit.attributes.isEmpty()) {
      throw ApiException.badRequest(
          "give attributes, such as {\"attributes\": {\"RequestMemory\": \"2048\"}}");
    }
    List<QueueClient.Edit> edits = new ArrayList<>();
    edit.attributes.forEach((name, text) -> {
      Expr value = ApiRequest.parseExpression("the value of " + name, text);
      constraints.forEach(jobs -> edits.add(new QueueClient.Edit(jobs, name, value)));
    });
    int count =
        request.pool().queue().editJobs(edits).stream()
            .limit(constraints.size())
            .mapToInt(Integer::intValue)
            .sum();
    if (count == 0 && !request.getString(ApiParameter.ID).isEmpty()) {
      throw createNotInQueueException(request.getString(ApiParameter.ID));
    }
    return new Edited(count);
  }

  private static ApiException createNotInQueueException(String id) {
    return ApiException.notFound("there is no job " + id + " in the queue");
  }

  private static Selector selectJobs(
      ApiRequest request, @Nullable String constraint, @Nullable List<String> jobs) {
    boolean hasId = !request.getString(ApiParameter.ID).isEmpty();
    if (Collections.frequency(List.of(hasId, constraint != null, jobs != null), true) != 1) {
      throw ApiException.badRequest(
          "give either a job's id in the path or a constraint or jobs in the body; the constraint true means all jobs");
    } else if (constraint != null) {
      return Selector.of(Constraints.parseForJobs(constraint));
    }
    return Selector.of(
        jobs == null ? List.of(request.getJobId(ApiParameter.ID)) : expandRanges(jobs));
  }

  private static List<JobId> expandRanges(List<String> jobs) {
    List<JobRange> ranges =
        jobs.stream()
            .map(text ->
                JobRange.parse(String.valueOf(text))
                    .orElseThrow(() ->
                        ApiException.badRequest(
                            "\""
                                + text
                                + "\" in jobs is not a job id or a range; write 12.0 or 12.0-99")))
            .toList();
    long count = ranges.stream().mapToLong(JobRange::countJobs).sum();
    if (count == 0 || count > MAX_LISTED_JOBS) {
      throw ApiException.badRequest(
          "jobs names %d jobs; it must name from 1 to %d".formatted(count, MAX_LISTED_JOBS));
    }
    return ranges.stream().flatMap(JobRange::streamIds).distinct().toList();
  }
}
