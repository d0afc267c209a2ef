package kuntur.server.commands;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.manager.Accountant;
import kuntur.manager.ManagerRole;
import kuntur.match.analysis.JobMatchAnalyzer;
import kuntur.pool.AccessLevel;
import kuntur.pool.AccountingAdSorter;
import kuntur.pool.MatchAnalysis;
import kuntur.pool.messaging.EventLoop;
import kuntur.server.listener.CommandRegistry;

/**
 * The negotiator's commands: job explanations and user priorities.
 *
 * @param pilotExplainer adds the pilot forecast to a job's explanation
 */
public record ManagerCommands(
    EventLoop loop,
    ManagerRole role,
    BiFunction<ClassAd, MatchAnalysis, MatchAnalysis> pilotExplainer) {
  public void register(CommandRegistry registry) {
    for (int command :
        List.of(CommandCodes.GET_PRIORITIES, CommandCodes.GET_PRIORITIES_ROLLED_UP)) {
      registry.registerCommand(
          ServiceType.NEGOTIATOR,
          command,
          AccessLevel.READ,
          (stream, _) ->
              stream
                  .putAttributes(createPriorityAd(command != CommandCodes.GET_PRIORITIES))
                  .endMessage());
    }
    registry.registerCommand(
        ServiceType.NEGOTIATOR,
        CommandCodes.GET_CLAIMED_SLOTS,
        AccessLevel.READ,
        (stream, _) -> stream.putAttributes(createClaimedSlotsAd(stream.getString())).endMessage());
    registry.registerCommand(
        ServiceType.NEGOTIATOR, CommandCodes.RESCHEDULE, AccessLevel.READ, (_, _) -> {});
    registry.registerCommand(
        ServiceType.NEGOTIATOR,
        CommandCodes.ANALYZE_JOB,
        AccessLevel.READ,
        (stream, _) -> handleExplain(stream));
    Accountant accountant = role.getAccountant();
    Map.of(
            CommandCodes.SET_PRIORITY_FACTOR, Accountant.AccountSetting.FACTOR,
            CommandCodes.SET_PRIORITY, Accountant.AccountSetting.PRIORITY,
            CommandCodes.SET_ACCUMULATED_USAGE, Accountant.AccountSetting.ACCUMULATED_USAGE)
        .forEach((command, setting) ->
            registerAdminCommand(
                registry,
                command,
                (stream, _) -> {
                  setAccountingValue(stream.getString(), setting, stream.getDouble());
                  if (command == CommandCodes.SET_PRIORITY_FACTOR) {
                    stream.putAd(ClassAd.EMPTY.with(ProtocolAttributes.ERROR_CODE, 0)).endMessage();
                  }
                }));
    registerAdminCommand(
        registry,
        CommandCodes.RESET_USAGE,
        (stream, _) ->
            setAccountingValue(stream.getString(), Accountant.AccountSetting.ACCUMULATED_USAGE, 0));
    Map.of(
            CommandCodes.SET_FLOOR,
            Accountant.AccountSetting.FLOOR,
            CommandCodes.SET_CEILING,
            Accountant.AccountSetting.CEILING)
        .forEach((command, setting) ->
            registerAdminCommand(
                registry,
                command,
                (stream, _) ->
                    setAccountingValue(stream.getString(), setting, Math.max(0, stream.getInt()))));
    registerAdminCommand(
        registry,
        CommandCodes.RESET_ALL_USAGE,
        (_, _) ->
            loop.supplyAsync(accountant::getSubmitters)
                .join()
                .forEach(name ->
                    setAccountingValue(name, Accountant.AccountSetting.ACCUMULATED_USAGE, 0)));
    registerAdminCommand(
        registry,
        CommandCodes.DELETE_USER,
        (stream, _) -> {
          String submitter = stream.getString();
          loop.composeAsync(() -> accountant.deleteAccount(submitter)).join();
        });
  }

  private static void registerAdminCommand(
      CommandRegistry registry, int command, CommandRegistry.CommandHandler handler) {
    registry.registerCommand(ServiceType.NEGOTIATOR, command, AccessLevel.ADMINISTER, handler);
  }

  private void setAccountingValue(
      String submitter, Accountant.AccountSetting setting, double value) {
    loop.composeAsync(() -> role.getAccountant().setValue(submitter, setting, value)).join();
  }

  private void handleExplain(CedarStream stream) throws IOException {
    ClassAd job = stream.getAd();
    boolean onlyIfUnmatchable = stream.receiveLong() != 0;
    JobMatchAnalyzer fit = new JobMatchAnalyzer(job, Evaluator.SYSTEM);
    MatchAnalysis explanation =
        onlyIfUnmatchable && role.getCollector().streamSlots().anyMatch(fit::canEverMatch)
            ? MatchAnalysis.MATCH_POSSIBLE
            : pilotExplainer.apply(
                job,
                fit.analyzeSlots(
                    role.getCollector().streamSlots().toList(),
                    loop.supplyAsync(() -> role.findBlockers(job)).join()));
    stream.putAd(explanation.toAd()).endMessage();
  }

  /**
   * Returns one ad in which each group's and submitter's attribute names end in its index, from 1.
   */
  private ClassAd createPriorityAd(boolean shouldRollUp) {
    List<ClassAd> accountingAds = loop.supplyAsync(role::getAccountingAds).join();
    ClassAd.Builder report =
        ClassAd.builder()
            .set(SubmitterAttributes.LAST_UPDATE, loop.getEpochSeconds())
            .set(SubmitterAttributes.NUM_SUBMITTORS, accountingAds.size());
    for (int i = 0; i < accountingAds.size(); i++) {
      int number = i + 1;
      (shouldRollUp
              ? AccountingAdSorter.rollUpUsage(accountingAds.get(i), accountingAds)
              : accountingAds.get(i))
          .forEach((name, value) -> report.set(name + number, value));
    }
    return report.build();
  }

  private ClassAd createClaimedSlotsAd(String submitter) {
    List<ClassAd> slots =
        role.getCollector()
            .streamSlots()
            .filter(
                slot -> slot.getString(MachineAttributes.REMOTE_SUBMITTER, "").equals(submitter))
            .toList();
    ClassAd.Builder report = ClassAd.builder();
    for (int i = 0; i < slots.size(); i++) {
      report.set("Name" + (i + 1), slots.get(i).getString(CommonAttributes.NAME, ""));
      report.set(
          "StartTime" + (i + 1), slots.get(i).getLong(MachineAttributes.ENTERED_CURRENT_STATE, 0));
    }
    return report.build();
  }
}
