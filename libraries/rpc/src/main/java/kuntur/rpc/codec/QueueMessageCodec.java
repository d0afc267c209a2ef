package kuntur.rpc.codec;

import static kuntur.rpc.codec.FieldCodecs.convertAll;
import static kuntur.rpc.codec.FieldCodecs.decodeText;
import static kuntur.rpc.codec.FieldCodecs.encodeText;

import java.util.List;
import java.util.Optional;
import kuntur.pool.JobId;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.QueueMessage;
import kuntur.proto.CommonProto;
import kuntur.proto.QueueProto;

/** Converts the messages of {@code queue.proto}. */
public final class QueueMessageCodec {
  public static final MessageCodec<QueueMessage> CODEC =
      new MessageCodec<>(
          QueueMessage.class,
          QueueProto.QueueMessage.parser(),
          QueueMessageCodec::encodeMessage,
          QueueMessageCodec::decodeMessage);

  private QueueMessageCodec() {}

  private static QueueProto.QueueMessage encodeMessage(QueueMessage message, EnvelopeEncoder ads) {
    var proto = QueueProto.QueueMessage.newBuilder();
    switch (message) {
      case QueueMessage.SignificantAttributes attributes ->
          proto.setSignificantAttributes(
              QueueProto.SignificantAttributes.newBuilder()
                  .addAllNames(convertAll(attributes.names(), FieldCodecs::encodeText))
                  .setIsOpaque(attributes.hasDynamicReferences()));
      case QueueMessage.Match match -> proto.setMatch(encodeMatch(match));
      case QueueMessage.NextPage request ->
          proto.setNextPage(
              QueueProto.NextPage.newBuilder().setSubmitter(encodeText(request.submitter())));
      case QueueMessage.StopReuse request ->
          proto.setStopReuse(QueueProto.StopReuse.newBuilder().setClaimId(request.claim()));
      case QueueMessage.AttemptResync resync ->
          proto.setAttemptResync(
              QueueProto.AttemptResync.newBuilder()
                  .setMachine(resync.machine())
                  .addAllAttempts(
                      convertAll(resync.attempts(), attempt -> encodeAttempt(attempt, ads))));
      case QueueMessage.ClaimGranted granted ->
          proto.setClaimGranted(
              QueueProto.ClaimGranted.newBuilder()
                  .setMachine(granted.machine())
                  .setClaimId(granted.claim())
                  .setSlot(ads.encodeAd(granted.slot())));
      case QueueMessage.ClaimEnded ended ->
          proto.setClaimEnded(
              QueueProto.ClaimEnded.newBuilder()
                  .setMachine(ended.machine())
                  .setClaimId(ended.claim()));
      case QueueMessage.Started started ->
          proto.setAttemptStarted(
              QueueProto.AttemptStarted.newBuilder()
                  .setMachine(started.machine())
                  .setAttemptId(started.attempt())
                  .setDetails(ads.encodeAd(started.details())));
      case QueueMessage.Suspended suspended ->
          proto.setAttemptSuspended(
              QueueProto.AttemptSuspended.newBuilder()
                  .setMachine(suspended.machine())
                  .setAttemptId(suspended.attempt())
                  .setProcessCount(suspended.processCount()));
      case QueueMessage.Resumed resumed ->
          proto.setAttemptResumed(
              QueueProto.AttemptResumed.newBuilder()
                  .setMachine(resumed.machine())
                  .setAttemptId(resumed.attempt()));
      case QueueMessage.AttemptProgress progress ->
          proto.setAttemptProgress(
              QueueProto.AttemptProgress.newBuilder()
                  .setMachine(progress.machine())
                  .setAttemptId(progress.attempt())
                  .setJobUpdates(ads.encodeAd(progress.values())));
      case QueueMessage.Ended ended -> proto.setAttemptEnded(encodeEnded(ended, ads));
      case QueueMessage.ManagerUp _, QueueMessage.MachineLost _ ->
          throw FieldCodecs.createLocalMessageError(message);
    }
    return proto.build();
  }

  private static QueueMessage decodeMessage(QueueProto.QueueMessage proto, EnvelopeDecoder ads) {
    return switch (proto.getTypeCase()) {
      case SIGNIFICANT_ATTRIBUTES -> {
        var attributes = proto.getSignificantAttributes();
        yield new QueueMessage.SignificantAttributes(
            convertAll(attributes.getNamesList(), FieldCodecs::decodeText),
            attributes.getIsOpaque());
      }
      case MATCH -> decodeMatch(proto.getMatch());
      case NEXT_PAGE -> new QueueMessage.NextPage(decodeText(proto.getNextPage().getSubmitter()));
      case STOP_REUSE -> new QueueMessage.StopReuse(proto.getStopReuse().getClaimId());
      case ATTEMPT_RESYNC -> {
        var resync = proto.getAttemptResync();
        yield new QueueMessage.AttemptResync(
            resync.getMachine(),
            convertAll(resync.getAttemptsList(), attempt -> decodeAttempt(attempt, ads)));
      }
      case CLAIM_GRANTED -> {
        var granted = proto.getClaimGranted();
        yield new QueueMessage.ClaimGranted(
            granted.getMachine(), granted.getClaimId(), ads.decodeAd(granted.getSlot()));
      }
      case CLAIM_ENDED -> {
        var ended = proto.getClaimEnded();
        yield new QueueMessage.ClaimEnded(ended.getMachine(), ended.getClaimId());
      }
      case ATTEMPT_STARTED -> {
        var started = proto.getAttemptStarted();
        yield new QueueMessage.Started(
            started.getMachine(), started.getAttemptId(), ads.decodeAd(started.getDetails()));
      }
      case ATTEMPT_SUSPENDED -> {
        var suspended = proto.getAttemptSuspended();
        yield new QueueMessage.Suspended(
            suspended.getMachine(), suspended.getAttemptId(), suspended.getProcessCount());
      }
      case ATTEMPT_RESUMED -> {
        var resumed = proto.getAttemptResumed();
        yield new QueueMessage.Resumed(resumed.getMachine(), resumed.getAttemptId());
      }
      case ATTEMPT_PROGRESS -> {
        var progress = proto.getAttemptProgress();
        yield new QueueMessage.AttemptProgress(
            progress.getMachine(), progress.getAttemptId(), ads.decodeAd(progress.getJobUpdates()));
      }
      case ATTEMPT_ENDED -> decodeEnded(proto.getAttemptEnded(), ads);
      case TYPE_NOT_SET -> throw new UnknownTypeException();
    };
  }

