package kuntur.server;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.manager.AdCollector;
import kuntur.manager.ManagerRole;
import kuntur.manager.ManagerSettings;
import kuntur.manager.SqlManagerStore;
import kuntur.pool.VacateMode;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.membership.ManagerNode;
import kuntur.rpc.membership.RpcNode;
import kuntur.server.commands.CollectorCommands;
import kuntur.server.commands.ManagerCommands;
import kuntur.server.listener.CommandRegistry;

/** Hosts the manager role in this process. */
final class ManagerRoleHost implements RoleHost {
  private final ThreadEventLoop loop = new ThreadEventLoop("manager");
  private final MessageEndpoint<ManagerMessage> endpoint = MessageEndpoint.forManager(loop);
  private final DaemonContext context;
  private final SqlManagerStore records;
  private final ManagerRole role;
  private final PilotAutoscalerHost pilots;

  ManagerRoleHost(Config config, DaemonContext context, Supplier<ClassAd> capabilities)
      throws IOException {
    this.context = context;
    ManagerSettings settings = readSettings(config);
    records = new SqlManagerStore(context.lease().openDatabase(SqlManagerStore.SCHEMA));
    role = new ManagerRole(loop, endpoint, records, settings);
    pilots = new PilotAutoscalerHost(loop, role, context, capabilities);
    endpoint.setMessageHandler(role::handleMessage);
  }

  @Override
  public MessageEndpoint<ManagerMessage> getEndpoint() {
    return endpoint;
  }

  private static ManagerSettings readSettings(Config config) {
    return ManagerSettings.from(config.forSubsystem("NEGOTIATOR"));
  }

  AdCollector getAdCollector() {
    return role.getCollector();
  }

  @Override
  public Supplier<CompletableFuture<Void>> prepareReconfigure(Config config) {
    ManagerSettings settings = readSettings(config);
    Runnable applyPilotConfig = pilots.prepareReconfigure(config);
    return () ->
        CompletableFuture.runAsync(() -> role.reconfigure(settings), loop)
            .thenRun(applyPilotConfig);
  }

  @Override
  public void attachNode(RpcNode node) {
    pilots.attachNode((ManagerNode) node);
  }

  @Override
  public void registerCommands(CommandRegistry registry) {
    new ManagerCommands(loop, role, pilots::amendAnalysis).register(registry);
    new CollectorCommands(loop, role, context.sinfulAddress()).register(registry);
    MonitoringCommands.register(registry, loop, role);
  }

  @Override
  public CompletableFuture<Void> drainJobs(VacateMode vacateMode) {
    pilots.stopProvisioning();
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void close() throws IOException {
    pilots.close();
    loop.composeAsync(role::saveState).exceptionally(_ -> null).join();
    loop.stop();
    records.close();
  }
}
