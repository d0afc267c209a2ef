package kuntur.queue.store;

import java.io.ByteArrayOutputStream;
import kuntur.classad.Bytes;
import kuntur.proto.OutboxProto;

/**
 * Writes an {@code OutboxEntry} of {@code outbox.proto}. It uses only the generated field numbers,
 * which are compile-time constants, so that a pool of one machine does not load the protobuf
 * runtime. {@code OutboxRowTest} compares its output with that of the generated code.
 */
final class OutboxRowEncoder {
  /** The value of the column {@code format} for the rows that this class writes. */
  static final int FORMAT = 2;

  private static final int WIRE_TYPE_LENGTH_DELIMITED = 2;
  private static final int INITIAL_CAPACITY_BYTES = 256;

  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream(INITIAL_CAPACITY_BYTES);

  private OutboxRowEncoder() {}

  static byte[] encodeRow(OutboxDelivery delivery) {
    OutboxRowEncoder entry =
        new OutboxRowEncoder()
            .writeText(OutboxProto.OutboxEntry.OWNER_FIELD_NUMBER, delivery.owner())
            .writeText(OutboxProto.OutboxEntry.PARTITION_FIELD_NUMBER, delivery.partition());
    for (OutboxDelivery.Rename rename : delivery.renames()) {
      entry.writeMessage(
          OutboxProto.OutboxEntry.RENAMES_FIELD_NUMBER,
          new OutboxRowEncoder()
              .writeText(OutboxProto.FileRename.SOURCE_FIELD_NUMBER, rename.source())
              .writeText(OutboxProto.FileRename.DESTINATION_FIELD_NUMBER, rename.destination()));
    }
    for (OutboxDelivery.PendingLogEvent event : delivery.events()) {
      String logPath = event.log().equals(delivery.partition()) ? "" : event.log();
      entry.writeMessage(
          OutboxProto.OutboxEntry.EVENTS_FIELD_NUMBER,
          new OutboxRowEncoder()
              .writeText(OutboxProto.LogEvent.LOG_PATH_FIELD_NUMBER, logPath)
              .writeText(OutboxProto.LogEvent.TEXT_FIELD_NUMBER, event.text()));
    }
    return entry.buffer.toByteArray();
  }

  private OutboxRowEncoder writeText(int fieldNumber, String text) {
    if (!text.isEmpty()) {
      writeField(fieldNumber, Bytes.encode(text));
    }
    return this;
  }

  private void writeMessage(int fieldNumber, OutboxRowEncoder message) {
    writeField(fieldNumber, message.buffer.toByteArray());
  }

  private void writeField(int fieldNumber, byte[] value) {
    writeVarint((fieldNumber << 3) | WIRE_TYPE_LENGTH_DELIMITED);
    writeVarint(value.length);
    buffer.writeBytes(value);
  }

  private void writeVarint(int value) {
    int remaining = value;
    for (; remaining >= 0x80; remaining >>>= 7) {
      buffer.write(remaining | 0x80);
    }
    buffer.write(remaining);
  }
}
