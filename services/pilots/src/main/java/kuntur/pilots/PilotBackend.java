package kuntur.pilots;

import java.io.IOException;
import java.util.List;

/**
 * An external system that runs pilots, such as Slurm or Kubernetes. Calls may block for a bounded
 * time.
 */
public interface PilotBackend extends AutoCloseable {
  enum PilotState {
    WAITING,
    RUNNING,
    ENDED
  }

  /**
   * A pilot's status as the backend reports it.
   *
   * @param detail why it is pending or how it ended, if the backend knows
   */
  record BackendPilotStatus(PilotName name, PilotState state, String detail) {}

  /** Lists every pilot of this pool, of any type, for which the backend still has any resource. */
  List<BackendPilotStatus> listPilots() throws IOException;

  /** Starts a pilot. If this throws, the pilot may have been created nevertheless. */
  void startPilot(PilotLaunchRequest request) throws IOException;

  /** Terminates a pilot and deletes its resources, if it has any. */
  void removePilot(PilotName name) throws IOException;

  @Override
  default void close() {}
}
