package kuntur.pool.log;

import java.util.Optional;

/** The events that Kuntur writes, under HTCondor's numbers and type names. */
public enum EventType {
  SUBMIT(0, "SubmitEvent"),
  EXECUTE(1, "ExecuteEvent"),
  EVICTED(4, "JobEvictedEvent"),
  TERMINATED(5, "JobTerminatedEvent"),
  IMAGE_SIZE(6, "JobImageSizeEvent"),
  GENERIC(8, "GenericEvent"),
  ABORTED(9, "JobAbortedEvent"),
  SUSPENDED(10, "JobSuspendedEvent"),
  UNSUSPENDED(11, "JobUnsuspendedEvent"),
  HELD(12, "JobHeldEvent"),
  RELEASED(13, "JobReleaseEvent"),
  CLUSTER_SUBMIT(35, "ClusterSubmitEvent"),
  CLUSTER_REMOVE(36, "ClusterRemoveEvent");

  private static final EventType[] ALL = values();

  public final int number;
  public final String typeName;

  EventType(int number, String typeName) {
    this.number = number;
    this.typeName = typeName;
  }

  static Optional<EventType> of(long number) {
    for (EventType type : ALL) {
      if (type.number == number) {
        return Optional.of(type);
      }
    }
    return Optional.empty();
  }
}
