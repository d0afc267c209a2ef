package kuntur.execute.process;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.execute.attempt.JobRunner;
import kuntur.execute.chirp.ChirpServer;
import kuntur.os.ControlGroup;
import kuntur.os.Directory;
import kuntur.os.DirectoryTrees;
import kuntur.os.PerUserExecutor;
import kuntur.os.ProcessManager;
import kuntur.os.UnixAccount;
import kuntur.os.UserOwnedDirectories;
import kuntur.pool.filetransfer.JobFileService;

/** Runs jobs as processes of this machine. */
public final class ProcessRunner implements JobRunner, Closeable {
  static final System.Logger LOG = System.getLogger("execute");

  private static final String SANDBOX_PREFIX = "dir_";
  private static final int THREADS_PER_USER = 16;

  final ProcessManager processManager = ProcessManager.getInstance();
  final PerUserExecutor userThreads = new PerUserExecutor("job", THREADS_PER_USER);

  /**
   * For long transfers, which would otherwise fill a user's threads. The slots bound their number.
   */
  final Executor transferThreads =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("transfer-", 1).daemon().factory());

  final Optional<ControlGroup> controlGroup = ResourceLimitEnforcer.findDelegated();
  final boolean supportsPrivateMounts = MountSettings.probeSupport();
  final JobAccountAllocator accountAllocator = new JobAccountAllocator();
  final ChirpServer chirpServer = new ChirpServer();
  final ScheduledThreadPoolExecutor scheduler =
      new ScheduledThreadPoolExecutor(
          1, Thread.ofPlatform().name("usage-sampler").daemon().factory());
  final String poolTag;

  private final Function<String, JobFileService> fileServiceLookup;

  /** Starts at the epoch time in ms, so a restarted pool does not reuse an earlier job's path. */
  private final AtomicLong lastSandboxNumber = new AtomicLong(System.currentTimeMillis());

  private final Path executeDirectory;
  private volatile RunnerSettings settings;
  private volatile ExecuteCapabilities capabilities = ExecuteCapabilities.NONE;
  private final ExecutorService probeExecutor =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().name("capability-probe").daemon().factory());
  private boolean hasProbed;

  /**
   * Cleans up the processes and sandboxes of an earlier run. {@code fileServiceLookup} maps a
   * queue's name to its file service.
   */
  public ProcessRunner(RunnerSettings settings, Function<String, JobFileService> fileServiceLookup)
      throws IOException {
    this.settings = settings;
    this.fileServiceLookup = fileServiceLookup;
    scheduler.setRemoveOnCancelPolicy(true);
    // Started now, or a job's thread would start it and it would inherit that job's credentials.
    scheduler.prestartAllCoreThreads();
    UserOwnedDirectories.createTraversable(settings.executeDirectory());
    executeDirectory = settings.executeDirectory().toRealPath();
    poolTag = settings.getPoolTag();
    cleanUpProcessesAndSandboxes();
  }

  /** Returns the capabilities that slots advertise before any probe. */
  public ClassAd getStaticCapabilities() {
    ClassAd.Builder ad = ClassAd.builder();
    for (String capability :
        List.of(
            MachineAttributes.HAS_FILE_TRANSFER,
            "HasIOProxy",
            "HasJobTransferPlugins",
            MachineAttributes.HAS_JOB_DEFERRAL,
            "HasReconnect",
            "HasSelfCheckpointTransfers")) {
      ad.set(capability, true);
    }
    return ad.setAll(ExecuteCapabilities.NONE.toAd())
        .set(MachineAttributes.HAS_JAVA, Files.isExecutable(settings.java()))
        .build();
  }

  /**
   * Probes the site's plugins and container runtimes in the background, and passes the resulting
   * slot attributes to {@code listener}.
   */
  public void probeCapabilities(Consumer<ClassAd> listener) {
    RunnerSettings currentSettings = settings;
    if (currentSettings.plugins().isEmpty()
        && !currentSettings.containerRuntimes().hasAnyRuntime()
        && capabilities.equals(ExecuteCapabilities.NONE)) {
      return;
    }
    probeExecutor.execute(() -> {
      try {
        capabilities =
            ExecuteCapabilities.probe(
                currentSettings, executeDirectory.resolve("trial"), !hasProbed);
        hasProbed = true;
        listener.accept(capabilities.toAd());
      } catch (IOException e) {
        LOG.log(
            System.Logger.Level.WARNING,
            "cannot probe plugins and container engines: " + e.getMessage());
      }
    });
  }

  ExecuteCapabilities getProbedCapabilities() {
    return capabilities;
  }

  /** Returns the tag that identifies this pool's processes. */
  public String getPoolTag() {
    return poolTag;
  }

  public void reconfigure(RunnerSettings newSettings) {
    settings = newSettings;
  }

  @Override
  public JobHandle startJob(Assignment assignment, JobListener listener) {
    Path directory = executeDirectory.resolve(SANDBOX_PREFIX + lastSandboxNumber.incrementAndGet());
    JobStarter starter =
        new JobStarter(
            this,
            settings,
            fileServiceLookup.apply(assignment.queue()),
            assignment,
            new Sandbox(directory),
            listener);
    starter.start();
    return starter;
  }

  @Override
  public List<FinishedJob> findFinishedJobs() {
    try {
      List<FinishedJob> jobs = new ArrayList<>();
      for (Sandbox sandbox : listSandboxes()) {
        Optional<SandboxManifest> manifest = SandboxManifest.read(sandbox);
        if (manifest.isPresent()) {
          jobs.add(recoverJob(sandbox, manifest.get()));
        }
      }
      return jobs;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private FinishedJob recoverJob(Sandbox sandbox, SandboxManifest manifest) throws IOException {
    Assignment assignment = manifest.assignment();
    UnixAccount account =
        accountAllocator.recoverAccount(
            assignment.job().getString(JobAttributes.OWNER, ""),
            Directory.CURRENT.readStatus(FileNames.toString(sandbox.path())));
    JobFileService fileService = fileServiceLookup.apply(assignment.queue());
    return new FinishedJob(
        assignment,
        sandbox.createExecuteEventDetails(assignment.slot(), settings.address()),
        manifest.result(),
        listener ->
            new RecoveredJob(this, settings, fileService, sandbox, manifest, account, listener));
  }

  @Override
  public void close() throws IOException {
    chirpServer.close();
    scheduler.shutdownNow();
    probeExecutor.shutdownNow();
    cleanUpProcessesAndSandboxes();
  }

  private void cleanUpProcessesAndSandboxes() throws IOException {
    int killedCount = ProcessManager.killTaggedProcesses(poolTag);
    if (killedCount > 0) {
      LOG.log(System.Logger.Level.INFO, "killed " + killedCount + " processes that jobs had left");
    }
    for (Sandbox sandbox : listSandboxes()) {
      if (SandboxManifest.read(sandbox).isPresent()) {
        sandbox.retain();
      } else {
        sandbox.delete();
      }
    }
  }

  private List<Sandbox> listSandboxes() throws IOException {
    // Release 0.1.0 renamed sandboxes to NAME.vacant.
    return DirectoryTrees.listEntries(executeDirectory).stream()
        .filter(
            entry -> entry.getFileName().toString().matches(SANDBOX_PREFIX + "\\d+(\\.vacant)?"))
        .map(Sandbox::new)
        .toList();
  }
}
