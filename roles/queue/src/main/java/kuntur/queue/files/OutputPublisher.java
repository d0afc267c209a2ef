package kuntur.queue.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.filetransfer.StagedFile;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.outbox.UserFiles;

/**
 * Moves staged outputs to their destinations. Its methods and callbacks run on the queue's loop.
 *
 * <p>Jobs of one owner and directory are published in order and in batches, which share their
 * directory syncs. A directory that hangs delays only those jobs.
 */
public final class OutputPublisher {
  private record Partition(String owner, String iwd) {}

  private record Request(
      List<StagedFile> files, boolean mayBeRepeat, Consumer<Optional<HoldOrEvictReason>> onDone) {}

  private final EventLoop loop;
  private final UserFiles files;

  /** Has an entry while a batch of that partition is scheduled or running. */
  private final Map<Partition, List<Request>> waitingRequests = new HashMap<>();

  public OutputPublisher(EventLoop loop, UserFiles files) {
    this.loop = loop;
    this.files = files;
  }

  /**
   * Publishes as many of a job's files as it can, and then passes the first failure to {@code
   * onDone}.
   *
   * @param mayBeRepeat whether an earlier queue process may have published some of them
   */
  public void publishOutputs(
      ClassAd job,
      List<StagedFile> staged,
      boolean mayBeRepeat,
      Consumer<Optional<HoldOrEvictReason>> onDone) {
    Partition partition =
        new Partition(job.getString(JobAttributes.OWNER, ""), job.getString(JobAttributes.IWD, ""));
    if (!waitingRequests.containsKey(partition)) {
      loop.execute(() -> startBatch(partition));
    }
    waitingRequests
        .computeIfAbsent(partition, _ -> new ArrayList<>())
        .add(new Request(staged, mayBeRepeat, onDone));
  }

  /**
   * Deletes the files that a failed {@link #publishOutputs} has left. Call it only once that
   * failure is committed, because recovery may treat a missing staged file as published.
   */
  public void deleteUnpublished(ClassAd job, List<StagedFile> staged) {
    files
        .getOwnerExecutor(job.getString(JobAttributes.OWNER, ""))
        .execute(() -> deleteStagedFilesQuietly(files, staged));
  }

  private void startBatch(Partition partition) {
    List<Request> batch = requireNonNull(waitingRequests.remove(partition));
    if (batch.isEmpty()) {
      return;
    }
    waitingRequests.put(partition, new ArrayList<>());
    files
        .getOwnerExecutor(partition.owner())
        .execute(() -> {
          List<Optional<HoldOrEvictReason>> failures = publishBatch(files, batch);
          loop.execute(() -> {
            for (int index = 0; index < batch.size(); index++) {
              batch.get(index).onDone().accept(failures.get(index));
            }
            startBatch(partition);
          });
        });
  }

  private static List<Optional<HoldOrEvictReason>> publishBatch(
      UserFiles files, List<Request> batch) {
    List<Optional<HoldOrEvictReason>> failures = new ArrayList<>();
    batch.forEach(request -> failures.add(publishFiles(files, request)));
    Map<String, Optional<HoldOrEvictReason>> syncFailures = new HashMap<>();
    for (int index = 0; index < batch.size(); index++) {
      for (StagedFile file : batch.get(index).files()) {
        Optional<HoldOrEvictReason> syncFailure =
            syncFailures.computeIfAbsent(
                file.getDestinationDirectory(), path -> syncDirectory(files, path));
        failures.set(index, failures.get(index).or(() -> syncFailure));
      }
    }
    return failures;
  }

  /** Publishes on the calling thread, for a tool that fetches a spooled job's outputs. */
  static Optional<HoldOrEvictReason> publishNow(UserFiles files, List<StagedFile> staged) {
    Optional<HoldOrEvictReason> failure =
        publishBatch(files, List.of(new Request(staged, false, _ -> {}))).getFirst();
    failure.ifPresent(_ -> deleteStagedFilesQuietly(files, staged));
    return failure;
  }

  private static Optional<HoldOrEvictReason> publishFiles(UserFiles files, Request request) {
    Optional<HoldOrEvictReason> failure = Optional.empty();
    for (StagedFile file : request.files()) {
      try {
        files.publishFile(file, request.mayBeRepeat());
      } catch (IOException e) {
        failure =
            failure.or(
                () -> Optional.of(StagedOutputs.createWriteFailureReason(file.destination(), e)));
      }
    }
    return failure;
  }

  private static Optional<HoldOrEvictReason> syncDirectory(UserFiles files, String path) {
    try {
      files.syncDirectory(path);
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(StagedOutputs.createWriteFailureReason(path, e));
    }
  }

  static void deleteStagedFilesQuietly(UserFiles files, List<StagedFile> staged) {
    for (StagedFile file : staged) {
      try {
        files.deleteFile(file);
      } catch (IOException e) {
        System.getLogger("queue")
            .log(System.Logger.Level.WARNING, "cannot delete a staged file: " + e.getMessage());
      }
    }
  }
}
