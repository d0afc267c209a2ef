package kuntur.queue.jobs;

import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import org.jspecify.annotations.Nullable;

/**
 * A job in the queue. Only {@link #getVisibleAd} and {@link #isUnmaterialized} may be called
 * outside the queue's loop.
 */
public final class QueuedJob {

  /** Holds an attempt's result while its outputs are published. Queries never see it. */
  public static final String PENDING_RESULT = "KunturPendingResult";

  private final JobId id;
  private volatile ClassAd ad;
  private volatile @Nullable ClassAd visibleAd;
  private int version;
  private int visibleVersion;

  private volatile boolean hasLeftQueue;

  public QueuedJob(ClassAd ad) {
    this.id = JobId.of(ad);
    this.ad = ad;
  }

  public JobId getId() {
    return id;
  }

  /** The latest ad, which may not be on disk yet. */
  public ClassAd getAd() {
    return ad;
  }

  /**
   * Returns the latest ad that is committed and whose log events are written, or null if there is
   * none.
   */
  public @Nullable ClassAd getVisibleAd() {
    return visibleAd;
  }

  public JobStatus getStatus() {
    return JobStatus.of(ad);
  }

  public boolean isUnmaterialized() {
    return ad.has(JobAttributes.KUNTUR_UNMATERIALIZED);
  }

  /** Returns whether the job has moved to the history, even if queries do not see that yet. */
  public boolean hasLeftQueue() {
    return hasLeftQueue;
  }

  /** Returns the number of updates that this process has applied to the job. */
  public int getVersion() {
    return version;
  }

  int applyUpdate(JobUpdate update) {
    ad = update.ad();
    hasLeftQueue = update.leavesQueue();
    return ++version;
  }

  /**
   * Returns false if a later version, delivered through another outbox partition, is visible
   * already.
   */
  boolean setVisibleAd(@Nullable ClassAd committedAd, int committedVersion) {
    if (committedVersion < visibleVersion) {
      return false;
    }
    visibleVersion = committedVersion;
    visibleAd = committedAd;
    return true;
  }
}
