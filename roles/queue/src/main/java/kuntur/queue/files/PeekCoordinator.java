package kuntur.queue.files;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobId;
import kuntur.pool.Refusal;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.StandardStream;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.queue.jobs.JobTable;
import kuntur.queue.jobs.QueuedJob;

/**
 * Reads chunks of running jobs' files. Machines accept no connections, so each receives a message
 * and sends the chunk in a call of its own.
 */
public final class PeekCoordinator {
  private static final long TIMEOUT_SECONDS = 20;

  /** A file chunk, and the attempt that it was read from. */
  public record PeekResult(String attempt, FileChunk chunk) {}

  private record PeekRequestKey(String attempt, long requestNumber) {}

  private final EventLoop loop;
  private final MessageBus messageBus;
  private final JobTable jobTable;
  private final AtomicLong lastRequestNumber = new AtomicLong();
  private final Map<PeekRequestKey, CompletableFuture<Optional<PeekResult>>> pendingRequests =
      new ConcurrentHashMap<>();

  public PeekCoordinator(EventLoop loop, MessageBus messageBus, JobTable jobTable) {
    this.loop = loop;
    this.messageBus = messageBus;
    this.jobTable = jobTable;
  }

  /** The result is empty if the job is not on a machine. Thread-safe. */
  public CompletableFuture<Optional<PeekResult>> peekFile(
      CallerIdentity caller, JobId id, FileChunk.Request request) {
    return loop.composeAsync(() -> {
      QueuedJob job = jobTable.findJob(id);
      if (job == null || !job.getAd().has(JobAttributes.KUNTUR_MACHINE)) {
        return CompletableFuture.completedFuture(Optional.empty());
      } else if (!caller.canModify(job.getAd())) {
        throw new Refusal(
            ErrorCode.PERMISSION_DENIED,
            "only its owner or an administrator may read the files of job " + id);
      } else if (!FileTransferSpec.isConfined(request.name())) {
        throw new Refusal(
            ErrorCode.INVALID_ARGUMENT,
            request.name() + " is outside the job's directory; give a name within it");
      }
      Optional<StandardStream> sharedStream =
          StandardStream.fromTransferName(request.name())
              .filter(stream -> job.getAd().has(stream.sharedAttribute));
      if (sharedStream.isPresent()) {
        throw new Refusal(ErrorCode.FAILED_PRECONDITION, sharedStream.get().describeSharing());
      }
      return sendRequest(job, request);
    });
  }

  private CompletableFuture<Optional<PeekResult>> sendRequest(
      QueuedJob job, FileChunk.Request request) {
    String machine = job.getAd().getString(JobAttributes.KUNTUR_MACHINE, "");
    PeekRequestKey requestKey =
        new PeekRequestKey(
            job.getAd().getString(JobAttributes.KUNTUR_ATTEMPT, ""),
            lastRequestNumber.incrementAndGet());
    CompletableFuture<Optional<PeekResult>> response = new CompletableFuture<>();
    pendingRequests.put(requestKey, response);
    messageBus.sendToMachine(
        machine,
        new ExecuteMessage.Peek(requestKey.attempt(), requestKey.requestNumber(), request));
    scheduleTimeoutCheck(job, requestKey, loop.getEpochSeconds() + TIMEOUT_SECONDS);
    return response;
  }

  /** An attempt that ends in the meantime may never respond. */
  private void scheduleTimeoutCheck(QueuedJob job, PeekRequestKey requestKey, long deadline) {
    loop.schedule(
        Duration.ofSeconds(1),
        () -> {
          boolean isAttemptActive =
              job.getAd().has(JobAttributes.KUNTUR_MACHINE)
                  && job.getAd()
                      .getString(JobAttributes.KUNTUR_ATTEMPT, "")
                      .equals(requestKey.attempt());
          if (isAttemptActive
              && loop.getEpochSeconds() < deadline
              && pendingRequests.containsKey(requestKey)) {
            scheduleTimeoutCheck(job, requestKey, deadline);
            return;
          }
          CompletableFuture<Optional<PeekResult>> response = pendingRequests.remove(requestKey);
          if (response != null && isAttemptActive) {
            response.completeExceptionally(
                new Refusal(
                    ErrorCode.UNAVAILABLE, "the job's machine did not respond; try again later"));
          } else if (response != null) {
            response.complete(Optional.empty());
          }
        });
  }

  void handleResponse(String attempt, long requestNumber, FileChunk chunk) {
    CompletableFuture<Optional<PeekResult>> response =
        pendingRequests.remove(new PeekRequestKey(attempt, requestNumber));
    if (response != null) {
      response.complete(Optional.of(new PeekResult(attempt, chunk)));
    }
  }
}
