package kuntur.simulator;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;
import kuntur.classad.ClassAd;
import kuntur.execute.attempt.JobRunner;
import kuntur.execute.process.JobSetupException;
import kuntur.execute.process.OutputSender;
import kuntur.execute.process.Sandbox;
import kuntur.execute.process.SandboxFileTransfer;
import kuntur.execute.process.SandboxManifest;
import kuntur.execute.url.UrlTransferExecutor;
import kuntur.os.DirectoryTrees;
import kuntur.os.FileCall;
import kuntur.os.UnixAccount;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.filetransfer.PeerUnreachableException;
import kuntur.pool.filetransfer.WriteFence;
import kuntur.pool.messaging.AttemptResult;
import kuntur.queue.outbox.LocalUserFiles;
import kuntur.queue.outbox.UserFiles;

/**
 * Gives a simulated pool the real file transfer code, on real directories. Jobs have no process.
 */
final class DiskEnvironment implements SimulatedPool.Environment {
  /** A substitute for the job's executable. */
  interface Program {
    void run(Path sandbox) throws IOException;
  }

  private final Path execute;
  private final Path spool;
  private final Program program;
  private int sandboxCount;

  DiskEnvironment(Path execute, Path spool, Program program) {
    this.execute = execute;
    this.spool = spool;
    this.program = program;
  }

  @Override
  public UserFiles createFiles(Executor threads) {
    UserFiles files = new LocalUserFiles(spool, WriteFence.NONE);
    return createProxy(
        UserFiles.class,
        (method, arguments) ->
            switch (method.getName()) {
              case "getOwnerExecutor" -> threads;
              case "getOwnerAccount" -> UnixAccount.PROCESS_ACCOUNT;
              default -> method.invoke(files, arguments);
            });
  }

  @Override
  public JobRunner createRunner(
      String machine,
      SimulationScheduler.SimulatedProcess simulatedProcess,
      Function<String, Optional<JobFileService>> queues) {
    JobFileService queue =
        createProxy(
            JobFileService.class,
            (method, arguments) -> {
              JobFileService target =
                  queues
                      .apply(SimulatedPool.QUEUE)
                      .orElseThrow(() -> new PeerUnreachableException("no link"));
              try {
                return method.invoke(target, arguments);
              } catch (InvocationTargetException e) {
                // A surviving machine sees a crash of its queue as a connection failure.
                if (e.getCause() instanceof SimulationScheduler.SimulatedCrashError
                    && simulatedProcess.isAlive()) {
                  throw new PeerUnreachableException("the queue has crashed");
                }
                throw e;
              }
            });
    return new DiskRunner(simulatedProcess, queue);
  }

  private static UrlTransferExecutor createRejectingUrlExecutor() {
    throw new AssertionError("the job has no URLs");
  }

  private interface Invocation {
    Object invoke(Method method, Object[] arguments) throws Exception;
  }

  private static <T> T createProxy(Class<T> type, Invocation invocation) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) -> {
              try {
                return invocation.invoke(method, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  private final class DiskRunner implements JobRunner {
    private final SimulationScheduler.SimulatedProcess simulatedProcess;
    private final JobFileService queue;

    DiskRunner(SimulationScheduler.SimulatedProcess simulatedProcess, JobFileService queue) {
      this.simulatedProcess = simulatedProcess;
      this.queue = queue;
    }

    @Override
    public JobHandle startJob(Assignment assignment, JobListener events) {
      Sandbox sandbox = new Sandbox(execute.resolve("dir_" + ++sandboxCount));
      Job job = new Job(simulatedProcess, sandbox, assignment.job(), events);
      simulatedProcess.execute(() ->
          job.run(
              new SandboxFileTransfer(
                  sandbox, queue, assignment, DiskEnvironment::createRejectingUrlExecutor)));
      return job;
    }

    @Override
    public List<FinishedJob> findFinishedJobs() {
      return ScopedValue.where(FileCall.INTERCEPTOR, (_, _) -> 0).call(this::recoverSandboxes);
    }

    private List<FinishedJob> recoverSandboxes() {
      List<FinishedJob> jobs = new ArrayList<>();
      try {
        for (Path path :
            DirectoryTrees.listEntries(execute).stream().filter(Files::isDirectory).toList()) {
          Sandbox sandbox = new Sandbox(path);
          SandboxManifest.read(sandbox)
              .ifPresentOrElse(manifest -> jobs.add(recover(sandbox, manifest)), sandbox::delete);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return jobs;
    }

    private FinishedJob recover(Sandbox sandbox, SandboxManifest manifest) {
      return new FinishedJob(
          manifest.assignment(),
          ClassAd.EMPTY,
          manifest.result(),
          events -> {
            Job job = new Job(simulatedProcess, sandbox, manifest.assignment().job(), events);
            job.sender =
                OutputSender.recover(
                    sandbox, manifest, queue, DiskEnvironment::createRejectingUrlExecutor);
            return job;
          });
    }
  }

  private final class Job implements JobRunner.JobHandle {
    private final SimulationScheduler.SimulatedProcess simulatedProcess;
    private final Sandbox sandbox;
    private final JobRunner.JobListener events;
    private ClassAd ad;
    private OutputSender sender;

    Job(
        SimulationScheduler.SimulatedProcess simulatedProcess,
        Sandbox sandbox,
        ClassAd ad,
        JobRunner.JobListener events) {
      this.simulatedProcess = simulatedProcess;
      this.sandbox = sandbox;
      this.ad = ad;
      this.events = events;
    }

    void run(SandboxFileTransfer files) {
      try {
        sandbox.create();
        files.fetchInputs();
        events.onStarted(ClassAd.EMPTY);
        program.run(sandbox.path());
      } catch (JobSetupException e) {
        events.onEnded(AttemptResult.ofInterruption(e.reason));
        return;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      ClassAd values = ClassAd.EMPTY.with("ExitBySignal", false).with("ExitCode", 0);
      AttemptResult result =
          AttemptResult.of(values, Optional.empty(), "", "").withSandbox(sandbox.path().toString());
      sender = files.createOutputSender(result, SandboxManifest.Selection.OUTPUTS);
      redeliverOutputs();
    }

    @Override
    public void updateJobAd(ClassAd changed) {
      ad = changed;
    }

    @Override
    public void redeliverOutputs() {
      simulatedProcess.execute(() -> events.onEnded(sender.sendOutputs(ad)));
    }

    @Override
    public void retainSandbox() {
      simulatedProcess.execute(sender::retainSandbox);
    }

    @Override
    public void discardSandbox() {
      simulatedProcess.execute(sandbox::delete);
    }

    @Override
    public void peek(long number, FileChunk.Request request) {
      throw new AssertionError("nobody reads the job's live files");
    }

    // The program ends within one step, so no signal can reach it.

    @Override
    public void softKill(HoldOrEvictReason cause) {}

    @Override
    public void kill(HoldOrEvictReason cause) {}

    @Override
    public void suspend() {}

    @Override
    public void resume() {}
  }
}
