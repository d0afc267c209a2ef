package kuntur.web.api;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusDescriber;
import kuntur.pool.Selector;
import org.jspecify.annotations.Nullable;

/** A job's latest attempts, oldest first. */
record JobAttemptList(List<Attempt> attempts) {
  private static final int MAX_ATTEMPTS = 200;

  /**
   * One execution attempt.
   *
   * @param end null while it is running
   */
  record Attempt(String slot, long start, @Nullable Long end, String outcome, boolean succeeded) {}

  static JobAttemptList of(ApiRequest request) throws IOException {
    ClassAd job = JobQueryHandler.findJob(request);
    List<ClassAd> endedAds = new ArrayList<>();
    request
        .pool()
        .queue()
        .queryHistory(
            Query.where(Selector.createConstraint(JobId.of(job)))
                .withLimit(MAX_ATTEMPTS)
                .withOption(ProtocolAttributes.HISTORY_RECORD_SOURCE, Expr.of("JOB_EPOCH")),
            endedAds::add);
    // An attempt may have ended since the job's ad was read.
    boolean isRunning =
        job.has(JobAttributes.KUNTUR_MACHINE)
            && endedAds.stream()
                .noneMatch(attemptAd ->
                    Objects.equals(
                        attemptAd.lookup(JobAttributes.KUNTUR_ATTEMPT),
                        job.lookup(JobAttributes.KUNTUR_ATTEMPT)));
    List<Attempt> attempts = new ArrayList<>();
    long completions =
        endedAds.size() < MAX_ATTEMPTS
            ? 0
            : endedAds.getLast().getLong(JobAttributes.NUM_JOB_COMPLETIONS, 0);
    for (ClassAd attemptAd : endedAds.reversed()) {
      attempts.add(
          toEndedAttempt(
              attemptAd, attemptAd.getLong(JobAttributes.NUM_JOB_COMPLETIONS, 0) > completions));
      completions = attemptAd.getLong(JobAttributes.NUM_JOB_COMPLETIONS, 0);
    }
    if (isRunning) {
      attempts.add(
          new Attempt(
              job.getString(JobAttributes.REMOTE_HOST, ""),
              job.getLong(JobAttributes.JOB_CURRENT_START_DATE, 0),
              null,
              "is running",
              false));
    }
    return new JobAttemptList(attempts);
  }

  private static Attempt toEndedAttempt(ClassAd attemptAd, boolean hasExited) {
    long start = attemptAd.getLong(JobAttributes.JOB_CURRENT_START_DATE, 0);
    JobStatus status = JobStatus.of(attemptAd);
    String outcome =
        hasExited || status == JobStatus.HELD || status == JobStatus.REMOVED
            ? JobStatusDescriber.describeOutcome(attemptAd)
            : "was stopped: "
                + attemptAd.getString(JobAttributes.VACATE_REASON, "no reason was given");
    return new Attempt(
        attemptAd.getString(JobAttributes.LAST_REMOTE_HOST, ""),
        start,
        start + attemptAd.getLong(JobAttributes.LAST_REMOTE_WALL_CLOCK_TIME, 0),
        outcome,
        hasExited && attemptAd.getLong(JobAttributes.EXIT_CODE, -1) == 0);
  }
}
