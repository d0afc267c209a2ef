package kuntur.rpc.membership;

import static kuntur.rpc.codec.FieldCodecs.convertAll;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Optional;
import kuntur.proto.MembershipProto;
import kuntur.rpc.codec.EnvelopeDecoder;
import kuntur.rpc.codec.EnvelopeEncoder;
import kuntur.rpc.codec.MessageCodec;
import kuntur.rpc.codec.UnknownTypeException;
import kuntur.rpc.relay.RelayCodecs;
import kuntur.rpc.tls.MembershipRegistry;
import kuntur.rpc.transport.HostPort;

/** Converts the messages of {@code membership.proto}. */
final class MembershipCodecs {
  static final MessageCodec<JoinProtocol.Request> JOIN_REQUEST =
      new MessageCodec<>(
          JoinProtocol.Request.class,
          MembershipProto.JoinRequest.parser(),
          (request, _) ->
              MembershipProto.JoinRequest.newBuilder()
                  .setMachine(request.requestedNames().machine())
                  .setQueue(request.requestedNames().queue())
                  .setMayRename(request.requestedNames().mayRename())
                  .setPublicKey(ByteString.copyFrom(request.publicKey()))
                  .build(),
          (proto, _) ->
              new JoinProtocol.Request(
                  new MembershipRegistry.RequestedNames(
                      proto.getMachine(), proto.getQueue(), proto.getMayRename()),
                  proto.getPublicKey().toByteArray()));

  static final MessageCodec<JoinProtocol.JoinResponse> JOIN_RESPONSE =
      new MessageCodec<>(
          JoinProtocol.JoinResponse.class,
          MembershipProto.JoinResponse.parser(),
          (response, _) ->
              MembershipProto.JoinResponse.newBuilder()
                  .setCertificate(ByteString.copyFrom(response.certificate()))
                  .setCaCertificate(ByteString.copyFrom(response.caCertificate()))
                  .build(),
          (proto, _) ->
              new JoinProtocol.JoinResponse(
                  proto.getCertificate().toByteArray(), proto.getCaCertificate().toByteArray()));

  static final MessageCodec<FailoverDetector.EpochAnnouncement> EPOCH =
      new MessageCodec<>(
          FailoverDetector.EpochAnnouncement.class,
          MembershipProto.EpochAnnouncement.parser(),
          (announcement, _) ->
              MembershipProto.EpochAnnouncement.newBuilder().setEpoch(announcement.epoch()).build(),
          (proto, _) -> new FailoverDetector.EpochAnnouncement(proto.getEpoch()));

  static final MessageCodec<MemberRegistration> REGISTRATION =
      new MessageCodec<>(
          MemberRegistration.class,
          MembershipProto.MemberRegistration.parser(),
          MembershipCodecs::encodeRegistration,
          MembershipCodecs::decodeRegistration);

  static final MessageCodec<MembershipMessage> MESSAGE =
      new MessageCodec<>(
          MembershipMessage.class,
          MembershipProto.MembershipMessage.parser(),
          (message, _) -> encodeMessage(message),
          (proto, _) -> decodeMessage(proto));

  private MembershipCodecs() {}

  private static MembershipProto.MemberRegistration encodeRegistration(
      MemberRegistration registration, EnvelopeEncoder ads) {
    var proto =
        MembershipProto.MemberRegistration.newBuilder()
            .setMasterAd(ads.encodeAd(registration.masterAd()));
    registration.queueAddress().ifPresent(address -> proto.setQueueAddress(encodeAddress(address)));
    return proto.build();
  }

  private static MemberRegistration decodeRegistration(
      MembershipProto.MemberRegistration proto, EnvelopeDecoder ads) {
    return new MemberRegistration(
        ads.decodeAd(proto.getMasterAd()),
        proto.hasQueueAddress()
            ? Optional.of(decodeAddress(proto.getQueueAddress()))
            : Optional.empty());
  }

  private static MembershipProto.MembershipMessage encodeMessage(MembershipMessage message) {
    var proto = MembershipProto.MembershipMessage.newBuilder();
    switch (message) {
      case MembershipMessage.MembershipUpdate update ->
          proto.setUpdate(
              MembershipProto.MembershipUpdate.newBuilder()
                  .addAllQueues(convertAll(update.queues(), MembershipCodecs::encodeLocation))
                  .addAllRevokedSerials(update.revokedSerials())
                  .addAllManagers(convertAll(update.managers(), MembershipCodecs::encodeAddress)));
      case MembershipMessage.ReverseConnectRequest request ->
          proto.setReverseConnect(
              MembershipProto.ReverseConnectRequest.newBuilder()
                  .setTicket(request.ticket())
                  .setRequest(RelayCodecs.encodeRequest(request.request())));
    }
    return proto.build();
  }

  private static MembershipMessage decodeMessage(MembershipProto.MembershipMessage proto) {
    return switch (proto.getTypeCase()) {
      case UPDATE -> {
        var update = proto.getUpdate();
        yield new MembershipMessage.MembershipUpdate(
            convertAll(update.getQueuesList(), MembershipCodecs::decodeLocation),
            List.copyOf(update.getRevokedSerialsList()),
            convertAll(update.getManagersList(), MembershipCodecs::decodeAddress));
      }
      case REVERSE_CONNECT -> {
        var request = proto.getReverseConnect();
        yield new MembershipMessage.ReverseConnectRequest(
            request.getTicket(), RelayCodecs.decodeRequest(request.getRequest()));
      }
      case TYPE_NOT_SET -> throw new UnknownTypeException();
    };
  }

  private static MembershipProto.QueueLocation encodeLocation(
      MembershipMessage.QueueLocation location) {
    return MembershipProto.QueueLocation.newBuilder()
        .setQueue(location.queue())
        .setCertificateSerial(location.certificateSerial())
        .setAddress(encodeAddress(location.address()))
        .build();
  }

  private static MembershipMessage.QueueLocation decodeLocation(
      MembershipProto.QueueLocation location) {
    return new MembershipMessage.QueueLocation(
        location.getQueue(), location.getCertificateSerial(), decodeAddress(location.getAddress()));
  }

  private static MembershipProto.HostPort encodeAddress(HostPort address) {
    return MembershipProto.HostPort.newBuilder()
        .setHost(address.host())
        .setPort(address.port())
        .build();
  }

  private static HostPort decodeAddress(MembershipProto.HostPort address) {
    return new HostPort(address.getHost(), address.getPort());
  }
}
