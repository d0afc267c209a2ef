package kuntur.queue.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.proto.OutboxProto;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutboxRowTest {
  private static final String LOG_PATH = Bytes.decode(new byte[] {'/', (byte) 0xE9});

  private static OutboxDelivery createEntry(String eventText) {
    return new OutboxDelivery(
        7,
        "ann",
        LOG_PATH,
        List.of(new OutboxDelivery.Rename("/.a", "/a")),
        List.of(
            new OutboxDelivery.PendingLogEvent(LOG_PATH, eventText),
            new OutboxDelivery.PendingLogEvent("/b", "y")));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 127, 128, 16_383, 16_384, 3_000_000})
  void aRowHasTheBytesThatGeneratedCodeWrites(int textLength) throws IOException {
    OutboxDelivery entry = createEntry("x".repeat(textLength));
    byte[] row = OutboxRowEncoder.encodeRow(entry);
    assertThat(OutboxRowDecoder.decodeRow(7, OutboxRowEncoder.FORMAT, row)).isEqualTo(entry);
    assertThat(OutboxProto.OutboxEntry.parseFrom(row).toByteArray()).isEqualTo(row);
  }

  @Test
  void format1IsRead() throws IOException {
    String row =
        "\0\0\0\3ann\0\0\0\2/é"
            + "\0\0\0\1\0\0\0\3/.a\0\0\0\2/a"
            + "\0\0\0\2\0\0\0\0\0\0\0\1x\0\0\0\2/b\0\0\0\1y";
    assertThat(OutboxRowDecoder.decodeRow(7, 1, row.getBytes(ISO_8859_1)))
        .isEqualTo(createEntry("x"));
  }

  @Test
  void anUnknownFormatIsRejected() {
    assertThatIOException()
        .isThrownBy(() -> OutboxRowDecoder.decodeRow(7, 3, new byte[0]))
        .withMessageContaining("unknown format 3");
  }
}
