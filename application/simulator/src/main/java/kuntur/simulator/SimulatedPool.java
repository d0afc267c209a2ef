package kuntur.simulator;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.Config;
import kuntur.execute.ExecuteRole;
import kuntur.execute.attempt.JobRunner;
import kuntur.execute.resources.CustomResourceDiscovery;
import kuntur.execute.resources.MachineSettings;
import kuntur.execute.resources.SlotLayout;
import kuntur.manager.ManagerRole;
import kuntur.manager.ManagerSettings;
import kuntur.manager.ManagerStore;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.messaging.MessageBus;
import kuntur.queue.JobService;
import kuntur.queue.QueueRole;
import kuntur.queue.outbox.UserFiles;
import kuntur.queue.settings.QueueSettings;
import kuntur.submit.Submission;
import org.jspecify.annotations.Nullable;

/**
 * A simulated manager, queue and any number of machines, each a process that can be killed or
 * partitioned.
 */
public final class SimulatedPool {
  public static final String MANAGER = SimulatedNetwork.MANAGER;
  public static final String QUEUE = "queue@sim";

  private static final String BASE_CONFIG =
      "FULL_HOSTNAME = sim\nSCHEDD_NAME = " + QUEUE + "\nNUM_CPUS = 1\nMEMORY = 4096\n";
  private static final String ADDRESS = "<sim>";
  private static final long DISK_KB = 1L << 30;
  private static final int MAX_DISK_LATENCY_MILLIS = 5;
  private static final Duration RESTART_DELAY = Duration.ofSeconds(1);

  /** Creates a simulated process's file access and job runner. */
  interface Environment {
    UserFiles createFiles(Executor threads);

    JobRunner createRunner(
        String machine,
        SimulationScheduler.SimulatedProcess process,
        Function<String, Optional<JobFileService>> queues);
  }

  private final SimulationScheduler scheduler;
  private final SimulatedNetwork network;
  private final String configuration;
  private final Config config;
  private final InMemoryQueueStore store;
  private final InMemoryUserFiles files;
  private final Map<String, Map<String, ClassAd>> managerRecords = new HashMap<>();
  private final Map<String, SimulationScheduler.SimulatedProcess> processes = new HashMap<>();
  private final Map<String, MachineSettings> machineSettings = new LinkedHashMap<>();
  private final Map<String, ExecuteRole> machines = new LinkedHashMap<>();
  private final Map<String, SimulatedJobRunner> runners = new LinkedHashMap<>();
  private @Nullable ManagerRole manager;
  private @Nullable QueueRole queue;
  private double crashProbability;
  private Environment environment = new InMemory();

  /** Starts the manager and the queue. Each message is delayed by up to {@code maxDelayMillis}. */
  public SimulatedPool(SimulationScheduler scheduler, String configuration, int maxDelayMillis) {
    this(
        scheduler,
        Config.of(BASE_CONFIG + configuration),
        BASE_CONFIG + configuration,
        maxDelayMillis);
  }

  /**
   * Starts the manager and the queue with {@code config}, whose SCHEDD_NAME must be {@link #QUEUE}.
   */
  public SimulatedPool(SimulationScheduler scheduler, Config config, int maxDelayMillis) {
    this(scheduler, config, BASE_CONFIG, maxDelayMillis);
  }

  private SimulatedPool(
      SimulationScheduler scheduler, Config config, String configuration, int maxDelayMillis) {
    this.scheduler = scheduler;
    network = new SimulatedNetwork(scheduler, maxDelayMillis);
    this.configuration = configuration;
    this.config = config;
    store = new InMemoryQueueStore(this::shouldCrash);
    files = new InMemoryUserFiles(scheduler, this::shouldCrash);
    startProcess(MANAGER);
    startProcess(QUEUE);
  }

  /** Adds {@code count} identically configured machines, and returns their names. */
  public List<String> addMachines(String namePrefix, int count, String configuration) {
    Config machineConfig = Config.of(BASE_CONFIG + configuration).forSubsystem("STARTD");
    MachineSettings commonSettings =
        createMachineSettings(
            machineConfig,
            SlotLayout.from(
                machineConfig,
                DISK_KB,
                CustomResourceDiscovery.readDeclaredResources(machineConfig)));
    List<String> names = IntStream.range(0, count).mapToObj(number -> namePrefix + number).toList();
    names.forEach(name -> addMachine(commonSettings.withName(name)));
    return names;
  }

  public void addMachine(MachineSettings settings) {
    machineSettings.put(settings.name(), settings);
    startProcess(settings.name());
  }

  public static MachineSettings createMachineSettings(Config config, SlotLayout layout) {
    ClassAd capabilities =
        ClassAd.builder()
            .set(MachineAttributes.HAS_FILE_TRANSFER, true)
            .set(MachineAttributes.HAS_JOB_DEFERRAL, true)
            .build();
    return MachineSettings.from(config, layout, ADDRESS, capabilities);
  }

