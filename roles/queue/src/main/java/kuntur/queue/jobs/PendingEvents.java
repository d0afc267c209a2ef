package kuntur.queue.jobs;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The events that wait for the dispatcher. Confined to the queue's loop.
 *
 * <p>{@link QueueEvent.JobChanged} has priority over all other events. So an event that starts a
 * job never finds a job that is listed as runnable but has since changed state.
 */
public final class PendingEvents {
  private final Deque<QueueEvent> jobChanges = new ArrayDeque<>();
  private final Deque<QueueEvent> otherEvents = new ArrayDeque<>();

  public void add(QueueEvent event) {
    (event instanceof QueueEvent.JobChanged ? jobChanges : otherEvents).add(event);
  }

  /** Removes and returns the next event, or returns null if there is none. */
  public @Nullable QueueEvent poll() {
    return jobChanges.isEmpty() ? otherEvents.poll() : jobChanges.poll();
  }
}
