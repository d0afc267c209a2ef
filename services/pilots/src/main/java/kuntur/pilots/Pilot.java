package kuntur.pilots;

import java.time.Instant;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import org.jspecify.annotations.Nullable;

/** The tracked state of one pilot. */
final class Pilot {
  /** A pilot's stage. Idle jobs are assigned to pilots in this order. */
  enum Stage {
    /** Running jobs, retiring or disconnected: it has no capacity to offer. */
    UNAVAILABLE,
    /** In the pool, with no job. */
    IDLE,
    /** Running in the backend, but not yet advertised in the pool. */
    STARTING,
    /** Pending in the backend's queue. */
    QUEUED
  }

  final PilotName name;
  Stage stage = Stage.QUEUED;
  String detail = "";
  boolean hasRunJob;

  /** Whether its removal has begun, so that its exit is not counted as a failure of its type. */
  boolean isRemovalRequested;

  /** When it was first seen to have a certificate. */
  @Nullable Instant joinTime;

  /** The number of consecutive reconciliations in which no job needed it. */
  int unneededCount;

  Pilot(PilotName name) {
    this.name = name;
  }

  boolean isPending() {
    return stage == Stage.STARTING || stage == Stage.QUEUED;
  }

  /** Updates the stage from the slots that the pilot advertises. */
  void updateFromSlots(List<ClassAd> slots) {
    boolean isBusy = slots.stream().anyMatch(slot -> slot.has(MachineAttributes.REMOTE_SUBMITTER));
    boolean rejectsAllJobs =
        slots.stream()
            .anyMatch(slot -> Expr.of(false).equals(slot.lookup(CommonAttributes.REQUIREMENTS)));
    stage = isBusy || rejectsAllJobs ? Stage.UNAVAILABLE : Stage.IDLE;
    hasRunJob |=
        isBusy
            || slots.stream().anyMatch(slot -> slot.getLong(MachineAttributes.JOB_STARTS, 0) > 0);
  }
}
