package kuntur.rpc.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.proto.ExecuteProto;
import kuntur.proto.ManagerProto;
import kuntur.proto.StreamProto;
import org.junit.jupiter.api.Test;

/** Schema evolution, parent ads and malformed input. */
class EnvelopeTest {
  private static final MessageCodec<ExecuteMessage> EXECUTE = ExecuteMessageCodec.CODEC;
  private static final MessageCodec<ManagerMessage> MANAGER = ManagerMessageCodec.CODEC;
  private static final ClassAd CLUSTER = ClassAd.EMPTY.with("ClusterId", 1);
  private static final UnknownFieldSet FUTURE_FIELD =
      UnknownFieldSet.newBuilder()
          .addField(
              999,
              UnknownFieldSet.Field.newBuilder()
                  .addLengthDelimited(ByteString.copyFromUtf8("new"))
                  .build())
          .build();

  private final EnvelopeEncoder encoder = new EnvelopeEncoder();
  private final EnvelopeDecoder decoder = new EnvelopeDecoder();

  private static ClassAd createChild(ClassAd parent, int procId) {
    return ClassAd.builder().parent(parent).set("ProcId", procId).build();
  }

  private static StreamProto.Envelope wrapBody(Message.Builder body) {
    return StreamProto.Envelope.newBuilder().setBody(body.build().toByteString()).build();
  }

  private <T> T roundTrip(MessageCodec<T> codec, T message) throws IOException {
    return decoder.decodeMessage(codec, encoder.encodeMessage(codec, message)).orElseThrow();
  }

  private List<ClassAd> roundTripAds(List<ClassAd> ads) throws IOException {
    return ((ManagerMessage.Advertise)
            roundTrip(MANAGER, new ManagerMessage.Advertise("source", ads)))
        .ads();
  }

  @Test
  void anAddedFieldIsIgnored() throws IOException {
    var release =
        ExecuteProto.ReleaseClaim.newBuilder()
            .setQueue("queue")
            .setClaimId("claim")
            .setUnknownFields(FUTURE_FIELD);
    var body =
        ExecuteProto.ExecuteMessage.newBuilder()
            .setReleaseClaim(release)
            .setUnknownFields(FUTURE_FIELD);
    byte[] bytes = wrapBody(body).toBuilder().setUnknownFields(FUTURE_FIELD).build().toByteArray();
    assertThat(decoder.decodeMessage(EXECUTE, StreamProto.Envelope.parseFrom(bytes)))
        .contains(new ExecuteMessage.Release("queue", "claim"));
  }

  @Test
  void aMissingFieldHasItsDefaultValue() throws IOException {
    var stop =
        ExecuteProto.ExecuteMessage.newBuilder()
            .setStopAttempt(ExecuteProto.StopAttempt.newBuilder().setAttemptId("attempt"));
    assertThat(decoder.decodeMessage(EXECUTE, wrapBody(stop)))
        .contains(new ExecuteMessage.Stop("attempt", false, new HoldOrEvictReason(0, 0, "")));
    var slots =
        ManagerProto.ManagerMessage.newBuilder()
            .setSlots(
                ManagerProto.Slots.newBuilder()
                    .addChangedSlots(ManagerProto.Slot.getDefaultInstance()));
    assertThat(decoder.decodeMessage(MANAGER, wrapBody(slots)))
        .contains(
            new ManagerMessage.Slots(
                "",
                false,
                List.of(new ManagerMessage.Slot(ClassAd.EMPTY, Optional.empty())),
                List.of(),
                List.of()));
  }

  @Test
  void anUnknownMessageIsSkippedAndItsParentAdsAreRecorded() throws IOException {
    var envelope =
        encoder.encodeMessage(
            EXECUTE, new ExecuteMessage.JobChanged("attempt", createChild(CLUSTER, 0)));
    assertThat(
            decoder.decodeMessage(
                EXECUTE, envelope.toBuilder().setBody(FUTURE_FIELD.toByteString()).build()))
        .isEmpty();
    ExecuteMessage next = new ExecuteMessage.JobChanged("attempt", createChild(CLUSTER, 1));
    assertThat(roundTrip(EXECUTE, next)).isEqualTo(next);
  }

