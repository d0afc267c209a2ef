package kuntur.integration;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.PosixSignals;
import kuntur.os.ProcessManager;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Tests the durability guarantees against a real kill -9. {@code -Dkuntur.kills} and {@code
 * -Dkuntur.jobs} scale it up.
 */
class CrashTest extends AbstractPoolTest {
  private static final int KILL_COUNT = Integer.getInteger("kuntur.kills", 6);
  private static final int JOB_COUNT = Integer.getInteger("kuntur.jobs", 1200);

  @Test
  @Timeout(900)
  @Tag("long")
  void eachJobHasOneHistoryRecordOneTerminateEventAndItsOwnOutput() throws Exception {
    pool.start("NUM_CPUS = 16");
    pool.submitJob(
        """
        executable = /bin/echo
        arguments = $(Process)
        transfer_executable = false
        should_transfer_files = YES
        output = out/$(Process)
        log = log
        queue %d
        """
            .formatted(JOB_COUNT));
    Random random = new Random(1);
    for (int kill = 1; kill <= KILL_COUNT; kill++) {
      // Each run of the pool completes some of the jobs, so that every kill happens under load.
      long targetCount =
          (long) JOB_COUNT * kill / (KILL_COUNT + 2) - random.nextInt(JOB_COUNT / (KILL_COUNT + 2));
      pool.waitUntil(
          "jobs end",
          () ->
              requireNonNullElse(pool.workDirectory.resolve("out").toFile().list(), new String[0])
                      .length
                  >= targetCount);
      Thread.sleep(random.nextInt(30));
      pool.signalAndWait(PosixSignals.KILL);
      pool.restart();
    }
    pool.waitUntil(
        "the queue is empty", () -> pool.runSuccessfully("condor_q", "-af", "ProcId").isEmpty());

    List<String> procIds = IntStream.range(0, JOB_COUNT).mapToObj(Integer::toString).toList();
    assertThat(
            pool.runSuccessfully("condor_history", "-af", "ProcId")
                .lines()
                .sorted(Comparator.comparingInt(Integer::parseInt)))
        .isEqualTo(procIds);
    for (String eventCode : List.of("000", "005")) {
      assertThat(
              pool.readFile("log")
                  .lines()
                  .filter(line -> line.startsWith(eventCode + " ("))
                  .map(line -> line.substring(0, line.indexOf(')'))))
          .hasSize(JOB_COUNT)
          .doesNotHaveDuplicates();
    }
    assertThat(pool.workDirectory.resolve("out").toFile().list()).hasSize(JOB_COUNT);
    assertThat(procIds).allMatch(proc -> pool.readFile("out/" + proc).equals(proc + "\n"));
  }

  @Test
  void aRestartLeavesNoOrphanProcessOrSandbox() throws IOException {
    pool.start("");
    pool.writeScript(
        "job.sh",
        "setsid sleep 600 & echo $! $$ > \"$WORK/pids.new\"; mv \"$WORK/pids.new\" \"$WORK/pids\"; await never");
    pool.submitJob("executable = job.sh\nqueue");
    pool.waitUntil("it runs", () -> !pool.readFile("pids").isEmpty());
    List<Integer> pids =
        DelimitedLists.split(pool.readFile("pids")).stream().map(Integer::valueOf).toList();
    pool.signalAndWait(PosixSignals.KILL);
    assertThat(pids).allMatch(ProcessManager::isAlive);
    pool.start("START = false");
    assertThat(pids).noneMatch(ProcessManager::isAlive);
    assertThat(pool.root.resolve("execute")).isEmptyDirectory();
    pool.awaitJob("1.0", "JobStatus == 1");
  }
}
