package kuntur.rpc.codec;

import static kuntur.rpc.codec.FieldCodecs.convertAll;
import static kuntur.rpc.codec.FieldCodecs.decodeText;
import static kuntur.rpc.codec.FieldCodecs.encodeText;

import java.util.List;
import java.util.Optional;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.proto.ManagerProto;

/** Converts the messages of {@code manager.proto}. */
public final class ManagerMessageCodec {
  public static final MessageCodec<ManagerMessage> CODEC =
      new MessageCodec<>(
          ManagerMessage.class,
          ManagerProto.ManagerMessage.parser(),
          ManagerMessageCodec::encodeMessage,
          ManagerMessageCodec::decodeMessage);

  private ManagerMessageCodec() {}

  private static ManagerProto.ManagerMessage encodeMessage(
      ManagerMessage message, EnvelopeEncoder ads) {
    var proto = ManagerProto.ManagerMessage.newBuilder();
    switch (message) {
      case ManagerMessage.Slots slots ->
          proto.setSlots(
              ManagerProto.Slots.newBuilder()
                  .setMachine(slots.machine())
                  .setIsSnapshot(slots.isFullUpdate())
                  .addAllChangedSlots(convertAll(slots.changed(), slot -> encodeSlot(slot, ads)))
                  .addAllRemovedSlotNames(slots.removed())
                  .addAllProcessedClaimIds(slots.processedClaims()));
      case ManagerMessage.Demand demand ->
          proto.setDemand(
              ManagerProto.Demand.newBuilder()
                  .setQueue(demand.queue())
                  .setSubmitter(encodeText(demand.submitter()))
                  .addAllRequests(
                      convertAll(demand.requests(), request -> encodeRequest(request, ads)))
                  .setPageIndex(demand.page())
                  .setPageCount(demand.pageCount())
                  .setLastMatchSequence(demand.lastMatchNumber()));
      case ManagerMessage.LimitsInUse limits ->
          proto.setLimitsInUse(
              ManagerProto.LimitsInUse.newBuilder()
                  .setQueue(limits.queue())
                  .addAllWeights(FieldCodecs.encodeLimits(limits.weights()))
                  .setLastMatchSequence(limits.lastMatchNumber()));
      case ManagerMessage.Declined declined ->
          proto.setDeclined(ManagerProto.Declined.newBuilder().setClaimId(declined.claim()));
      case ManagerMessage.Advertise advertise ->
          proto.setAdvertise(
              ManagerProto.Advertise.newBuilder()
                  .setSource(advertise.source())
                  .addAllAds(convertAll(advertise.ads(), ads::encodeAd)));
      case ManagerMessage.AttemptReport report ->
          proto.setAttemptReport(
              ManagerProto.AttemptReport.newBuilder()
                  .setMachine(report.machine())
                  .setSubmitter(encodeText(report.submitter()))
                  .setJobKey(encodeText(report.job()))
                  .setOutcome(encodeOutcome(report.outcome()))
                  .setDurationSeconds(report.seconds()));
      case ManagerMessage.QueueUp _, ManagerMessage.QueueLost _, ManagerMessage.MachineLost _ ->
          throw FieldCodecs.createLocalMessageError(message);
    }
    return proto.build();
  }