  @Test
  void anUnknownEnumValueMakesTheMessageUnknown() throws IOException {
    var report =
        ManagerProto.ManagerMessage.newBuilder()
            .setAttemptReport(ManagerProto.AttemptReport.newBuilder().setOutcomeValue(999));
    assertThat(decoder.decodeMessage(MANAGER, wrapBody(report))).isEmpty();
  }

  @Test
  void userTextNeedNotBeUtf8() throws IOException {
    String text = Bytes.decode(new byte[] {'a', (byte) 0xE9});
    for (ExecuteMessage message :
        List.of(
            new ExecuteMessage.JobChanged(
                "attempt", createChild(CLUSTER.with("Cmd", text), 0).with("Args", text)),
            new ExecuteMessage.Stop("attempt", true, new HoldOrEvictReason(1, text)),
            new ExecuteMessage.Peek("attempt", 1, new FileChunk.Request(text, -1, 10)))) {
      assertThat(roundTrip(EXECUTE, message)).isEqualTo(message);
    }
    for (ManagerMessage message :
        List.of(
            new ManagerMessage.Demand("queue", text, List.of(), 0, 1, 0),
            new ManagerMessage.LimitsInUse("queue", Map.of(text, 1.0), 0))) {
      assertThat(roundTrip(MANAGER, message)).isEqualTo(message);
    }
  }

  @Test
  void aParentIsSharedByTheAdsThatFollowIt() throws IOException {
    for (int i = 0; i < 3 * EnvelopeEncoder.MAX_CACHED_PARENTS; i++) {
      ClassAd parent = createChild(CLUSTER, i);
      ClassAd first = roundTripAds(List.of(createChild(parent, 0))).getFirst();
      assertThat(first).isEqualTo(createChild(parent, 0));
      assertThat(roundTripAds(List.of(createChild(parent, 1))).getFirst().parent())
          .isSameAs(first.parent());
    }
  }

  @Test
  void oneMessageMayHaveMoreParentsThanTheCacheHolds() throws IOException {
    List<ClassAd> jobs =
        IntStream.range(0, 3 * EnvelopeEncoder.MAX_CACHED_PARENTS)
            .mapToObj(id -> createChild(CLUSTER.with("ClusterId", id), 0))
            .toList();
    assertThat(roundTripAds(jobs)).isEqualTo(jobs);
    assertThat(roundTripAds(jobs.reversed())).isEqualTo(jobs.reversed());
    assertThat(roundTripAds(jobs)).isEqualTo(jobs);
  }

  @Test
  void theNumberOfAncestorsIsLimited() throws IOException {
    ClassAd ad = CLUSTER;
    for (int i = 0; i < EnvelopeDecoder.MAX_ANCESTORS; i++) {
      ad = createChild(ad, i);
    }
    assertThat(roundTripAds(List.of(ad))).containsExactly(ad);
    List<ClassAd> tooDeep = List.of(createChild(ad, 0));
    assertThatIOException()
        .isThrownBy(() -> roundTripAds(tooDeep))
        .withMessageContaining("ancestors");
  }

  @Test
  void corruptInputCausesOnlyAnIoException() {
    byte[] intact =
        encoder
            .encodeMessage(
                EXECUTE, new ExecuteMessage.JobChanged("attempt", createChild(CLUSTER, 0)))
            .toByteArray();
    Random random = new Random(1);
    int rejectedCount = 0;
    for (int i = 0; i < 5_000; i++) {
      byte[] corrupt = intact.clone();
      corrupt[random.nextInt(intact.length)] = (byte) random.nextInt();
      try {
        new EnvelopeDecoder().decodeMessage(EXECUTE, StreamProto.Envelope.parseFrom(corrupt));
      } catch (IOException _) {
        rejectedCount++;
      }
    }
    assertThat(rejectedCount).isPositive();
  }
}
