package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import kuntur.classad.ClassAd;
import kuntur.os.DirectoryTrees;
import kuntur.os.FileCall;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobAction;
import kuntur.pool.JobStatus;
import kuntur.pool.Selector;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.queue.store.HistoryRecord;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.io.TempDirFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Injects a fault at each system call of input transfer, staging and delivery in turn. The job must
 * complete with exactly the right bytes, or be held with the cause until a release delivers them.
 */
class FileFaultsTest {
  private static final boolean IS_SLOW = Boolean.getBoolean("kuntur.slow");
  private static final long SEED_COUNT = Long.getLong("kuntur.seeds", IS_SLOW ? 4 : 2);

  /** EPERM, EIO, EACCES, EMFILE, ENOSPC, EROFS, ESTALE and EDQUOT. */
  private static final List<Integer> ERRNOS = List.of(1, 5, 13, 24, 28, 30, 116, 122);

  private static final String MACHINE = "m0";
  private static final int NEVER = -1;

  private enum Fault {
    ERROR,
    QUEUE_CRASH,
    POOL_CRASH,
    ERROR_AND_CRASH
  }

  /** On a disk, thousands of runs would spend most of their time in fsync. */
  static final class InMemory implements TempDirFactory {
    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext extension)
        throws IOException {
      return Files.createTempDirectory(Path.of("/dev/shm"), "kuntur");
    }
  }

  @TempDir(factory = InMemory.class)
  Path root;

  static LongStream listSeeds() {
    return LongStream.range(0, SEED_COUNT);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("listSeeds")
  void everyFaultEndsInCorrectOutputOrRecoverableHold(long seed) throws IOException {
    FaultInjectionRun baselineRun = new FaultInjectionRun(seed, Fault.ERROR, NEVER);
    baselineRun.run();
    assertThat(baselineRun.holdCount).isZero();
    int deliveryRetryCount = 0;
    for (int callIndex = 0; callIndex < baselineRun.callCount; callIndex++) {
      // The quick run combines each call with an error and with one of the other faults.
      for (Fault fault :
          IS_SLOW
              ? List.of(Fault.values())
              : List.of(Fault.ERROR, Fault.values()[1 + callIndex % 3])) {
        FaultInjectionRun faultRun = new FaultInjectionRun(seed, fault, callIndex);
        faultRun.run();
        deliveryRetryCount += faultRun.deliveryRetryCount;
      }
    }
    assertThat(deliveryRetryCount).isGreaterThan(baselineRun.callCount / 4);
  }

  /** One job, from its submission to the history. */
  private final class FaultInjectionRun {
    private final Path iwd = root.resolve("iwd");
    private final Path execute = root.resolve("execute");
    private final SimulationScheduler scheduler;
    private final SimulatedPool pool;
    private final Fault fault;
    private final int errorIndex;
    private final int crashIndex;
    private final int errno;
    private final boolean declaresOutputs;
    private final Map<String, String> inputs;
    private final Map<String, String> outputs;
    private final String standardOutput;
    private String description;
    private int callCount;
    private int runCount;
    private int holdCount;
    private int deliveryRetryCount;

    FaultInjectionRun(long seed, Fault fault, int callIndex) {
      this.fault = fault;
      description = "seed %d, %s at call %d".formatted(seed, fault, callIndex);
      RandomGenerator trees = new SplittableRandom(seed);
      declaresOutputs = seed % 2 == 0;
      inputs = RandomTree.generate(trees, "in/", 3, 2);
      inputs.put("grows", "old\n");
      outputs =
          RandomTree.generate(trees, declaresOutputs ? "out/" : "", 3, declaresOutputs ? 2 : 0);
      outputs.putAll(Map.of("private", "secret", "linked", "for both names"));
      standardOutput = RandomTree.generateContent(trees) + "\n";

      scheduler = new SimulationScheduler(seed * 1_000_003 + callIndex);
      errno = ERRNOS.get(scheduler.getRandom().nextInt(ERRNOS.size()));
      errorIndex = fault == Fault.ERROR || fault == Fault.ERROR_AND_CRASH ? callIndex : NEVER;
      crashIndex =
          switch (fault) {
            case ERROR -> NEVER;
            case QUEUE_CRASH, POOL_CRASH -> callIndex;
            case ERROR_AND_CRASH ->
                callIndex
                    + 1
                    + scheduler.getRandom().nextInt(1 << scheduler.getRandom().nextInt(8));
          };
      pool = new SimulatedPool(scheduler, "", 2);
    }

    void run() throws IOException {
      DirectoryTrees.delete(iwd);
      DirectoryTrees.delete(execute);
      Files.createDirectory(execute);
      RandomTree.write(iwd, inputs);
      RandomTree.write(iwd, Map.of("private", "stale", "linked", "stale", "stdout", "stale"));
      Files.setPosixFilePermissions(iwd.resolve("private"), DirectoryTrees.toPermissions(0600));
      Files.createLink(iwd.resolve("second name"), iwd.resolve("linked"));
      pool.killProcess(SimulatedPool.QUEUE);
      pool.setEnvironment(new DiskEnvironment(execute, root.resolve("spool"), this::runProgram));
      pool.startProcess(SimulatedPool.QUEUE);
      pool.addMachines("m", 1, "");
      var _ =
          pool.submitJobs(
              "ana",
              "initialdir = %s\ntransfer_input_files = in, grows\noutput = stdout\n%s\nqueue"
                  .formatted(
                      iwd,
                      declaresOutputs
                          ? "transfer_output_files = out, grows, private, linked"
                          : ""));
      ScopedValue.where(FileCall.INTERCEPTOR, this::intercept).run(this::runToCompletion);
      assertDelivered();
    }

    private void runProgram(Path sandbox) throws IOException {
      runCount++;
      assertThat(RandomTree.read(sandbox)).as(description).isEqualTo(inputs);
      RandomTree.write(sandbox, outputs);
      // The size stays the same, so only the modification time shows the change.
      RandomTree.write(sandbox, Map.of("grows", "new\n", FileTransferSpec.STDOUT, standardOutput));
    }

    private int intercept(FileCall call, String path) {
      int index = callCount++;
      if (index == errorIndex || index == crashIndex) {
        description += "; %s of %s".formatted(call, path);
      }
      if (index == crashIndex) {
        restart(SimulatedPool.QUEUE);
        if (fault != Fault.QUEUE_CRASH) {
          restart(MACHINE);
        } else if (path.startsWith(execute.toString())) {
          return 0;
        }
        throw new SimulationScheduler.SimulatedCrashError();
      }
      return index == errorIndex ? errno : 0;
    }

    private void restart(String process) {
      pool.killProcess(process);
      scheduler.schedule(500, () -> pool.startProcess(process));
    }

    private void runToCompletion() {
      runUntilHeldOrCompleted();
      int expectedRunCount = NEVER;
      while (!pool.getStore().getJobs().isEmpty()) {
        ClassAd job = pool.getStore().getJobs().iterator().next();
        assertThat(JobStatus.of(job)).as(description).isEqualTo(JobStatus.HELD);
        // A crash may undo the first release.
        assertThat(++holdCount).as(description).isLessThan(3);
        assertThat(job.getLong("NumHolds", 0)).as(description).isOne();
        assertThat(job.getString("HoldReason", ""))
            .as(description)
            .contains("(errno " + errno + ")");
        if (job.getLong("HoldReasonCode", 0) == HoldOrEvictReason.TRANSFER_OUTPUT_ERROR) {
          deliveryRetryCount++;
          expectedRunCount = runCount;
        } else {
          assertThat(job.getLong("HoldReasonCode", 0))
              .as(description)
              .isEqualTo(HoldOrEvictReason.TRANSFER_INPUT_ERROR);
        }
        if (scheduler.getRandom().nextBoolean()) {
          List.of(SimulatedPool.QUEUE, MACHINE).forEach(this::restart);
          scheduler.runFor(Duration.ofSeconds(10));
        }
        var _ =
            pool.getJobService()
                .applyAction(
                    SimulatedPoolFixture.ADMINISTRATOR, JobAction.RELEASE, Selector.ALL, "", 0);
        scheduler.runFor(Duration.ofSeconds(1));
        runUntilHeldOrCompleted();
      }
      if (expectedRunCount != NEVER || fault == Fault.ERROR) {
        assertThat(runCount).as(description).isEqualTo(Math.max(1, expectedRunCount));
      }
    }

    private void runUntilHeldOrCompleted() {
      scheduler.runUntil(
          () ->
              pool.getStore().getHistory().stream().anyMatch(HistoryRecord::endsJob)
                  || pool.getStore().getJobs().stream()
                      .anyMatch(job -> JobStatus.of(job) == JobStatus.HELD),
          Duration.ofMinutes(10));
      scheduler.runFor(Duration.ofSeconds(3));
    }

    private void assertDelivered() throws IOException {
      assertThat(pool.getStore().getHistory())
          .as(description)
          .filteredOn(HistoryRecord::endsJob)
          .singleElement()
          .matches(historyRecord -> JobStatus.of(historyRecord.job()) == JobStatus.COMPLETED);
      Map<String, String> expected = new TreeMap<>(inputs);
      expected.putAll(outputs);
      expected.putAll(
          Map.of("grows", "new\n", "stdout", standardOutput, "second name", "for both names"));
      Map<String, String> actual = RandomTree.read(iwd);
      assertThat(actual.keySet()).as(description).isEqualTo(expected.keySet());
      assertThat(actual).as(description).isEqualTo(expected);
      assertThat(Files.getPosixFilePermissions(iwd.resolve("private")))
          .as(description)
          .isEqualTo(DirectoryTrees.toPermissions(0600));
      // The error may have been in the deletion of the sandbox itself.
      if (errorIndex == NEVER) {
        assertThat(execute).as(description).isEmptyDirectory();
      }
    }
  }
}
