package kuntur.server;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import kuntur.cedar.RoleControlRequest;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.AccessLevel;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.VacateMode;
import kuntur.rpc.MessageEndpoint;
import kuntur.server.listener.CommandRegistry;

/** The commands for the process as a whole. */
record MasterCommands(MasterDaemon daemon) {
  void register(CommandRegistry registry) {
    for (ServiceType service : ServiceType.values()) {
      registry.registerCommonCommand(
          service, CommandCodes.RECONFIG, AccessLevel.ADMINISTER, (_, _) -> daemon.reconfigure());
    }
    registerOnOffCommands(registry);
    registry.registerCommand(
        ServiceType.MASTER,
        CommandCodes.QUERY_READY,
        AccessLevel.READ,
        (stream, _) -> {
          // The server starts after the roles are ready, so there is nothing to wait for.
          stream.discardRestOfMessage();
          stream.putAd(daemon.createReadinessAd()).endMessage();
        });
    registry.registerAdminAction(
        ServiceType.MASTER, CommandCodes.OFF_PEACEFUL, () -> daemon.stop(VacateMode.PEACEFUL));
    registry.registerAdminAction(
        ServiceType.MASTER, CommandCodes.OFF_GRACEFUL, () -> daemon.stop(VacateMode.GRACEFUL));
    registry.registerAdminAction(
        ServiceType.MASTER, CommandCodes.OFF_FAST, () -> daemon.stop(VacateMode.FAST));
    registry.registerCommand(
        ServiceType.MASTER,
        CommandCodes.SWITCH_ROLES,
        AccessLevel.ADMINISTER,
        (stream, _) -> daemon.switchRoles(RoleControlRequest.of(stream.receiveAd())));
    registry.registerCommand(
        ServiceType.MASTER,
        CommandCodes.QUERY_PROCESS_AD,
        AccessLevel.READ,
        (stream, _) -> stream.putAd(daemon.createMasterAd()).endMessage());
    registry.registerCommand(
        ServiceType.MASTER,
        CommandCodes.RUN_SCRIPT,
        AccessLevel.ADMINISTER,
        (stream, _) ->
            stream
                .putAd(
                    ClassAd.EMPTY.with(
                        ProtocolAttributes.PROBLEMS,
                        runScript(stream.receiveAd().getString(CommonAttributes.NAME, ""))))
                .endMessage());
  }

  private void registerOnOffCommands(CommandRegistry registry) {
    registry.registerAdminAction(
        ServiceType.MASTER, CommandCodes.MASTER_OFF, () -> daemon.stop(VacateMode.GRACEFUL));
    registry.registerAdminAction(
        ServiceType.MASTER, CommandCodes.MASTER_OFF_FAST, () -> daemon.stop(VacateMode.FAST));
    registerOnOffCommand(
        registry,
        CommandCodes.ROLES_OFF,
        CommandCodes.ROLE_OFF,
        RoleControlRequest.Action.OFF,
        VacateMode.GRACEFUL);
    registerOnOffCommand(
        registry,
        CommandCodes.ROLES_OFF_FAST,
        CommandCodes.ROLE_OFF_FAST,
        RoleControlRequest.Action.OFF,
        VacateMode.FAST);
    registerOnOffCommand(
        registry,
        CommandCodes.ROLES_OFF_PEACEFUL,
        CommandCodes.ROLE_OFF_PEACEFUL,
        RoleControlRequest.Action.OFF,
        VacateMode.PEACEFUL);
    registerOnOffCommand(
        registry,
        CommandCodes.ROLES_ON,
        CommandCodes.ROLE_ON,
        RoleControlRequest.Action.ON,
        VacateMode.GRACEFUL);
    Map.of(
            CommandCodes.RESTART,
            VacateMode.GRACEFUL,
            CommandCodes.RESTART_PEACEFUL,
            VacateMode.PEACEFUL)
        .forEach((command, vacateMode) ->
            registry.registerAdminAction(
                ServiceType.MASTER,
                command,
                () ->
                    daemon.switchRoles(
                        new RoleControlRequest(
                            RoleControlRequest.Action.RESTART, vacateMode, true, true))));
  }

  private void registerOnOffCommand(
      CommandRegistry registry,
      int allRolesCommand,
      int oneRoleCommand,
      RoleControlRequest.Action action,
      VacateMode vacateMode) {
    registry.registerAdminAction(
        ServiceType.MASTER,
        allRolesCommand,
        () -> daemon.switchRoles(new RoleControlRequest(action, vacateMode, true, true)));
    registry.registerCommand(
        ServiceType.MASTER,
        oneRoleCommand,
        AccessLevel.ADMINISTER,
        (stream, _) -> {
          MessageEndpoint.RoleType roleType =
              RoleManager.findRoleType(stream.getString())
                  .filter(found -> found != MessageEndpoint.RoleType.MANAGER)
                  .orElseThrow(() ->
                      new Refusal(
                          ErrorCode.INVALID_ARGUMENT,
                          "only SCHEDD and STARTD can be turned off and on"));
          daemon.switchRoles(
              new RoleControlRequest(
                  action,
                  vacateMode,
                  roleType == MessageEndpoint.RoleType.QUEUE,
                  roleType == MessageEndpoint.RoleType.MACHINE));
        });
  }

  private String runScript(String name) {
    Set<String> knownNames = new TreeSet<>();
    for (RoleHost.CronContext cronContext :
        daemon.getRoleManager().getHosts().stream()
            .flatMap(host -> host.getCronContext().stream())
            .toList()) {
      Optional<CompletableFuture<String>> result =
          cronContext.loop().supplyAsync(() -> cronContext.jobs().runJob(name)).join();
      if (result.isPresent()) {
        return result.get().join();
      }
      knownNames.addAll(cronContext.loop().supplyAsync(cronContext.jobs()::getJobNames).join());
    }
    throw new Refusal(
        ErrorCode.NOT_FOUND,
        "there is no script \""
            + name
            + "\"; "
            + (knownNames.isEmpty()
                ? "name one in STARTD_CRON_JOBLIST"
                : "there are " + String.join(", ", knownNames)));
  }
}
