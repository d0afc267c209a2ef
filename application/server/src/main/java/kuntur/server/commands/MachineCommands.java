package kuntur.server.commands;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import kuntur.cedar.MachineClient;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.execute.slot.SlotManager;
import kuntur.pool.AccessLevel;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.VacateMode;
import kuntur.pool.messaging.EventLoop;
import kuntur.server.listener.CommandRegistry;

/** The execute role's commands. */
public record MachineCommands(EventLoop loop, SlotManager slots) {
  public void register(CommandRegistry registry) {
    new AdQueryHandler(
            type ->
                type.equalsIgnoreCase("Machine")
                    ? loop.supplyAsync(slots::getPublishedAds).join().stream()
                    : Stream.empty(),
            ad -> ad)
        .register(registry, ServiceType.STARTD, List.of(CommandCodes.QUERY_STARTD_ADS));
    registerAdminCommand(
        registry, CommandCodes.VACATE_ALL_CLAIMS, (_, _) -> vacateSlot("", VacateMode.GRACEFUL));
    registerAdminCommand(
        registry, CommandCodes.VACATE_ALL_FAST, (_, _) -> vacateSlot("", VacateMode.FAST));
    registerAdminCommand(
        registry,
        CommandCodes.VACATE_CLAIM,
        (stream, _) -> vacateSlot(stream.getString(), VacateMode.GRACEFUL));
    registerAdminCommand(
        registry,
        CommandCodes.VACATE_CLAIM_FAST,
        (stream, _) -> vacateSlot(stream.getString(), VacateMode.FAST));
    registerAdminCommand(
        registry,
        CommandCodes.MACHINE_AD_COMMAND,
        (stream, _) -> stream.putAd(updateMachineAd(stream.receiveAd())).endMessage());
    registerAdminCommand(
        registry,
        CommandCodes.DRAIN_JOBS,
        (stream, _) -> stream.putAd(startDrain(stream.receiveAd())).endMessage());
    registerAdminCommand(
        registry,
        CommandCodes.CANCEL_DRAIN_JOBS,
        (stream, _) -> {
          String id = stream.receiveAd().getString(ProtocolAttributes.REQUEST_ID, "");
          runOnLoop(() -> slots.cancelDrain(id));
          stream.putAd(ClassAd.EMPTY.with(ProtocolAttributes.RESULT, true)).endMessage();
        });
  }

  private static void registerAdminCommand(
      CommandRegistry registry, int command, CommandRegistry.CommandHandler handler) {
    registry.registerCommand(ServiceType.STARTD, command, AccessLevel.ADMINISTER, handler);
  }

  private void vacateSlot(String slot, VacateMode vacateMode) {
    runOnLoop(() -> slots.vacate(slot, vacateMode));
  }

  private ClassAd updateMachineAd(ClassAd request) {
    if (!request.getString(ProtocolAttributes.COMMAND, "").equals("CA_UPDATE_MACHINE_AD")) {
      throw new Refusal(ErrorCode.UNSUPPORTED, "the execute role does not support that request");
    }
    runOnLoop(() ->
        slots.setAttributes(
            request.toBuilder()
                .remove(ProtocolAttributes.COMMAND)
                .remove(CommonAttributes.MY_TYPE)
                .remove(CommonAttributes.TARGET_TYPE)
                .build()));
    return ClassAd.EMPTY.with(ProtocolAttributes.RESULT, "Success");
  }

  private ClassAd startDrain(ClassAd request) {
    long speed = request.getLong(ProtocolAttributes.HOW_FAST, 0);
    VacateMode vacateMode =
        Stream.of(VacateMode.FAST, VacateMode.QUICK)
            .filter(mode -> speed >= MachineClient.DRAIN_SPEEDS.getOrDefault(mode, 0L))
            .findFirst()
            .orElse(VacateMode.GRACEFUL);
    long onCompletion = request.getLong(ProtocolAttributes.RESUME_ON_COMPLETION, 0);
    if (onCompletion > 1
        || request.has(ProtocolAttributes.START_EXPR)
        || request.has(ProtocolAttributes.CHECK_EXPR)) {
      throw new Refusal(
          ErrorCode.UNSUPPORTED,
          "on completion a drain can only stay drained or resume, and it accepts no expressions");
    }
    String reason = request.getString(MachineAttributes.DRAIN_REASON, "by command");
    return ClassAd.builder()
        .set(ProtocolAttributes.RESULT, true)
        .set(
            ProtocolAttributes.REQUEST_ID,
            loop.supplyAsync(() -> slots.drain(vacateMode, reason, onCompletion == 1)).join())
        .build();
  }

  private void runOnLoop(Runnable task) {
    CompletableFuture.runAsync(task, loop).join();
  }
}
