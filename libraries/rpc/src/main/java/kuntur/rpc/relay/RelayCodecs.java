package kuntur.rpc.relay;

import static kuntur.rpc.codec.FieldCodecs.convertAll;
import static kuntur.rpc.codec.FieldCodecs.decodeText;
import static kuntur.rpc.codec.FieldCodecs.encodeText;

import com.google.protobuf.UnsafeByteOperations;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.WireDialect;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.proto.RelayProto;
import kuntur.rpc.codec.FieldCodecs;
import kuntur.rpc.codec.MessageCodec;
import kuntur.rpc.codec.UnknownTypeException;

/** Converts the messages of {@code relay.proto}. */
public final class RelayCodecs {
  public static final MessageCodec<RelayRequest> REQUEST =
      new MessageCodec<>(
          RelayRequest.class,
          RelayProto.RelayRequest.parser(),
          (request, _) -> encodeRequest(request),
          (proto, _) -> decodeRequest(proto));

  static final MessageCodec<RelayFrameChannel.RelayMessage> MESSAGE =
      new MessageCodec<>(
          RelayFrameChannel.RelayMessage.class,
          RelayProto.RelayMessage.parser(),
          (message, _) -> encodeMessage(message),
          (proto, _) -> decodeMessage(proto));

  private RelayCodecs() {}

  public static RelayProto.RelayRequest encodeRequest(RelayRequest request) {
    CallerIdentity caller = request.caller();
    return RelayProto.RelayRequest.newBuilder()
        .setService(encodeService(request.service()))
        .setTarget(encodeText(request.target()))
        .setCaller(
            RelayProto.CallerIdentity.newBuilder()
                .setUser(encodeText(caller.user()))
                .setIsAdministrator(caller.isAdministrator())
                .addAllHostNames(convertAll(caller.hostNames(), FieldCodecs::encodeText)))
        .setMaxAccess(encodeAccess(request.maxAccess()))
        .setDialect(encodeDialect(request.dialect()))
        .build();
  }

  public static RelayRequest decodeRequest(RelayProto.RelayRequest request) {
    var caller = request.getCaller();
    return new RelayRequest(
        decodeService(request.getService()),
        decodeText(request.getTarget()),
        new CallerIdentity(
            decodeText(caller.getUser()),
            caller.getIsAdministrator(),
            convertAll(caller.getHostNamesList(), FieldCodecs::decodeText)),
        decodeAccess(request.getMaxAccess()),
        decodeDialect(request.getDialect()));
  }

  private static RelayProto.RelayMessage encodeMessage(RelayFrameChannel.RelayMessage message) {
    var proto = RelayProto.RelayMessage.newBuilder();
    switch (message) {
      case RelayFrameChannel.FramePayload(byte[] payload, boolean endsMessage) ->
          proto.setFrame(
              RelayProto.CedarFrame.newBuilder()
                  .setPayload(UnsafeByteOperations.unsafeWrap(payload))
                  .setEndsMessage(endsMessage));
      case RelayFrameChannel.Rejection(ErrorCode code, String reason) ->
          proto.setRejection(
              RelayProto.Rejection.newBuilder()
                  .setErrorCode(code.name())
                  .setReason(encodeText(reason)));
    }
    return proto.build();
  }

  private static RelayFrameChannel.RelayMessage decodeMessage(RelayProto.RelayMessage proto) {
    return switch (proto.getTypeCase()) {
      case FRAME ->
          new RelayFrameChannel.FramePayload(
              proto.getFrame().getPayload().toByteArray(), proto.getFrame().getEndsMessage());
      case REJECTION ->
          new RelayFrameChannel.Rejection(
              ErrorCode.fromName(proto.getRejection().getErrorCode()).orElse(ErrorCode.UNKNOWN),
              decodeText(proto.getRejection().getReason()));
      case TYPE_NOT_SET -> throw new UnknownTypeException();
    };
  }

  private static RelayProto.ServiceType encodeService(ServiceType value) {
    return switch (value) {
      case MASTER -> RelayProto.ServiceType.SERVICE_TYPE_MASTER;
      case COLLECTOR -> RelayProto.ServiceType.SERVICE_TYPE_COLLECTOR;
      case NEGOTIATOR -> RelayProto.ServiceType.SERVICE_TYPE_NEGOTIATOR;
      case SCHEDD -> RelayProto.ServiceType.SERVICE_TYPE_SCHEDD;
      case STARTD -> RelayProto.ServiceType.SERVICE_TYPE_STARTD;
    };
  }

  private static ServiceType decodeService(RelayProto.ServiceType value) {
    return switch (value) {
      case SERVICE_TYPE_MASTER -> ServiceType.MASTER;
      case SERVICE_TYPE_COLLECTOR -> ServiceType.COLLECTOR;
      case SERVICE_TYPE_NEGOTIATOR -> ServiceType.NEGOTIATOR;
      case SERVICE_TYPE_SCHEDD -> ServiceType.SCHEDD;
      case SERVICE_TYPE_STARTD -> ServiceType.STARTD;
      case SERVICE_TYPE_UNSPECIFIED, UNRECOGNIZED -> throw new UnknownTypeException();
    };
  }

  private static RelayProto.AccessLevel encodeAccess(AccessLevel value) {
    return switch (value) {
      case READ -> RelayProto.AccessLevel.ACCESS_LEVEL_READ;
      case WRITE -> RelayProto.AccessLevel.ACCESS_LEVEL_WRITE;
      case ADMINISTER -> RelayProto.AccessLevel.ACCESS_LEVEL_ADMINISTRATOR;
    };
  }

  private static AccessLevel decodeAccess(RelayProto.AccessLevel value) {
    return switch (value) {
      case ACCESS_LEVEL_READ -> AccessLevel.READ;
      case ACCESS_LEVEL_WRITE -> AccessLevel.WRITE;
      case ACCESS_LEVEL_ADMINISTRATOR -> AccessLevel.ADMINISTER;
      case ACCESS_LEVEL_UNSPECIFIED, UNRECOGNIZED -> throw new UnknownTypeException();
    };
  }

  private static RelayProto.WireDialect encodeDialect(WireDialect value) {
    return switch (value) {
      case KUNTUR -> RelayProto.WireDialect.WIRE_DIALECT_KUNTUR;
      case HTCONDOR_PLAINTEXT -> RelayProto.WireDialect.WIRE_DIALECT_HTCONDOR_PLAINTEXT;
      case HTCONDOR_ENCRYPTED -> RelayProto.WireDialect.WIRE_DIALECT_HTCONDOR_ENCRYPTED;
    };
  }

  private static WireDialect decodeDialect(RelayProto.WireDialect value) {
    return switch (value) {
      case WIRE_DIALECT_KUNTUR -> WireDialect.KUNTUR;
      case WIRE_DIALECT_HTCONDOR_PLAINTEXT -> WireDialect.HTCONDOR_PLAINTEXT;
      case WIRE_DIALECT_HTCONDOR_ENCRYPTED -> WireDialect.HTCONDOR_ENCRYPTED;
      case WIRE_DIALECT_UNSPECIFIED, UNRECOGNIZED -> throw new UnknownTypeException();
    };
  }
}
