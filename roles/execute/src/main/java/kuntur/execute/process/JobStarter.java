package kuntur.execute.process;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import kuntur.classad.ClassAd;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.execute.attempt.JobRunner;
import kuntur.execute.chirp.ChirpSession;
import kuntur.execute.process.JobControl.Ended;
import kuntur.execute.process.JobControl.Interruption;
import kuntur.execute.process.JobLauncher.JobProcess;
import kuntur.execute.url.UrlTransferExecutor;
import kuntur.os.OsException;
import kuntur.os.PosixSignals;
import kuntur.os.ProcessExit;
import kuntur.os.UnixAccount;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.JobFileService;

/**
 * Runs the steps of one job in order: input transfer, {@code PreCmd}, the executable and its
 * checkpoints, {@code PostCmd}, and delivery. They run on the owner's threads, with the job's
 * account.
 */
final class JobStarter implements JobRunner.JobHandle {
  private final ProcessRunner runner;
  private final RunnerSettings settings;
  private final JobFileService fileService;
  private final JobRunner.Assignment assignment;
  private final Sandbox sandbox;
  private final JobRunner.JobListener listener;
  private final String owner;
  private final Executor executor;
  private final boolean usesFileTransfer;
  private final SandboxFileTransfer fileTransfer;
  private final ResourceLimitEnforcer limits;
  private final JobUsageTracker usageTracker = new JobUsageTracker();
  private final ChirpSession chirpSession;
  private final OutputTransfer outputTransfer;
  private final JobUsageSampler sampler;
  private final JobLauncher launcher;
  private final JobControl control;
  private volatile ClassAd job;
  private volatile UnixAccount account = UnixAccount.PROCESS_ACCOUNT;

  JobStarter(
      ProcessRunner runner,
      RunnerSettings settings,
      JobFileService fileService,
      JobRunner.Assignment assignment,
      Sandbox sandbox,
      JobRunner.JobListener listener) {
    this.runner = runner;
    this.settings = settings;
    this.fileService = fileService;
    this.assignment = assignment;
    this.sandbox = sandbox;
    this.listener = listener;
    job = assignment.job();
    owner = job.getString(JobAttributes.OWNER, "");
    executor = withJobAccount(runner.userThreads.getExecutor(owner));
    limits = new ResourceLimitEnforcer(assignment.slot(), settings);
    FileTransferSpec transferSpec = new FileTransferSpec(job);
    usesFileTransfer = transferSpec.usesFileTransfer(assignment.slot());
    launcher = new JobLauncher(runner, settings, assignment, sandbox, usesFileTransfer, limits);
    control =
        new JobControl(
            this::getSoftKillSignal, listener::onSuspended, withJobAccount(runner.transferThreads));
    fileTransfer =
        new SandboxFileTransfer(
            sandbox,
            fileService,
            assignment,
            () ->
                new UrlTransferExecutor(
                    runner.getProbedCapabilities().plugins(),
                    sandbox.createPluginRunner(settings, control::isTransferCancelled)));
    chirpSession =
        new ChirpSession(
            assignment.attempt(),
            fileService,
            () -> job,
            listener::onProgress,
            settings.delayedPrefixes(),
            executor);
    outputTransfer =
        new OutputTransfer(
            fileService,
            assignment.attempt(),
            sandbox,
            fileTransfer,
            usesFileTransfer,
            usageTracker,
            chirpSession);
    sampler =
        new JobUsageSampler(
            runner.scheduler,
            executor,
            outputTransfer,
            settings.reportInterval(),
            listener::onProgress);
  }

  private Executor withJobAccount(Executor delegate) {
    return task -> delegate.execute(() -> account.run(task::run));
  }

  private interface Step {
    void run() throws JobSetupException;
  }

  /** Submits a step. Any failure ends the attempt with a reason. */
  private void submitStep(Step step) {
    submitStep(executor, step);
  }

  private void submitStep(Executor stepExecutor, Step step) {
    stepExecutor.execute(() -> runStep(step));
  }

  private void runStep(Step step) {
    try {
      step.run();
    } catch (JobSetupException e) {
      endWithFailure(e.reason);
    } catch (RuntimeException e) {
      // For example, an invalid file name. The attempt must end, or the slot would stay busy.
      endWithFailure(
          new HoldOrEvictReason(
              HoldOrEvictReason.FAILED_TO_CREATE_PROCESS,
              OsException.EINVAL,
              "The job cannot be run: " + e.getMessage()));
    }
  }

