package kuntur.server;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.execute.ExecuteRole;
import kuntur.execute.cron.CronJobManager;
import kuntur.execute.cron.CronJobSettings;
import kuntur.execute.process.MachineSensors;
import kuntur.execute.process.ProcessRunner;
import kuntur.execute.resources.CustomResourceDiscovery;
import kuntur.execute.resources.CustomResourceInventory;
import kuntur.execute.resources.InventoryProgramRunner;
import kuntur.execute.resources.MachineSettings;
import kuntur.execute.resources.SlotLayout;
import kuntur.execute.slot.CronAd;
import kuntur.pool.RoleNames;
import kuntur.pool.VacateMode;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.membership.RpcNode;
import kuntur.server.commands.MachineCommands;
import kuntur.server.listener.CommandRegistry;

/** Hosts the execute role in this process. */
final class ExecuteRoleHost implements RoleHost {
  private final ThreadEventLoop loop = new ThreadEventLoop("execute");
  private final DaemonContext context;
  private final ProcessRunner runner;
  private final long freeDiskKb;
  private final List<CustomResourceInventory> inventories;
  private final MachineSettings initialSettings;
  private final MessageEndpoint<ExecuteMessage> endpoint;
  private final ExecuteRole role;
  private final CronJobManager cron;

  ExecuteRoleHost(Config config, DaemonContext context, ProcessRunner runner) throws IOException {
    this.context = context;
    this.runner = runner;
    Config startdConfig = config.forSubsystem("STARTD");
    freeDiskKb = Files.getFileStore(startdConfig.getPath("EXECUTE")).getUsableSpace() / 1024;
    inventories =
        CustomResourceDiscovery.discoverResources(
            startdConfig, new InventoryProgramRunner(runner.getPoolTag(), context.env()));
    initialSettings =
        MachineSettings.from(
            startdConfig,
            SlotLayout.from(startdConfig, freeDiskKb, inventories),
            context.getServiceAddress(ServiceType.STARTD),
            runner.getStaticCapabilities());
    MachineSensors sensors = new MachineSensors(startdConfig.getList("CONSOLE_DEVICES"));
    endpoint = MessageEndpoint.forMachine(initialSettings.name(), loop);
    role =
        loop.supplyAsync(() -> new ExecuteRole(loop, endpoint, runner, sensors, initialSettings))
            .join();
    cron = new CronJobManager(loop, runner.getPoolTag(), new StartdCronAdPublisher());
    endpoint.setMessageHandler(role::handleMessage);
  }

  @Override
  public MessageEndpoint<?> getEndpoint() {
    return endpoint;
  }

  Optional<Instant> getIdleSince() {
    return loop.supplyAsync(role::getIdleSince).join();
  }

  @Override
  public void attachNode(RpcNode node) {
    node.addMachine(endpoint);
  }

  @Override
  public void detachNode(RpcNode node) {
    node.removeMachine();
  }

  @Override
  public Supplier<CompletableFuture<Void>> prepareReconfigure(Config config) {
    Config startdConfig = config.forSubsystem("STARTD");
    if (!SlotLayout.from(startdConfig, freeDiskKb, inventories).equals(initialSettings.layout())
        || !RoleNames.getMachineName(startdConfig).equals(initialSettings.name())) {
      System.getLogger("execute")
          .log(
              System.Logger.Level.WARNING,
              "the slots' names, number and sizes change only at a restart");
    }
    MachineSettings settings =
        MachineSettings.from(
            startdConfig,
            initialSettings.layout(),
            context.getServiceAddress(ServiceType.STARTD),
            runner.getStaticCapabilities());
    List<CronJobSettings> cronSpecs =
        CronJobSettings.readAll(startdConfig, "STARTD_CRON", context.env());
    return () ->
        CompletableFuture.runAsync(
            () -> {
              role.reconfigure(settings);
              cron.configure(cronSpecs);
              runner.probeCapabilities(capabilities ->
                  loop.execute(() ->
                      role.getSlotManager()
                          .putCronAd("equipment", CronAd.of(capabilities, List.of()))));
            },
            loop);
  }

  @Override
  public void registerCommands(CommandRegistry registry) {
    new MachineCommands(loop, role.getSlotManager()).register(registry);
  }

  @Override
  public Optional<CronContext> getCronContext() {
    return Optional.of(new CronContext(loop, cron));
  }

  @Override
  public CompletableFuture<Void> drainJobs(VacateMode vacateMode) {
    return loop.composeAsync(() -> role.shutDown(vacateMode))
        .thenRunAsync(() -> cron.configure(List.of()), loop);
  }

  @Override
  public void close() {
    loop.execute(role::close);
    loop.stop();
  }

  private final class StartdCronAdPublisher implements CronJobManager.CronAdPublisher {
    @Override
    public void publishAd(CronJobSettings cronSpec, String name, ClassAd ad) {
      role.getSlotManager()
          .putCronAd(cronSpec.name() + "/" + name, CronAd.of(ad, cronSpec.slotIds()));
    }

    @Override
    public void withdrawAds(CronJobSettings cronSpec) {
      role.getSlotManager().removeCronAds(source -> source.startsWith(cronSpec.name() + "/"));
    }
  }
}