  private static ManagerMessage decodeMessage(
      ManagerProto.ManagerMessage proto, EnvelopeDecoder ads) {
    return switch (proto.getTypeCase()) {
      case SLOTS -> {
        var slots = proto.getSlots();
        yield new ManagerMessage.Slots(
            slots.getMachine(),
            slots.getIsSnapshot(),
            convertAll(slots.getChangedSlotsList(), slot -> decodeSlot(slot, ads)),
            List.copyOf(slots.getRemovedSlotNamesList()),
            List.copyOf(slots.getProcessedClaimIdsList()));
      }
      case DEMAND -> {
        var demand = proto.getDemand();
        yield new ManagerMessage.Demand(
            demand.getQueue(),
            decodeText(demand.getSubmitter()),
            convertAll(demand.getRequestsList(), request -> decodeRequest(request, ads)),
            demand.getPageIndex(),
            demand.getPageCount(),
            demand.getLastMatchSequence());
      }
      case LIMITS_IN_USE -> {
        var limits = proto.getLimitsInUse();
        yield new ManagerMessage.LimitsInUse(
            limits.getQueue(),
            FieldCodecs.decodeLimits(limits.getWeightsList()),
            limits.getLastMatchSequence());
      }
      case DECLINED -> new ManagerMessage.Declined(proto.getDeclined().getClaimId());
      case ADVERTISE -> {
        var advertise = proto.getAdvertise();
        yield new ManagerMessage.Advertise(
            advertise.getSource(), convertAll(advertise.getAdsList(), ads::decodeAd));
      }
      case ATTEMPT_REPORT -> {
        var report = proto.getAttemptReport();
        yield new ManagerMessage.AttemptReport(
            report.getMachine(),
            decodeText(report.getSubmitter()),
            decodeText(report.getJobKey()),
            decodeOutcome(report.getOutcome()),
            report.getDurationSeconds());
      }
      case TYPE_NOT_SET -> throw new UnknownTypeException();
    };
  }

  private static ManagerProto.Slot encodeSlot(ManagerMessage.Slot slot, EnvelopeEncoder ads) {
    var proto = ManagerProto.Slot.newBuilder().setAd(ads.encodeAd(slot.ad()));
    slot.job().ifPresent(job -> proto.setJob(ads.encodeAd(job)));
    return proto.build();
  }

  private static ManagerMessage.Slot decodeSlot(ManagerProto.Slot slot, EnvelopeDecoder ads) {
    return new ManagerMessage.Slot(
        ads.decodeAd(slot.getAd()),
        slot.hasJob() ? Optional.of(ads.decodeAd(slot.getJob())) : Optional.empty());
  }

  private static ManagerProto.ResourceRequest encodeRequest(
      ManagerMessage.Request request, EnvelopeEncoder ads) {
    return ManagerProto.ResourceRequest.newBuilder()
        .setAutoclusterId(request.autoclusterId())
        .setJob(ads.encodeAd(request.job()))
        .setUnmatchedCount(request.count())
        .setPreemptingCount(request.preemptingCount())
        .build();
  }

  private static ManagerMessage.Request decodeRequest(
      ManagerProto.ResourceRequest request, EnvelopeDecoder ads) {
    return new ManagerMessage.Request(
        request.getAutoclusterId(),
        ads.decodeAd(request.getJob()),
        request.getUnmatchedCount(),
        request.getPreemptingCount());
  }

  private static ManagerProto.AttemptOutcome encodeOutcome(ManagerMessage.AttemptOutcome outcome) {
    return switch (outcome) {
      case SUCCEEDED -> ManagerProto.AttemptOutcome.ATTEMPT_OUTCOME_SUCCEEDED;
      case JOB_FAILED -> ManagerProto.AttemptOutcome.ATTEMPT_OUTCOME_JOB_FAILED;
      case START_FAILED -> ManagerProto.AttemptOutcome.ATTEMPT_OUTCOME_START_FAILED;
      case CONTACT_LOST -> ManagerProto.AttemptOutcome.ATTEMPT_OUTCOME_CONTACT_LOST;
    };
  }

  private static ManagerMessage.AttemptOutcome decodeOutcome(ManagerProto.AttemptOutcome outcome) {
    return switch (outcome) {
      case ATTEMPT_OUTCOME_SUCCEEDED -> ManagerMessage.AttemptOutcome.SUCCEEDED;
      case ATTEMPT_OUTCOME_JOB_FAILED -> ManagerMessage.AttemptOutcome.JOB_FAILED;
      case ATTEMPT_OUTCOME_START_FAILED -> ManagerMessage.AttemptOutcome.START_FAILED;
      case ATTEMPT_OUTCOME_CONTACT_LOST -> ManagerMessage.AttemptOutcome.CONTACT_LOST;
      case ATTEMPT_OUTCOME_UNSPECIFIED, UNRECOGNIZED -> throw new UnknownTypeException();
    };
  }
}