  /**
   * Submits {@code description} and yields its first cluster id. The future fails, or never
   * completes, if the queue is down or crashes first.
   */
  public CompletableFuture<Integer> submitJobs(String owner, String description) {
    if (queue == null) {
      return CompletableFuture.failedFuture(
          new Refusal(ErrorCode.UNAVAILABLE, "the queue is down"));
    }
    String text =
        "executable = /bin/true\ntransfer_executable = false\nshould_transfer_files = YES\n"
            + description;
    JobService service = queue.getJobService();
    ClusterBuildingJobSink clusters = new ClusterBuildingJobSink(service::allocateClusterId);
    Submission.ofText(
            text, Config.of(configuration + "\nUSERNAME = " + owner), Map.of(), Path.of("/"))
        .setSubmitTime(scheduler.instant())
        .allowMissingFiles()
        .sendTo(clusters);
    return service
        .submitClusters(new CallerIdentity(owner, false), clusters.getClusters())
        .thenApply(_ -> clusters.getClusters().getFirst().id());
  }

  public boolean isUp(String name) {
    return processes.containsKey(name);
  }

  /** Kills a process as {@code kill -9} does. A machine's jobs are killed with it. */
  public void killProcess(String name) {
    SimulationScheduler.SimulatedProcess process = processes.remove(name);
    if (process != null) {
      process.terminate();
      network.removeNode(name);
      machines.remove(name);
      runners.remove(name);
      manager = name.equals(MANAGER) ? null : manager;
      queue = name.equals(QUEUE) ? null : queue;
    }
  }

  /** Starts a process unless it is up. */
  public void startProcess(String name) {
    if (isUp(name)) {
      return;
    }
    SimulationScheduler.SimulatedProcess process =
        scheduler
        .new SimulatedProcess(() -> {
          killProcess(name);
          scheduler.schedule(RESTART_DELAY.toMillis(), () -> startProcess(name));
        });
    processes.put(name, process);
    MessageBus messageBus = network.createMessageBus(name);
    if (name.equals(MANAGER)) {
      manager =
          new ManagerRole(
              process,
              messageBus,
              new InMemoryManagerStore(managerRecords),
              ManagerSettings.from(config.forSubsystem("NEGOTIATOR")));
      network.addNode(new SimulatedNetwork.ManagerNode(process, manager::handleMessage));
    } else if (name.equals(QUEUE)) {
      UserFiles userFiles =
          environment.createFiles(process.createExecutor(MAX_DISK_LATENCY_MILLIS));
      queue =
          new QueueRole(
              new QueueRole.QueueDependencies(
                  process,
                  messageBus,
                  store,
                  process.createExecutor(MAX_DISK_LATENCY_MILLIS),
                  userFiles),
              QueueSettings.from(config.forSubsystem("SCHEDD"), ADDRESS));
      queue.start(store.open());
      network.addNode(new SimulatedNetwork.QueueNode(name, process, queue::handleMessage));
    } else {
      JobRunner runner =
          environment.createRunner(
              name,
              process,
              peer ->
                  Optional.ofNullable(network.areConnected(name, peer) ? queue : null)
                      .map(QueueRole::getJobFileService));
      ExecuteRole machine =
          new ExecuteRole(
              process,
              messageBus,
              runner,
              _ -> ClassAd.EMPTY,
              requireNonNull(machineSettings.get(name)));

      machines.put(name, machine);
      network.addNode(new SimulatedNetwork.MachineNode(name, process, machine::handleMessage));
    }
  }

  /** Partitions a process from the network, or reconnects it. */
  public void setPartitioned(String name, boolean isPartitioned) {
    network.setPartitioned(name, isPartitioned);
  }

  /** Sets the probability that the queue crashes in any one write. It restarts a second later. */
  public void setCrashProbability(double probability) {
    crashProbability = probability;
  }

  /** Applies to the processes that start afterwards. */
  void setEnvironment(Environment newEnvironment) {
    environment = newEnvironment;
  }

  private boolean shouldCrash() {
    return crashProbability > 0 && scheduler.getRandom().nextDouble() < crashProbability;
  }

  public ManagerRole getManager() {
    return requireNonNull(manager, "the manager is down");
  }

  public JobService getJobService() {
    return requireNonNull(queue, "the queue is down").getJobService();
  }

  public ExecuteRole getMachine(String name) {
    return requireNonNull(machines.get(name), "the machine is down");
  }

  /** Returns the job runners of the machines that are up, by machine name. */
  public Map<String, SimulatedJobRunner> getRunners() {
    return Collections.unmodifiableMap(runners);
  }

  public InMemoryQueueStore getStore() {
    return store;
  }

  public InMemoryUserFiles getFiles() {
    return files;
  }

  private final class InMemory implements Environment {
    @Override
    public UserFiles createFiles(Executor threads) {
      files.executor = threads;
      return files;
    }

    @Override
    public JobRunner createRunner(
        String machine,
        SimulationScheduler.SimulatedProcess process,
        Function<String, Optional<JobFileService>> queues) {
      SimulatedJobRunner runner = new SimulatedJobRunner(process, queues);
      runners.put(machine, runner);
      return runner;
    }
  }

  private record InMemoryManagerStore(Map<String, Map<String, ClassAd>> byType)
      implements ManagerStore {
    @Override
    public Map<String, ClassAd> getInitialRecords(String type) {
      return byType.computeIfAbsent(type, _ -> new TreeMap<>());
    }

    @Override
    public CompletableFuture<Void> saveRecords(String type, Map<String, ClassAd> changed) {
      changed.forEach(
          (name, ad) -> getInitialRecords(type).compute(name, (_, _) -> ad.isEmpty() ? null : ad));
      return CompletableFuture.completedFuture(null);
    }
  }
}
