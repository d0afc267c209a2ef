package kuntur.cedar.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import kuntur.classad.ClassAd;
import kuntur.pool.Refusal;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HtCondorDialectTest {
  private static final byte[] KEY = new byte[32];
  private static final ClassAd AD =
      ClassAd.parse("[A = \"é \\\" x\"; B = C > 1.5 && D[0] is undefined; C = 2; D = {[E = 1]}]");

  private interface StreamWriter {
    void writeTo(CedarStream stream) throws IOException;
  }

  private static byte[] encodeMessage(boolean encrypted, StreamWriter writer) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CedarStream stream = createStream(new byte[0], bytes, encrypted);
    writer.writeTo(stream);
    stream.endMessage().flush();
    return bytes.toByteArray();
  }

  private static CedarStream createStream(byte[] in, OutputStream out, boolean encrypted) {
    SocketFrameChannel frames =
        new SocketFrameChannel(
            new DuplexChannel(
                Channels.newChannel(new ByteArrayInputStream(in)), Channels.newChannel(out)),
            WireDialect.HTCONDOR_PLAINTEXT);
    if (encrypted) {
      frames.enableEncryption(KEY);
    }
    return new CedarStream(frames);
  }

  private static CedarStream openForReading(byte[] in, boolean encrypted) {
    return createStream(in, OutputStream.nullOutputStream(), encrypted);
  }

  @Test
  void valuesUseHtCondorEncoding() throws IOException {
    assertThat(encodeMessage(false, stream -> stream.putLong(7).putString("ab").putDouble(0.25)))
        .asHexString()
        .isEqualTo(
            "010000001B" + "0000000000000007" + "616200" + "000000003FFFFFFF" + "FFFFFFFFFFFFFFFF");
    assertThat(encodeMessage(false, _ -> {})).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void adRoundTrips(boolean encrypted) throws IOException {
    ClassAd ad = AD.with("Long", "x".repeat(40_000));
    assertThat(
            openForReading(encodeMessage(encrypted, stream -> stream.putAd(ad)), encrypted)
                .receiveAd())
        .isEqualTo(ad);
  }

  @Property(seed = "1", tries = 200)
  void realsKeepEightDigits(@ForAll @DoubleRange(min = 0.01, max = 1e12) double value)
      throws IOException {
    assertThat(
            openForReading(encodeMessage(true, stream -> stream.putDouble(-value)), true)
                .getDouble())
        .isCloseTo(-value, Percentage.withPercentage(1e-6));
  }

  @Property(seed = "2", tries = 300)
  void anyModifiedByteOfEncryptedMessageIsDetected(
      @ForAll @IntRange(max = 9999) int index, @ForAll @IntRange(min = 1, max = 255) int xorMask)
      throws IOException {
    byte[] bytes = encodeMessage(true, stream -> stream.putAd(AD).endMessage().putAd(AD));
    bytes[index % bytes.length] ^= (byte) xorMask;
    CedarStream stream = openForReading(bytes, true);
    assertThatThrownBy(
            () -> {
              stream.receiveAd();
              stream.receiveAd();
            })
        .isInstanceOfAny(ProtocolException.class, EOFException.class);
  }

  @Test
  void unauthenticatedInputIsSizeLimited() throws IOException {
    CedarStream stream =
        openForReading(encodeMessage(false, out -> out.putString("x".repeat(70_000))), false);
    assertThatThrownBy(stream::getString).isInstanceOf(ProtocolException.class);
  }

  @Test
  void addressesAreParsedInEveryFormat() throws IOException {
    assertThat(SinfulAddress.parse("cm.example.org", 9618))
        .isEqualTo(new SinfulAddress("cm.example.org", 9618, "", ""));
    SinfulAddress relayedAddress =
        new SinfulAddress("[::1]", 7, "", "cm").forService(ServiceType.STARTD, "a@b.c");
    assertThat(SinfulAddress.parse(relayedAddress.toString(), 0)).isEqualTo(relayedAddress);
    assertThat(ServiceType.fromSharedPortId(relayedAddress.sharedPortId()))
        .isEqualTo(ServiceType.STARTD);
    assertThat(SinfulAddress.parseTarget(relayedAddress.sharedPortId())).isEqualTo("a@b.c");
    assertThatThrownBy(() -> SinfulAddress.parse("cm:70000", 0)).isInstanceOf(Refusal.class);
  }

  private record DuplexChannel(ReadableByteChannel in, WritableByteChannel out)
      implements ByteChannel {
    @Override
    public int read(ByteBuffer target) throws IOException {
      return in.read(target);
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
      return out.write(source);
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}
