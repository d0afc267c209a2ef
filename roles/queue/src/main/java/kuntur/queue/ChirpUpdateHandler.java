package kuntur.queue;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.EventAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.log.EventType;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.dispatch.AttemptRegistry;
import kuntur.queue.files.LocalJobFileService;
import kuntur.queue.jobs.JobCommitPipeline;
import kuntur.queue.jobs.JobEventFactory;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.settings.QueueSettings;

/** Applies a running job's chirp requests to its ad and event log. */
record ChirpUpdateHandler(
    EventLoop loop,
    JobCommitPipeline commits,
    AttemptRegistry attempts,
    Supplier<QueueSettings> settings)
    implements LocalJobFileService.JobUpdater {
  @Override
  public CompletableFuture<Void> setAttribute(String attempt, String name, Expr value) {
    return updateJob(
        attempt,
        job ->
            JobUpdate.of(
                JobAttributeEditor.applyEdit(job, name, Optional.of(value), settings.get())));
  }

  @Override
  public CompletableFuture<Void> appendToEventLog(String attempt, String text) {
    ClassAd details = ClassAd.EMPTY.with(EventAttributes.INFO, text);
    return updateJob(
        attempt,
        job ->
            JobUpdate.of(
                job, JobEventFactory.createEvent(EventType.GENERIC, job, loop.instant(), details)));
  }

  private CompletableFuture<Void> updateJob(
      String attempt, Function<ClassAd, JobUpdate> createUpdate) {
    return loop.composeAsync(() -> {
      QueuedJob job =
          attempts
              .findJob(attempt)
              .orElseThrow(() ->
                  new Refusal(
                      ErrorCode.FAILED_PRECONDITION,
                      "attempt " + attempt + " is no longer active"));
      commits.recordUpdate(job, createUpdate.apply(job.getAd()));
      return commits.flush();
    });
  }
}
