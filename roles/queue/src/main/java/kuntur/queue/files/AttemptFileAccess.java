package kuntur.queue.files;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import kuntur.classad.ClassAd;
import kuntur.pool.filetransfer.StagedNames;
import kuntur.queue.jobs.QueuedJob;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's revocable access to its job's files, shared between the loop and the transfer
 * threads.
 */
public final class AttemptFileAccess {
  private final AttemptFileAccessRegistry accessRegistry;
  private final String id;
  private final String machine;
  private final QueuedJob job;
  private final StagedNames names;

  /** Held for an entire transfer, so the event loop must never acquire it. */
  private final Object transferLock = new Object();

  /** For each streamed output, the offset up to which this process has written it. */
  private final Map<String, Long> streamOffsets = new ConcurrentHashMap<>();

  private volatile ClassAd ad;
  private @Nullable StagedOutputs staged;
  private boolean isClosed;

  AttemptFileAccess(
      AttemptFileAccessRegistry accessRegistry,
      String id,
      String machine,
      QueuedJob job,
      ClassAd ad,
      StagedNames names) {
    this.names = names;
    this.accessRegistry = accessRegistry;
    this.id = id;
    this.machine = machine;
    this.job = job;
    this.ad = ad;
  }

  String getId() {
    return id;
  }

  String getMachine() {
    return machine;
  }

  QueuedJob getJob() {
    return job;
  }

  StagedNames getStagedNames() {
    return names;
  }

  Object getTransferLock() {
    return transferLock;
  }

  Map<String, Long> getStreamOffsets() {
    return streamOffsets;
  }

  synchronized boolean isAwaitingOutputs() {
    return !isClosed && staged == null;
  }

  /** Returns the job ad that was last sent to the machine. */
  public ClassAd getAd() {
    return ad;
  }

  public void setAd(ClassAd newAd) {
    ad = newAd;
  }

  /**
   * Returns false if the access has been closed, so that the caller must delete {@code outputs}.
   */
  synchronized boolean setStagedOutputs(StagedOutputs outputs) {
    staged = isClosed ? null : outputs;
    return !isClosed;
  }

  public synchronized boolean hasStagedOutputs() {
    return staged != null;
  }

  /**
   * Revokes the access. Returns the staged outputs if {@code keepOutputs} is true, and otherwise
   * deletes them.
   */
  public synchronized StagedOutputs close(boolean keepOutputs) {
    isClosed = true;
    StagedOutputs outputs = requireNonNullElse(staged, StagedOutputs.EMPTY);
    accessRegistry.closeAccess(this, keepOutputs ? List.of() : outputs.files());
    return keepOutputs ? outputs : StagedOutputs.EMPTY;
  }
}