  void start() {
    submitStep(
        withJobAccount(
            usesFileTransfer && fileTransfer.mayInputTransferBeSlow()
                ? runner.transferThreads
                : runner.userThreads.getExecutor(owner)),
        () -> {
          UnixAccount jobAccount =
              runner.accountAllocator.acquireAccount(
                  job.getString(JobAttributes.USER, owner),
                  owner,
                  settings.uidDomain().computeTrust(job, assignment.queue(), settings.ownQueue()));
          jobAccount.run(() -> {
            account = jobAccount;
            runStep(this::prepareSandbox);
          });
        });
  }

  private void prepareSandbox() throws JobSetupException {
    try {
      sandbox.create();
      sandbox.writeAd(Sandbox.JOB_AD, job);
      sandbox.writeAd(Sandbox.MACHINE_AD, assignment.slot());
      if (usesFileTransfer) {
        fileTransfer.fetchInputs();
        fileTransfer.findReceivedBytesAd().ifPresent(listener::onProgress);
      }
      sandbox.writeFile(Sandbox.CHIRP_CONFIG, runner.chirpServer.registerSession(chirpSession));
    } catch (IOException e) {
      throw new JobSetupException(
          HoldOrEvictReason.SCRATCH_ERROR, "Cannot make the sandbox", sandbox.path(), e);
    }
    long deferralTime = job.getLong(JobAttributes.DEFERRAL_TIME, 0);
    long delayMillis = TimeUnit.SECONDS.toMillis(deferralTime) - System.currentTimeMillis();
    if (deferralTime > 0 && -delayMillis / 1000 > job.getLong(JobAttributes.DEFERRAL_WINDOW, 0)) {
      throw new JobSetupException(HoldOrEvictReason.ofMissedDeferral(deferralTime));
    }
    if (delayMillis > 0) {
      control.defer(
          () -> runner.scheduler.schedule(control::endDeferral, delayMillis, TimeUnit.MILLISECONDS),
          () -> submitStep(this::startFirstProcess));
    } else {
      startFirstProcess();
    }
  }

  private void startFirstProcess() throws JobSetupException {
    if (JobScript.PRE.isRequestedBy(job)) {
      runScript(JobScript.PRE, Optional.empty(), this::runExecutable);
    } else {
      runExecutable();
    }
  }

  /** Runs {@code script}, and then {@code nextStep} unless the script's exit holds the job. */
  private void runScript(JobScript script, Optional<ProcessExit> executableExit, Step nextStep)
      throws JobSetupException {
    control.beginStart();
    monitorProcess(
        launcher.startScript(script),
        Optional.empty(),
        exit -> {
          usageTracker.addCpuTime(exit);
          boolean isInterrupted = control.leaveRunning().isPresent();
          Optional<HoldOrEvictReason> failure = script.findFailure(job, exit);
          if (!isInterrupted) {
            listener.onProgress(script.describeExit(exit));
          }
          if (isInterrupted || failure.isPresent()) {
            control.enterEnded(executableExit, failure);
            runOutputStep(this::deliverOutputs);
          } else {
            submitStep(nextStep);
          }
        });
  }

  private void runExecutable() throws JobSetupException {
    control.beginStart();
    boolean isRestart = launcher.getStreams() != null;
    usageTracker.recordLaunch();
    JobProcess process = launcher.startExecutable();
    if (!isRestart) {
      listener.onStarted(sandbox.createExecuteEventDetails(assignment.slot(), settings.address()));
    }
    monitorProcess(
        process, Optional.ofNullable(launcher.getStreams()), exit -> handleExit(process, exit));
  }

  /** Samples {@code process} until it exits. {@code onExit} must not block. */
  private void monitorProcess(
      JobProcess process, Optional<JobStreams> streams, Consumer<ProcessExit> onExit) {
    control.enterRunning(process);
    sampler.start(
        new JobUsageSampler.SampledJob(
            process.family(),
            streams,
            limits.getMemoryLimitKb(),
            usage -> limits.checkUsage(usage).ifPresent(this::kill)));
    var _ =
        process
            .exit()
            .thenAccept(exit -> {
              sampler.stop();
              limits.checkOomKill().ifPresent(this::kill);
              onExit.accept(exit);
            });
  }

