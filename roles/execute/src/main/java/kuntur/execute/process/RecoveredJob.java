package kuntur.execute.process;

import java.io.IOException;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.execute.attempt.JobRunner;
import kuntur.execute.url.UrlTransferExecutor;
import kuntur.os.UnixAccount;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.JobFileService;

/** A finished job whose sandbox an earlier process has left, with outputs still to deliver. */
final class RecoveredJob implements JobRunner.JobHandle {
  private final ProcessRunner runner;
  private final Sandbox sandbox;
  private final JobRunner.JobListener listener;
  private final JobFileService fileService;
  private final String attempt;
  private final String owner;
  private final UnixAccount account;
  private final OutputSender sender;
  private volatile ClassAd job;

  RecoveredJob(
      ProcessRunner runner,
      RunnerSettings settings,
      JobFileService fileService,
      Sandbox sandbox,
      SandboxManifest manifest,
      UnixAccount account,
      JobRunner.JobListener listener) {
    this.runner = runner;
    this.fileService = fileService;
    this.sandbox = sandbox;
    this.account = account;
    this.listener = listener;
    attempt = manifest.assignment().attempt();
    job = manifest.assignment().job();
    owner = job.getString(JobAttributes.OWNER, "");
    sender =
        OutputSender.recover(
            sandbox,
            manifest,
            fileService,
            () ->
                new UrlTransferExecutor(
                    runner.getProbedCapabilities().plugins(),
                    sandbox.createPluginRunner(settings, () -> false)));
  }

  @Override
  public void updateJobAd(ClassAd updatedJob) {
    job = updatedJob;
  }

  @Override
  public void redeliverOutputs() {
    runAsJobAccount(() -> listener.onEnded(sender.sendOutputs(job)));
  }

  @Override
  public void retainSandbox() {
    runAsJobAccount(sender::retainSandbox);
  }

  @Override
  public void peek(long requestId, FileChunk.Request request) {
    runAsJobAccount(() -> {
      try {
        String name =
            FileTransferSpec.isConfined(request.name())
                ? request.name()
                : FileTransferSpec.NULL_DEVICE;
        fileService.sendPeekResponse(
            attempt, requestId, FileChunk.of(sandbox.resolve(name), request));
      } catch (IOException e) {
        ProcessRunner.LOG.log(
            System.Logger.Level.INFO, "cannot respond to a peek request: " + e.getMessage());
      }
    });
  }

  @Override
  public void discardSandbox() {
    runAsJobAccount(sandbox::delete);
  }

  private void runAsJobAccount(Runnable task) {
    runner.userThreads.getExecutor(owner).execute(() -> account.run(task::run));
  }

  // The job has no process left to signal.

  @Override
  public void softKill(HoldOrEvictReason cause) {}

  @Override
  public void kill(HoldOrEvictReason cause) {}

  @Override
  public void suspend() {}

  @Override
  public void resume() {}
}
