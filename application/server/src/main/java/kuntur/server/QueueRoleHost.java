package kuntur.server;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import kuntur.cedar.QueueClient;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.execute.LocalUniverseExecutor;
import kuntur.execute.cron.CronJobManager;
import kuntur.execute.cron.CronJobSettings;
import kuntur.execute.process.ProcessRunner;
import kuntur.jdbc.Database;
import kuntur.jdbc.LeaderElection;
import kuntur.os.UnixAccount;
import kuntur.pool.JobId;
import kuntur.pool.VacateMode;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.filetransfer.WriteFence;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.queue.JobService;
import kuntur.queue.QueueRole;
import kuntur.queue.files.Spool;
import kuntur.queue.outbox.LocalUserFiles;
import kuntur.queue.settings.QueueSettings;
import kuntur.queue.store.HistoryFileStore;
import kuntur.queue.store.QueueStore;
import kuntur.queue.store.SqlQueueStore;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.filetransfer.JobFileServiceServer;
import kuntur.rpc.membership.RpcNode;
import kuntur.server.commands.FileCommands;
import kuntur.server.commands.QueueCommands;
import kuntur.server.commands.WorkflowCommands;
import kuntur.server.listener.CommandRegistry;

/**
 * Hosts the queue role in this process, with the local machine that runs its local and scheduler
 * universe jobs.
 */