  private void handleExit(JobProcess process, ProcessExit exit) {
    usageTracker.recordExit(exit);
    Optional<Interruption> interruption = control.leaveRunning();
    boolean isCheckpoint =
        ExpectedExit.isCheckpoint(job, exit) && interruption.filter(Interruption::isKill).isEmpty();
    boolean runsPostScript = interruption.isEmpty() && JobScript.POST.isRequestedBy(job);
    if (!isCheckpoint && !runsPostScript) {
      // From here a stop command has no effect.
      control.enterEnded(Optional.of(exit), Optional.empty());
    }
    runOutputStep(() -> {
      Optional<HoldOrEvictReason> runtimeFailure =
          process
              .container()
              .flatMap(container ->
                  container.classifyExitAndRemove(
                      exit,
                      requireNonNull(launcher.getStreams()).readTail(FileTransferSpec.STDERR)));
      if (runtimeFailure.isEmpty() && isCheckpoint) {
        saveCheckpoint();
        runExecutable();
      } else if (runtimeFailure.isEmpty() && runsPostScript) {
        runScript(JobScript.POST, Optional.of(exit), () -> finishAfterPostScript(exit));
      } else {
        control.enterEnded(Optional.of(exit), runtimeFailure);
        deliverOutputs();
      }
    });
  }

  private void finishAfterPostScript(ProcessExit executableExit) {
    control.enterEnded(Optional.of(executableExit), Optional.empty());
    runOutputStep(this::deliverOutputs);
  }

  /** Measuring the sandbox may block and needs the job's account, so it is a step of its own. */
  private void runOutputStep(Step step) {
    submitStep(() -> {
      if (usesFileTransfer && fileTransfer.mayOutputTransferBeSlow()) {
        submitStep(withJobAccount(runner.transferThreads), step);
      } else {
        step.run();
      }
    });
  }

  private void saveCheckpoint() throws JobSetupException {
    if (outputTransfer.saveCheckpoint(job, requireNonNull(launcher.getStreams()))) {
      ClassAd.Builder values =
          ClassAd.builder()
              .set(JobAttributes.JOB_LAST_CHECKPOINT_TIME, Instant.now().getEpochSecond());
      usageTracker.addDurations(values);
      listener.onProgress(values.build());
    }
  }

  private void endWithFailure(HoldOrEvictReason cause) {
    control.enterEnded(
        control.getState() instanceof Ended ended ? ended.exit() : Optional.empty(),
        Optional.of(cause));
    deliverOutputs();
  }

  /** Sends the output files, and then the result. May be repeated. */
  private void deliverOutputs() {
    if (control.getState() instanceof Ended(Optional<ProcessExit> exit, var interruption)) {
      runner.chirpServer.unregisterSession(chirpSession);
      listener.onEnded(
          outputTransfer.deliverOutputs(
              job,
              exit.orElse(null),
              launcher.getStreams(),
              interruption.map(Interruption::cause),
              interruption.filter(Interruption::isKill).isPresent()));
    }
  }

  @Override
  public void softKill(HoldOrEvictReason cause) {
    control.interrupt(cause, false);
  }

  @Override
  public void kill(HoldOrEvictReason cause) {
    control.interrupt(cause, true);
  }

  private int getSoftKillSignal(HoldOrEvictReason cause) {
    String signalAttribute =
        cause.code() == HoldOrEvictReason.JOB_REMOVED
            ? "RemoveKillSig"
            : cause.isHold() ? "HoldKillSig" : JobAttributes.KILL_SIG;
    Value signal =
        job.evaluate(job.has(signalAttribute) ? signalAttribute : JobAttributes.KILL_SIG);
    return PosixSignals.parse(signal.asString().orElseGet(signal::toString))
        .orElse(PosixSignals.TERM);
  }

  @Override
  public void suspend() {
    control.suspend();
  }

  @Override
  public void resume() {
    control.resume();
  }

  @Override
  public void updateJobAd(ClassAd updatedJob) {
    job = updatedJob;
  }

  @Override
  public void redeliverOutputs() {
    control.allowTransfer();
    executor.execute(this::deliverOutputs);
  }

  @Override
  public void retainSandbox() {
    executor.execute(() -> {
      limits.deleteControlGroup();
      outputTransfer.retainSandbox();
    });
  }

  @Override
  public void peek(long requestId, FileChunk.Request request) {
    executor.execute(() -> {
      JobStreams streams = launcher.getStreams();
      try {
        fileService.sendPeekResponse(
            assignment.attempt(),
            requestId,
            streams == null ? new FileChunk(0, new byte[0]) : streams.readChunk(request));
      } catch (IOException e) {
        ProcessRunner.LOG.log(
            System.Logger.Level.INFO, "cannot respond to a peek request: " + e.getMessage());
      }
    });
  }

  @Override
  public void discardSandbox() {
    executor.execute(() -> {
      JobStreams streams = launcher.getStreams();
      if (streams != null) {
        streams.close();
      }
      limits.deleteControlGroup();
      sandbox.delete();
      runner.accountAllocator.releaseAccount(account);
    });
  }
}
