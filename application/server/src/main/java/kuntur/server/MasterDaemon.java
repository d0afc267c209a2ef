package kuntur.server;

import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import kuntur.cedar.RoleControlRequest;
import kuntur.cedar.wire.LocalSocket;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.config.DiagnosticException;
import kuntur.config.SecretRedactor;
import kuntur.execute.process.RunnerSettings;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.VacateMode;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.RpcSettings;
import kuntur.server.commands.DaemonCoreCommands;
import kuntur.server.listener.CommandRegistry;
import kuntur.server.listener.TcpCommandServer;
import kuntur.server.listener.UnixSocketCommandServer;
import kuntur.server.store.StoreLease;

/**
 * The main object of a machine's Kuntur process: starts, reconfigures and stops its roles and
 * servers.
 */
public final class MasterDaemon {
  private static final System.Logger LOG = System.getLogger("master");

  private static final long READY_POLL_MILLIS = 2;
  private static final int MAX_READY_POLLS = 2_500;

  private final Supplier<Config> configLoader;
  private final DaemonContext context;
  private final RoleManager roleManager;
  private final ConnectionDispatcher dispatcher;
  private final CommandPort commandPort;
  private final UnixSocketCommandServer unixServer;
  private final TcpCommandServer tcpServer;
  private final WebServerHost webHost;
  private final CompletableFuture<Void> drained = new CompletableFuture<>();
  private final Set<MessageEndpoint.RoleType> disabledRoles =
      EnumSet.noneOf(MessageEndpoint.RoleType.class);
  private boolean isStopping;
  private volatile Config config;

  /**
   * Starts the roles. {@code lease} must already be acquired. {@code configLoader} reads the
   * configuration, now and at each reconfiguration.
   */
  public MasterDaemon(
      Supplier<Config> configLoader, Map<String, String> inheritedEnv, StoreLease lease)
      throws IOException {
    this.configLoader = configLoader;
    config = configLoader.get();
    DaemonConfigValidator.requireSafe(config);
    Map<String, String> env = SecretRedactor.removeSecretVariables(inheritedEnv, config);
    commandPort = new CommandPort(config);
    context = new DaemonContext(env, commandPort.sinfulAddress, lease, new CompletableFuture<>());
    roleManager = new RoleManager(context, readRunnerSettings(config));
    dispatcher = new ConnectionDispatcher(roleManager);
    webHost = new WebServerHost(dispatcher, env);
    roleManager.startRoles(RoleManager.getConfiguredRoles(config), config);
    openRpcNode();
    DaemonConfigValidator.logWarnings(config);
    publishState();
    awaitSlots();
    tcpServer = new TcpCommandServer(commandPort.serverChannel, () -> config, dispatcher);
    commandPort.writeAddressFiles(config);
    webHost.configure(config);
    lease.closeStandbyServer();
    unixServer = new UnixSocketCommandServer(LocalSocket.getPath(config), dispatcher);
    context.serverStarted().complete(null);
    LOG.log(
        System.Logger.Level.INFO, "ready, with " + String.join(" ", config.getList("DAEMON_LIST")));
  }