  private static QueueProto.Match encodeMatch(QueueMessage.Match match) {
    return QueueProto.Match.newBuilder()
        .setSequence(match.number())
        .setClaimId(match.claim())
        .setSubmitter(encodeText(match.submitter()))
        .setAutoclusterId(match.autoclusterId())
        .setMachine(match.machine())
        .setSlotName(match.slot())
        .addAllVictimClaimIds(match.victims())
        .setGangNodeIndex(match.node())
        .addAllLimits(FieldCodecs.encodeLimits(match.limits()))
        .setIsForOneJob(match.isForOneJob())
        .build();
  }

  private static QueueMessage.Match decodeMatch(QueueProto.Match match) {
    return new QueueMessage.Match(
        match.getSequence(),
        match.getClaimId(),
        decodeText(match.getSubmitter()),
        match.getAutoclusterId(),
        match.getMachine(),
        match.getSlotName(),
        List.copyOf(match.getVictimClaimIdsList()),
        match.getGangNodeIndex(),
        FieldCodecs.decodeLimits(match.getLimitsList()),
        match.getIsForOneJob());
  }

  private static QueueProto.ReportedAttempt encodeAttempt(
      QueueMessage.ReportedAttempt attempt, EnvelopeEncoder ads) {
    return QueueProto.ReportedAttempt.newBuilder()
        .setClaimId(attempt.claim())
        .setAttemptId(attempt.attempt())
        .setJobId(
            CommonProto.JobId.newBuilder()
                .setCluster(attempt.job().cluster())
                .setProc(attempt.job().proc()))
        .setGlobalJobId(encodeText(attempt.globalJobId()))
        .setSlot(ads.encodeAd(attempt.slot()))
        .build();
  }

  private static QueueMessage.ReportedAttempt decodeAttempt(
      QueueProto.ReportedAttempt attempt, EnvelopeDecoder ads) {
    return new QueueMessage.ReportedAttempt(
        attempt.getClaimId(),
        attempt.getAttemptId(),
        new JobId(attempt.getJobId().getCluster(), attempt.getJobId().getProc()),
        decodeText(attempt.getGlobalJobId()),
        ads.decodeAd(attempt.getSlot()));
  }

  private static QueueProto.AttemptEnded encodeEnded(
      QueueMessage.Ended ended, EnvelopeEncoder ads) {
    var proto =
        QueueProto.AttemptEnded.newBuilder()
            .setMachine(ended.machine())
            .setAttemptId(ended.attempt())
            .setResult(encodeResult(ended.result(), ads));
    ended.reusableSlot().ifPresent(slot -> proto.setReusableSlot(ads.encodeAd(slot)));
    return proto.build();
  }

  private static QueueMessage.Ended decodeEnded(
      QueueProto.AttemptEnded ended, EnvelopeDecoder ads) {
    return new QueueMessage.Ended(
        ended.getMachine(),
        ended.getAttemptId(),
        decodeResult(ended.getResult(), ads),
        ended.hasReusableSlot()
            ? Optional.of(ads.decodeAd(ended.getReusableSlot()))
            : Optional.empty());
  }

  private static QueueProto.AttemptResult encodeResult(AttemptResult result, EnvelopeEncoder ads) {
    var proto =
        QueueProto.AttemptResult.newBuilder()
            .setJobUpdates(ads.encodeAd(result.values()))
            .setSandboxPath(encodeText(result.sandbox()))
            .setStdoutTail(encodeText(result.stdoutTail()))
            .setStderrTail(encodeText(result.stderrTail()));
    result
        .transferFailure()
        .ifPresent(reason -> proto.setTransferFailure(FieldCodecs.encodeReason(reason)));
    result
        .interruption()
        .ifPresent(reason -> proto.setInterruption(FieldCodecs.encodeReason(reason)));
    return proto.build();
  }

  private static AttemptResult decodeResult(QueueProto.AttemptResult result, EnvelopeDecoder ads) {
    return new AttemptResult(
        ads.decodeAd(result.getJobUpdates()),
        result.hasInterruption()
            ? Optional.of(FieldCodecs.decodeReason(result.getInterruption()))
            : Optional.empty(),
        decodeText(result.getSandboxPath()),
        result.hasTransferFailure()
            ? Optional.of(FieldCodecs.decodeReason(result.getTransferFailure()))
            : Optional.empty(),
        decodeText(result.getStdoutTail()),
        decodeText(result.getStderrTail()));
  }
}
