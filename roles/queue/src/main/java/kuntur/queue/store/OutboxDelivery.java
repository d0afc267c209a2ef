package kuntur.queue.store;

import java.util.List;

/**
 * Committed operations on a user's files: first the renames, then the events.
 *
 * @param partition deliveries of one partition are performed in order
 */
public record OutboxDelivery(
    long id, String owner, String partition, List<Rename> renames, List<PendingLogEvent> events) {
  /** A staged output and its destination. */
  public record Rename(String source, String destination) {}

  /** One formatted event and the path of its log. */
  public record PendingLogEvent(String log, String text) {}
}
