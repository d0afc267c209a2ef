package kuntur.queue.store;

import com.google.protobuf.ByteString;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.proto.OutboxProto;

/** Reads the outbox rows that were undelivered when the queue stopped, in any released format. */
final class OutboxRowDecoder {
  private OutboxRowDecoder() {}

  static OutboxDelivery decodeRow(long id, int format, byte[] bytes) throws IOException {
    return switch (format) {
      case 1 -> decodeFormat1(id, new DataInputStream(new ByteArrayInputStream(bytes)));
      case OutboxRowEncoder.FORMAT -> decodeEntry(id, OutboxProto.OutboxEntry.parseFrom(bytes));
      default -> throw new IOException("outbox row " + id + " has the unknown format " + format);
    };
  }

  private static OutboxDelivery decodeEntry(long id, OutboxProto.OutboxEntry entry) {
    String partition = decodeText(entry.getPartition());
    List<OutboxDelivery.Rename> renames = new ArrayList<>();
    for (OutboxProto.FileRename rename : entry.getRenamesList()) {
      renames.add(
          new OutboxDelivery.Rename(
              decodeText(rename.getSource()), decodeText(rename.getDestination())));
    }
    List<OutboxDelivery.PendingLogEvent> events = new ArrayList<>();
    for (OutboxProto.LogEvent event : entry.getEventsList()) {
      String logPath = decodeText(event.getLogPath());
      events.add(
          new OutboxDelivery.PendingLogEvent(
              logPath.isEmpty() ? partition : logPath, decodeText(event.getText())));
    }
    return new OutboxDelivery(id, decodeText(entry.getOwner()), partition, renames, events);
  }

  private static String decodeText(ByteString bytes) {
    return Bytes.decode(bytes.toByteArray());
  }

  /** Kuntur 0.1.0 wrote the same fields in order, each string and list after its 32-bit length. */
  private static OutboxDelivery decodeFormat1(long id, DataInputStream input) throws IOException {
    String owner = readText(input);
    String partition = readText(input);
    List<OutboxDelivery.Rename> renames = new ArrayList<>();
    for (int remaining = input.readInt(); remaining > 0; remaining--) {
      renames.add(new OutboxDelivery.Rename(readText(input), readText(input)));
    }
    List<OutboxDelivery.PendingLogEvent> events = new ArrayList<>();
    for (int remaining = input.readInt(); remaining > 0; remaining--) {
      String logPath = readText(input);
      events.add(
          new OutboxDelivery.PendingLogEvent(
              logPath.isEmpty() ? partition : logPath, readText(input)));
    }
    return new OutboxDelivery(id, owner, partition, renames, events);
  }

  private static String readText(DataInputStream input) throws IOException {
    return Bytes.decode(input.readNBytes(input.readInt()));
  }
}
