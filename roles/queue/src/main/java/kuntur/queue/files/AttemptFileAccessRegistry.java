package kuntur.queue.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.os.OsException;
import kuntur.os.UnixAccount;
import kuntur.pool.filetransfer.FileReplacer;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.filetransfer.StagedFile;
import kuntur.pool.filetransfer.StagedNames;
import kuntur.pool.filetransfer.Stager;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.jobs.Retention;
import kuntur.queue.outbox.UserFiles;
import org.jspecify.annotations.Nullable;

/**
 * The attempts whose machines may access files. The loop registers them; any thread may look them
 * up.
 */
public final class AttemptFileAccessRegistry {
  private final UserFiles files;
  private final Map<String, AttemptFileAccess> accessByAttempt = new ConcurrentHashMap<>();

  private @Nullable StagedNameFactory nameFactory;

  public AttemptFileAccessRegistry(UserFiles files) {
    this.files = files;
  }

  /** Call it before any attempt is opened. {@code committed} is what recovery will publish. */
  public void start(String queueKey, long epoch, List<StagedFile> committed) {
    nameFactory = new StagedNameFactory(queueKey, epoch, committed);
  }

  public AttemptFileAccess openAccess(String attempt, String machine, QueuedJob job, ClassAd ad) {
    StagedNames names =
        requireNonNull(nameFactory)
            .forTransfer(
                ad.getString(JobAttributes.OWNER, ""), attempt, Retention.getRetryCount(ad));
    AttemptFileAccess access = new AttemptFileAccess(this, attempt, machine, job, ad, names);
    accessByAttempt.put(attempt, access);
    return access;
  }

  UnixAccount getOwnerAccount(String attempt) throws IOException {
    return files.getOwnerAccount(getAccess(attempt).getAd().getString(JobAttributes.OWNER, ""));
  }

  void awaitLeadership() {
    files.awaitLeadership();
  }

  public boolean isAttemptOnMachine(String attempt, String machine) {
    AttemptFileAccess access = accessByAttempt.get(attempt);
    return access != null && access.getMachine().equals(machine);
  }

  AttemptFileAccess getAccess(String attempt) throws IOException {
    AttemptFileAccess access = accessByAttempt.get(attempt);
    if (access == null) {
      throw new OsException(
          attempt, JobFileService.ATTEMPT_ENDED, "the attempt is no longer active");
    }
    return access;
  }

  /** Stages an attempt's outputs, unless an earlier call has staged them. */
  void receiveOutputs(String id, FileSink.Source source) throws IOException {
    AttemptFileAccess attempt = getAccess(id);
    synchronized (attempt.getTransferLock()) {
      // The staged files of an earlier call may be published at any moment.
      if (!attempt.isAwaitingOutputs()) {
        return;
      }
      ClassAd job = attempt.getAd();
      try (Stager stager =
          files.openStager(job.getString(JobAttributes.IWD, "/"), attempt.getStagedNames())) {
        OutputReceiver receiver = new OutputReceiver(job, stager);
        try {
          receiver.receiveOutputs(source);
        } catch (IOException | RuntimeException e) {
          OutputPublisher.deleteStagedFilesQuietly(files, receiver.getStagedOutputs().files());
          throw e;
        }
        if (!attempt.setStagedOutputs(receiver.getStagedOutputs())) {
          OutputPublisher.deleteStagedFilesQuietly(files, receiver.getStagedOutputs().files());
        }
      }
    }
  }

  void closeAccess(AttemptFileAccess attempt, List<StagedFile> discardedFiles) {
    accessByAttempt.remove(attempt.getId());
    if (!discardedFiles.isEmpty()) {
      files
          .getOwnerExecutor(attempt.getAd().getString(JobAttributes.OWNER, ""))
          .execute(() -> OutputPublisher.deleteStagedFilesQuietly(files, discardedFiles));
    }
  }

  /** Atomically replaces a file for a running job. */
  void replaceFile(String id, String path, int mode, long size, ReadableByteChannel content)
      throws IOException {
    AttemptFileAccess attempt = getAccess(id);
    synchronized (attempt.getTransferLock()) {
      if (!attempt.isAwaitingOutputs()) {
        throw new OsException(id, JobFileService.ATTEMPT_ENDED, "the job has ended");
      }
      Stager stager =
          files.openStager(
              attempt.getAd().getString(JobAttributes.IWD, "/"), attempt.getStagedNames());
      FileReplacer.replace(stager, files::awaitLeadership, path, mode, size, content);
    }
  }
}