  private void openRpcNode() throws IOException {
    if (roleManager.getNode().isEmpty() && RpcSettings.hasCredentials(config)) {
      registerCommands(List.of());
      roleManager.attachNode(
          RpcNodeFactory.openNode(
              () -> config,
              roleManager.getManagerHost(),
              dispatcher::handleRelayedRequest,
              context.lease().getEpoch()));
    } else if (roleManager.getNode().isEmpty() && roleManager.getManagerHost().isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "this machine has no manager, so no job is matched. Run kuntur join with the line that kuntur init printed on the manager's machine");
    }
  }

  /** Waits for the local slots, so that the first tool to connect does not see an empty pool. */
  private void awaitSlots() {
    Optional<ManagerRoleHost> manager =
        roleManager
            .getManagerHost()
            .filter(_ ->
                RoleManager.getConfiguredRoles(config).contains(MessageEndpoint.RoleType.MACHINE));
    for (int pollCount = 0;
        pollCount < MAX_READY_POLLS
            && manager.isPresent()
            && manager.get().getAdCollector().streamSlots().findAny().isEmpty();
        pollCount++) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(READY_POLL_MILLIS));
    }
  }

  private RunnerSettings readRunnerSettings(Config source) {
    return RunnerSettings.from(
        source.forSubsystem("STARTER"),
        context.getServiceAddress(ServiceType.STARTD),
        context.env());
  }

  /** Reloads the configuration. If it is invalid, this throws and changes nothing. */
  public synchronized void reconfigure() {
    try {
      Config newConfig = configLoader.get();
      DaemonConfigValidator.requireSafe(newConfig);
      applyConfig(newConfig);
      openRpcNode();
      publishState();
      webHost.configure(config);
      LOG.log(System.Logger.Level.INFO, "reloaded the configuration");
    } catch (DiagnosticException e) {
      LOG.log(System.Logger.Level.ERROR, "keeping the old configuration: " + e.getMessage());
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          e.getMessage() + "\nThe pool keeps its old configuration.",
          e);
    } catch (IOException e) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION, "cannot connect to other machines: " + e.getMessage(), e);
    }
  }

  private void applyConfig(Config newConfig) {
    RunnerSettings runnerSettings = readRunnerSettings(newConfig);
    List<Supplier<CompletableFuture<Void>>> applyTasks =
        roleManager.getHosts().stream().map(host -> host.prepareReconfigure(newConfig)).toList();
    config = newConfig;
    roleManager.getRunner().reconfigure(runnerSettings);
    applyTasks.forEach(applyTask -> applyTask.get().join());
    DaemonConfigValidator.logWarnings(config);
  }

  private void registerCommands(List<RoleHost> stoppingHosts) {
    CommandRegistry registry = new CommandRegistry();
    registry.configure(config);
    roleManager.getHosts().stream()
        .filter(host -> !stoppingHosts.contains(host))
        .forEach(host -> host.registerCommands(registry));
    new MasterCommands(this).register(registry);
    new DaemonCoreCommands(config).register(registry);
    webHost.registerCommands(registry, config);
    roleManager
        .getManagerHost()
        .ifPresent(
            _ -> new MembershipCommands(roleManager::getNode, () -> config).register(registry));
    dispatcher.setRegistry(registry, RoleManager.getRoleNames(config));
  }

  /** Registers the running roles' commands and advertises this process to the pool. */
  private void publishState() {
    registerCommands(List.of());
    List<ClassAd> ads = DaemonAds.createManagerAds(config, context);
    roleManager
        .getManagerHost()
        .ifPresent(manager ->
            manager.getEndpoint().enqueueMessage(new ManagerMessage.Advertise("master", ads)));
    roleManager.getNode().ifPresent(node -> node.advertiseMasterAd(createMasterAd()));
  }

  ClassAd createMasterAd() {
    return DaemonAds.createMasterAd(config, context);
  }

  ClassAd createReadinessAd() {
    return DaemonAds.createReadinessAd(config, roleManager.getHosts(), context);
  }

  RoleManager getRoleManager() {
    return roleManager;
  }

  /**
   * Turns roles off or on, or restarts them. The manager is exempt, because requests to the other
   * roles pass through it.
   */
  synchronized void switchRoles(RoleControlRequest request) {
    Set<MessageEndpoint.RoleType> roleTypes =
        EnumSet.of(MessageEndpoint.RoleType.QUEUE, MessageEndpoint.RoleType.MACHINE);
    roleTypes.removeIf(roleType ->
        !(roleType == MessageEndpoint.RoleType.QUEUE
            ? request.includesQueue()
            : request.includesExecute()));
    if (request.action() == RoleControlRequest.Action.OFF) {
      disabledRoles.addAll(roleTypes);
    } else {
      requireReadableConfiguration();
      disabledRoles.removeAll(roleTypes);
    }
    LOG.log(
        System.Logger.Level.INFO,
        ("requested " + request.action() + " for " + roleTypes).toLowerCase(Locale.ROOT));
    List<RoleHost> stoppingHosts =
        roleManager.getHosts().stream()
            .filter(host -> roleTypes.contains(host.getEndpoint().getLocalPeer().roleType()))
            .toList();
    if (request.action() == RoleControlRequest.Action.ON) {
      restartRoles(List.of());
    } else {
      var _ =
          RoleDrainer.drainRoles(stoppingHosts, request.vacateMode(), config)
              .thenRunAsync(
                  () -> restartRoles(stoppingHosts),
                  task -> Thread.ofPlatform().name("switch").daemon().start(task));
    }
  }

  private void requireReadableConfiguration() {
    try {
      DaemonConfigValidator.requireSafe(configLoader.get());
    } catch (DiagnosticException e) {
      throw new Refusal(ErrorCode.FAILED_PRECONDITION, String.valueOf(e.getMessage()), e);
    }
  }

  /**
   * Stops {@code stoppingHosts}, which are drained, and starts each enabled role that is not
   * running.
   */
  private synchronized void restartRoles(List<RoleHost> stoppingHosts) {
    if (isStopping) {
      return;
    }
    try {
      registerCommands(stoppingHosts);
      roleManager.stopRoles(stoppingHosts);
      reconfigure();
      Set<MessageEndpoint.RoleType> enabledRoles = RoleManager.getConfiguredRoles(config);
      enabledRoles.removeAll(disabledRoles);
      enabledRoles.remove(MessageEndpoint.RoleType.MANAGER);
      roleManager
          .getNode()
          .ifPresent(node -> RpcNodeFactory.requireCertifiedNames(config, node.getIdentity()));
      roleManager.startRoles(enabledRoles, config);
    } catch (IOException | DiagnosticException | Refusal e) {
      LOG.log(System.Logger.Level.ERROR, "the roles stay off until condor_on: " + e.getMessage());
      throw Refusal.from(e, ErrorCode.FAILED_PRECONDITION);
    } finally {
      publishState();
    }
  }

  /**
   * Vacates the jobs and then ends the process. It may be called again with a more urgent {@code
   * vacateMode}.
   */
  public synchronized void stop(VacateMode vacateMode) {
    LOG.log(
        System.Logger.Level.INFO, "stopping (" + vacateMode.name().toLowerCase(Locale.ROOT) + ")");
    isStopping = true;
    var _ =
        RoleDrainer.drainRoles(roleManager.getHosts(), vacateMode, config)
            .whenComplete((_, _) -> drained.complete(null));
  }

  /** Blocks until {@link #stop} has drained the roles, then closes everything. */
  public void awaitStop() throws IOException {
    drained.join();
    context.lease().startShutdownTimeout();
    unixServer.close();
    commandPort.deleteAddressFiles();
    tcpServer.close();
    webHost.close();
    roleManager.close();
    LOG.log(System.Logger.Level.INFO, "stopped");
    context.lease().close();
  }
}
