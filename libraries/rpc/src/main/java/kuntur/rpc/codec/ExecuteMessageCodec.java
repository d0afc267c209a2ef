package kuntur.rpc.codec;

import static kuntur.rpc.codec.FieldCodecs.decodeText;
import static kuntur.rpc.codec.FieldCodecs.encodeText;

import java.util.List;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.proto.ExecuteProto;

/** Converts the messages of {@code execute.proto}. */
public final class ExecuteMessageCodec {
  public static final MessageCodec<ExecuteMessage> CODEC =
      new MessageCodec<>(
          ExecuteMessage.class,
          ExecuteProto.ExecuteMessage.parser(),
          ExecuteMessageCodec::encodeMessage,
          ExecuteMessageCodec::decodeMessage);

  private ExecuteMessageCodec() {}

  private static ExecuteProto.ExecuteMessage encodeMessage(
      ExecuteMessage message, EnvelopeEncoder ads) {
    var proto = ExecuteProto.ExecuteMessage.newBuilder();
    switch (message) {
      case ExecuteMessage.Reliability reliability ->
          proto.setReliability(ExecuteProto.Reliability.newBuilder().setScore(reliability.score()));
      case ExecuteMessage.Claim claim ->
          proto.setRequestClaim(
              ExecuteProto.RequestClaim.newBuilder()
                  .setQueue(claim.queue())
                  .setClaimId(claim.claim())
                  .setSubmitter(encodeText(claim.submitter()))
                  .setSlotName(claim.slot())
                  .addAllVictimClaimIds(claim.victims())
                  .addAllLimits(FieldCodecs.encodeLimits(claim.limits()))
                  .setJob(ads.encodeAd(claim.job())));
      case ExecuteMessage.Release release ->
          proto.setReleaseClaim(
              ExecuteProto.ReleaseClaim.newBuilder()
                  .setQueue(release.queue())
                  .setClaimId(release.claim()));
      case ExecuteMessage.Activate activate ->
          proto.setActivateClaim(
              ExecuteProto.ActivateClaim.newBuilder()
                  .setQueue(activate.queue())
                  .setClaimId(activate.claim())
                  .setAttemptId(activate.attempt())
                  .setJob(ads.encodeAd(activate.job())));
      case ExecuteMessage.JobChanged changed ->
          proto.setJobChanged(
              ExecuteProto.JobChanged.newBuilder()
                  .setAttemptId(changed.attempt())
                  .setJob(ads.encodeAd(changed.job())));
      case ExecuteMessage.Stop stop ->
          proto.setStopAttempt(
              ExecuteProto.StopAttempt.newBuilder()
                  .setAttemptId(stop.attempt())
                  .setIsGraceful(stop.graceful())
                  .setReason(FieldCodecs.encodeReason(stop.cause())));
      case ExecuteMessage.Pause pause ->
          proto.setPauseAttempt(
              ExecuteProto.PauseAttempt.newBuilder()
                  .setAttemptId(pause.attempt())
                  .setIsPaused(pause.paused()));
      case ExecuteMessage.Redeliver redeliver ->
          proto.setRedeliver(
              ExecuteProto.Redeliver.newBuilder()
                  .setQueue(redeliver.queue())
                  .setAttemptId(redeliver.attempt()));
      case ExecuteMessage.Retain retain ->
          proto.setRetainSandbox(
              ExecuteProto.RetainSandbox.newBuilder().setAttemptId(retain.attempt()));
      case ExecuteMessage.Peek peek ->
          proto.setPeek(
              ExecuteProto.Peek.newBuilder()
                  .setAttemptId(peek.attempt())
                  .setRequestId(peek.requestId())
                  .setFileName(encodeText(peek.request().name()))
                  .setOffset(peek.request().offset())
                  .setMaxBytes(peek.request().maxBytes()));
      case ExecuteMessage.ResultAcknowledged acknowledged ->
          proto.setResultAcknowledged(
              ExecuteProto.ResultAcknowledged.newBuilder().setAttemptId(acknowledged.attempt()));
      case ExecuteMessage.ManagerUp _, ExecuteMessage.QueueUp _, ExecuteMessage.QueueLost _ ->
          throw FieldCodecs.createLocalMessageError(message);
    }
    return proto.build();
  }

  private static ExecuteMessage decodeMessage(
      ExecuteProto.ExecuteMessage proto, EnvelopeDecoder ads) {
    return switch (proto.getTypeCase()) {
      case RELIABILITY -> new ExecuteMessage.Reliability(proto.getReliability().getScore());
      case REQUEST_CLAIM -> {
        var claim = proto.getRequestClaim();
        yield new ExecuteMessage.Claim(
            claim.getQueue(),
            claim.getClaimId(),
            decodeText(claim.getSubmitter()),
            claim.getSlotName(),
            List.copyOf(claim.getVictimClaimIdsList()),
            FieldCodecs.decodeLimits(claim.getLimitsList()),
            ads.decodeAd(claim.getJob()));
      }
      case RELEASE_CLAIM -> {
        var release = proto.getReleaseClaim();
        yield new ExecuteMessage.Release(release.getQueue(), release.getClaimId());
      }
      case ACTIVATE_CLAIM -> {
        var activate = proto.getActivateClaim();
        yield new ExecuteMessage.Activate(
            activate.getQueue(),
            activate.getClaimId(),
            activate.getAttemptId(),
            ads.decodeAd(activate.getJob()));
      }
      case JOB_CHANGED -> {
        var changed = proto.getJobChanged();
        yield new ExecuteMessage.JobChanged(changed.getAttemptId(), ads.decodeAd(changed.getJob()));
      }
      case STOP_ATTEMPT -> {
        var stop = proto.getStopAttempt();
        yield new ExecuteMessage.Stop(
            stop.getAttemptId(), stop.getIsGraceful(), FieldCodecs.decodeReason(stop.getReason()));
      }
      case PAUSE_ATTEMPT -> {
        var pause = proto.getPauseAttempt();
        yield new ExecuteMessage.Pause(pause.getAttemptId(), pause.getIsPaused());
      }
      case REDELIVER ->
          new ExecuteMessage.Redeliver(
              proto.getRedeliver().getQueue(), proto.getRedeliver().getAttemptId());
      case RETAIN_SANDBOX -> new ExecuteMessage.Retain(proto.getRetainSandbox().getAttemptId());
      case PEEK -> {
        var peek = proto.getPeek();
        yield new ExecuteMessage.Peek(
            peek.getAttemptId(),
            peek.getRequestId(),
            new FileChunk.Request(
                decodeText(peek.getFileName()), peek.getOffset(), peek.getMaxBytes()));
      }
      case RESULT_ACKNOWLEDGED ->
          new ExecuteMessage.ResultAcknowledged(proto.getResultAcknowledged().getAttemptId());
      case TYPE_NOT_SET -> throw new UnknownTypeException();
    };
  }
}
