package kuntur.queue.outbox;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import kuntur.classad.Bytes;
import kuntur.os.OsException;
import kuntur.pool.filetransfer.StagedFile;
import kuntur.queue.store.LogCursor;
import kuntur.queue.store.OutboxDelivery;

/** Performs deliveries of one outbox partition, on a thread of their owner. */
final class DeliveryWorker {
  private static final System.Logger LOG = System.getLogger("queue");
  private static final int MAX_BYTES_PER_WRITE = 1 << 20;

  private final UserFiles files;
  private final Map<String, LogCursor> cursors;
  private boolean mustRetry;

  /** Takes ownership of {@code cursors}, which are keyed by log path, and advances them. */
  DeliveryWorker(UserFiles files, Map<String, LogCursor> cursors) {
    this.files = files;
    this.cursors = cursors;
  }

  /** Only rows written by release 0.1.0 have renames. Their jobs have ended already. */
  void publishLegacyOutputs(List<OutboxDelivery> deliveries) {
    for (OutboxDelivery delivery : deliveries) {
      for (OutboxDelivery.Rename rename : delivery.renames()) {
        StagedFile file = new StagedFile(rename.source(), rename.destination(), false, "");
        runFileOperation(
            rename.destination(),
            () -> {
              files.publishFile(file, true);
              files.syncDirectory(file.getDestinationDirectory());
            });
      }
    }
  }

  /**
   * Writes the events. If {@code mayBeRepeat} is true, skips those that the log already contains.
   */
  void writeEvents(List<OutboxDelivery> deliveries, boolean mayBeRepeat) {
    Map<String, List<String>> eventsByLog = new LinkedHashMap<>();
    for (OutboxDelivery delivery : deliveries) {
      for (OutboxDelivery.PendingLogEvent event : delivery.events()) {
        eventsByLog.computeIfAbsent(event.log(), _ -> new ArrayList<>()).add(event.text());
      }
    }
    eventsByLog.forEach(
        (path, events) -> runFileOperation(path, () -> appendEvents(path, events, mayBeRepeat)));
  }

  private void appendEvents(String path, List<String> events, boolean mayBeRepeat)
      throws IOException {
    try (UserFiles.Log log = files.openLog(path)) {
      ByteArrayOutputStream buffer = new ByteArrayOutputStream();
      LogCursor end = log.getEndCursor();
      LogCursor cursor = cursors.getOrDefault(path, LogCursor.START);
      boolean isCursorValid = cursor.inode() == end.inode() && cursor.offset() <= end.offset();
      long searchFrom = isCursorValid ? cursor.offset() : 0;
      boolean isSearching = mayBeRepeat;
      for (String event : events) {
        byte[] bytes = Bytes.encode(event);
        int writtenBytes = 0;
        if (isSearching) {
          long foundOffset = log.findBytes(bytes, searchFrom);
          // Events are written in order, so none after the first missing one is there.
          isSearching = foundOffset >= 0;
          writtenBytes =
              isSearching
                  ? bytes.length
                  : findTornWriteLength(log, bytes, searchFrom, end.offset());
          searchFrom = foundOffset + bytes.length;
        }
        buffer.write(bytes, writtenBytes, bytes.length - writtenBytes);
        if (buffer.size() > MAX_BYTES_PER_WRITE) {
          log.append(buffer.toByteArray());
          buffer.reset();
        }
      }
      log.append(buffer.toByteArray());
      log.sync();
      // Later events may be in the log already, and an identical earlier one must not be mistaken
      // for them.
      cursors.put(path, isSearching ? new LogCursor(end.inode(), searchFrom) : log.getEndCursor());
    }
  }

  /**
   * Returns how many leading bytes of {@code event} an interrupted write left at the end of the
   * log.
   */
  private static int findTornWriteLength(UserFiles.Log log, byte[] event, long from, long end)
      throws IOException {
    for (int length = (int) Math.min(event.length - 1, end - from); length > 0; length--) {
      if (log.findBytes(Arrays.copyOf(event, length), end - length) >= 0) {
        return length;
      }
    }
    return 0;
  }

  private interface FileOperation {
    void run() throws IOException;
  }

  private void runFileOperation(String path, FileOperation operation) {
    try {
      operation.run();
    } catch (IOException e) {
      OsException exception = OsException.of(path, e);
      boolean isTransient = exception.isResourceExhaustion();
      mustRetry |= isTransient;
      LOG.log(
          System.Logger.Level.WARNING,
          (isTransient ? "will retry: " : "will not retry: ") + exception.getMessage());
    } catch (InvalidPathException e) {
      LOG.log(System.Logger.Level.WARNING, "will not retry: " + e.getMessage());
    }
  }

  boolean mustRetry() {
    return mustRetry;
  }

  Map<String, LogCursor> getCursors() {
    return cursors;
  }
}
