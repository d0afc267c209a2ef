package kuntur.web.api;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobId;
import kuntur.pool.JobStatusDescriber;
import kuntur.pool.MatchAnalysis;
import kuntur.pool.Selector;
import org.jspecify.annotations.Nullable;

/** Handles job queries. */
final class JobQueryHandler {
  /** A page of jobs, and the value of {@code after} for the next page. */
  record JobPage(List<ClassAd> jobs, @Nullable String next) {}

  /**
   * The response of {@code kuntur why}.
   *
   * @param explanation the match analysis, if the job is waiting for a slot
   */
  record JobAnalysisResponse(String sentence, @Nullable MatchAnalysis explanation) {}

  /** Aborts a query once the page is full. */
  private static final class PageFullException extends IOException {
    private static final long serialVersionUID = 1;
  }

  private JobQueryHandler() {}

  static JobPage listQueueJobs(ApiRequest request) throws IOException {
    Expr constraint = request.getJobConstraint();
    if (!request.getString(ApiParameter.AFTER).isEmpty()) {
      JobId after = request.getJobId(ApiParameter.AFTER);
      Expr afterCursor =
          Expr.parse(
              "ClusterId > %1$d || (ClusterId == %1$d && ProcId > %2$d)"
                  .formatted(after.cluster(), after.proc()));
      constraint = Expr.allOf(List.of(afterCursor, constraint));
    }
    List<ClassAd> found = new ArrayList<>();
    request
        .pool()
        .queue()
        .query(
            buildQuery(request, constraint).withLimit(request.getLimit() + 1L), false, found::add);
    return toPage(request, found);
  }

  /**
   * The history is ordered by completion, so a page's start is found by scanning up to the cursor.
   */
  static JobPage listHistoryJobs(ApiRequest request) throws IOException {
    JobId after =
        request.getString(ApiParameter.AFTER).isEmpty()
            ? null
            : request.getJobId(ApiParameter.AFTER);
    AtomicBoolean isPastCursor = new AtomicBoolean(after == null);
    int limit = request.getLimit();
    List<ClassAd> found = new ArrayList<>();
    try {
      request
          .pool()
          .queue()
          .queryHistory(
              buildQuery(request, request.getJobConstraint())
                  .withLimit(after == null ? limit + 1 : -1),
              job -> {
                if (!isPastCursor.get()) {
                  isPastCursor.set(JobId.of(job).equals(after));
                } else if (found.add(job) && found.size() > limit) {
                  throw new PageFullException();
                }
              });
    } catch (PageFullException _) {
      // One result beyond the page size shows that there is a next page.
    }
    return toPage(request, found);
  }

  private static Query buildQuery(ApiRequest request, Expr constraint) {
    return Query.where(constraint)
        .select(request.getProjection(JobAttributes.CLUSTER_ID, JobAttributes.PROC_ID));
  }

  private static JobPage toPage(ApiRequest request, List<ClassAd> found) {
    int limit = request.getLimit();
    return new JobPage(
        found.stream().limit(limit).map(request::toResponseAd).toList(),
        found.size() > limit ? JobId.of(found.get(limit - 1)).toString() : null);
  }

  /** Returns the job whose id is in the path. A cluster id selects its proc 0. */
  static ClassAd findJob(ApiRequest request) throws IOException {
    JobId requestedId = request.getJobId(ApiParameter.ID);
    JobId id = new JobId(requestedId.cluster(), Math.max(0, requestedId.proc()));
    List<ClassAd> found = new ArrayList<>(request.pool().queue().findJob(id).stream().toList());
    if (found.isEmpty()) {
      request
          .pool()
          .queue()
          .queryHistory(Query.where(Selector.createConstraint(id)).withLimit(1), found::add);
    }
    return found.stream()
        .findFirst()
        .orElseThrow(
            () -> ApiException.notFound("there is no job " + id + " in the queue or its history"));
  }

  static JobAnalysisResponse analyzeJob(ApiRequest request) throws IOException {
    ClassAd job = findJob(request);
    String subject = "Job " + JobId.of(job) + " ";
    Optional<String> description = JobStatusDescriber.describeUnlessAwaitingMatch(job);
    if (description.isPresent()) {
      return new JobAnalysisResponse(subject + description.get(), null);
    }
    MatchAnalysis explanation = request.pool().manager().analyzeJob(job);
    return new JobAnalysisResponse(subject + explanation.sentence() + ".", explanation);
  }
}