final class QueueRoleHost implements RoleHost {
  private final ThreadEventLoop loop = new ThreadEventLoop("queue");
  private final LocalUserFiles files;
  private final ExecutorService storeExecutor =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("store").daemon().factory());
  private final DaemonContext context;
  private final String name;
  private final QueueStore store;
  private final MessageEndpoint<QueueMessage> endpoint;
  private final MessageEndpoint<ExecuteMessage> localEndpoint;
  private final QueueRole role;
  private final LocalUniverseExecutor localMachine;
  private final CronJobManager cron;

  QueueRoleHost(Config config, DaemonContext context, ProcessRunner runner) throws IOException {
    this.context = context;
    QueueSettings settings =
        QueueSettings.from(
            config.forSubsystem("SCHEDD"), context.getServiceAddress(ServiceType.SCHEDD));
    name = settings.name();
    endpoint = MessageEndpoint.forQueue(name, loop);
    localEndpoint = MessageEndpoint.forMachine(MessageBus.getLocalMachineName(name), loop);
    Database database = context.lease().openDatabase(SqlQueueStore.TABLES);
    files =
        new LocalUserFiles(
            settings.spool(),
            database instanceof LeaderElection ? database::awaitLeadership : WriteFence.NONE);
    store = openStore(database, config.forSubsystem("SCHEDD"));
    role =
        new QueueRole(
            new QueueRole.QueueDependencies(loop, endpoint, store, storeExecutor, files), settings);
    QueueStore.Contents contents = store.open();
    CompletableFuture.runAsync(() -> role.start(contents), loop).join();
    Set<JobId> spooledJobIds =
        contents.jobs().stream().filter(Spool::isUsedBy).map(JobId::of).collect(Collectors.toSet());
    context.lease().setRecoveryListener(() -> loop.execute(role::handleStoreRecovered));
    files.awaitLeadership();
    new Spool(settings.spool()).deleteOrphanedDirectories(spooledJobIds::contains);
    System.getLogger("queue")
        .log(System.Logger.Level.INFO, name + " has " + contents.jobs().size() + " jobs");
    localMachine = new LocalUniverseExecutor(loop, localEndpoint, runner, name);
    cron = new CronJobManager(loop, runner.getPoolTag(), new ScheddCronAdPublisher());
    endpoint.setMessageHandler(role::handleMessage);
    localEndpoint.setMessageHandler(localMachine::handleMessage);
  }

  private static QueueStore openStore(Database database, Config config) throws IOException {
    long maxRecords = config.integer("MAX_HISTORY_RECORDS");
    if (maxRecords < QueueClient.MIN_HISTORY_RECORDS) {
      throw config
          .createDiagnostic(
              "MAX_HISTORY_RECORDS",
              "a workflow that recovers needs more history than this",
              "keep at least " + QueueClient.MIN_HISTORY_RECORDS + " records")
          .toException();
    }
    long maxBytes = Math.max(1, config.integer("MAX_HISTORY_LOG"));
    int maxRotations = Math.clamp(config.integer("MAX_HISTORY_ROTATIONS"), 0, 10_000);
    QueueStore decoratedStore = new SqlQueueStore(database, maxRecords);
    for (String knob : List.of("HISTORY", "JOB_EPOCH_HISTORY")) {
      if (config.getString(knob).isPresent()) {
        decoratedStore =
            new HistoryFileStore(
                decoratedStore,
                new HistoryFileStore.Settings(
                    config.getPath(knob),
                    maxBytes,
                    maxRotations,
                    UnixAccount.canImpersonate(),
                    !knob.equals("HISTORY")));
      }
    }
    return decoratedStore;
  }

  @Override
  public MessageEndpoint<?> getEndpoint() {
    return endpoint;
  }

  @Override
  public void start() {
    // A local job, such as DAGMan, may connect to the pool as soon as it starts.
    var _ =
        context
            .serverStarted()
            .thenRun(() -> MessageEndpoint.connectLocal(endpoint, localEndpoint));
  }

  @Override
  public void attachNode(RpcNode node) throws IOException {
    node.addQueue(
        endpoint, new JobFileServiceServer(role.getJobFileService(), role::isAttemptOnMachine));
  }

  @Override
  public void detachNode(RpcNode node) {
    node.removeQueue();
  }

  JobFileService getJobFileService() {
    return role.getJobFileService();
  }

  JobService getJobService() {
    return role.getJobService();
  }

  @Override
  public Supplier<CompletableFuture<Void>> prepareReconfigure(Config config) {
    Config scheddConfig = config.forSubsystem("SCHEDD");
    QueueSettings settings =
        QueueSettings.from(scheddConfig, context.getServiceAddress(ServiceType.SCHEDD));
    if (!settings.name().equals(name)) {
      throw scheddConfig
          .createDiagnostic(
              "SCHEDD_NAME", "a running queue cannot change its name", "restart the pool")
          .toException();
    }
    List<CronJobSettings> cronSpecs =
        CronJobSettings.readAll(scheddConfig, "SCHEDD_CRON", context.env());
    return () ->
        CompletableFuture.runAsync(
            () -> {
              role.reconfigure(settings);
              cron.configure(cronSpecs);
            },
            loop);
  }

  @Override
  public void registerCommands(CommandRegistry registry) {
    new QueueCommands(role.getJobService()).register(registry);
    MonitoringCommands.register(registry, role.getJobService());
    new FileCommands(
            role.getJobService(), role.getSpoolTransferService(), role.getPeekCoordinator())
        .register(registry);
    new WorkflowCommands(role.getJobService(), files).register(registry);
  }

  @Override
  public Optional<CronContext> getCronContext() {
    return Optional.of(new CronContext(loop, cron));
  }

  @Override
  public CompletableFuture<Void> drainJobs(VacateMode vacateMode) {
    return loop.composeAsync(() -> {
      role.stopStartingJobs();
      cron.configure(List.of());
      return localMachine.shutDown(vacateMode);
    });
  }

  @Override
  public void close() throws IOException {
    // The second commit records the deliveries that the first one caused.
    for (int commitCount = 0; commitCount < 2; commitCount++) {
      loop.composeAsync(role::flush).exceptionally(_ -> null).join();
    }
    loop.stop();
    storeExecutor.close();
    store.close();
  }

  private final class ScheddCronAdPublisher implements CronJobManager.CronAdPublisher {
    @Override
    public void publishAd(CronJobSettings cronSpec, String adName, ClassAd ad) {
      role.putCronAd(cronSpec.name() + "/" + adName, ad);
    }

    @Override
    public void withdrawAds(CronJobSettings cronSpec) {
      role.removeCronAds(source -> source.startsWith(cronSpec.name() + "/"));
    }
  }
}
