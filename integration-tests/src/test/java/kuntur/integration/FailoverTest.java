package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import kuntur.cedar.PoolClient;
import kuntur.config.Config;
import kuntur.integration.TestMachines.Machine;
import kuntur.os.DirectoryTrees;
import kuntur.os.PosixSignals;
import kuntur.os.ProcessManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** A primary and its standby on a real PostgreSQL, which fail over twice during one run. */
@Isolated
@EnabledIfSystemProperty(named = "kuntur.slow", matches = "true")
class FailoverTest {
  private static final int JOB_COUNT = 5_000;
  private static final Duration MAX_TAKEOVER_TIME = Duration.ofSeconds(10);

  @TempDir Path directory;

  @Test
  @Timeout(600)
  void fiveThousandJobsCompleteOnceWhenThePrimaryIsKilledAndThenPaused() throws IOException {
    try (TestDatabase database = TestDatabase.create();
        TestMachines machines = new TestMachines(directory)) {
      String sharedConfig =
          """
          DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD
          STORE_URL = %s
          CONDOR_HOST = 127.0.0.1, 127.0.0.2
          SCHEDD_NAME = main@
          SPOOL = %2$s/spool
          KUNTUR_CREDENTIALS = %2$s/credentials
          SEC_PASSWORD_DIRECTORY = %2$s/passwords
          """
              .formatted(database.getUrl(), directory);
      Machine firstManager = machines.addMachine("one", "127.0.0.1", List.of(), sharedConfig);
      String joinCommand = firstManager.initPool();
      Machine secondManager =
          machines.addMachine(
              "two",
              "127.0.0.2",
              List.of(),
              sharedConfig
                  + "KUNTUR_MANAGER_PORT = "
                  + firstManager
                      .pool()
                      .runSuccessfully("condor_config_val", "KUNTUR_MANAGER_PORT"));
      assertThat(secondManager.runKuntur("up").assertSuccess())
          .startsWith("The standby for one.test is up");
      assertThat(secondManager.pool().runTool("condor_q").stderr()).contains("standby", "one.test");
      Machine worker = machines.addMachine("worker", "DAEMON_LIST = MASTER STARTD\nNUM_CPUS = 7");
      worker.joinPool(joinCommand).assertSuccess();

      TestPool submitPool = firstManager.pool();
      submitPool.writeScript("long.sh", "await go");
      String longJob = submitPool.submitJob("executable = long.sh\nqueue");
      submitPool.awaitJob(longJob, "NumJobStarts == 1");
      startWorkflow(firstManager);
      submitPool.writeScript("job.sh", "echo \"$1\" >> \"$WORK/runs\"; echo \"job $1\"");
      submitPool.writeFile("out/.keep", "");
      submitPool.writeFile("runs", "");
      Files.setPosixFilePermissions(
          submitPool.workDirectory.resolve("runs"), DirectoryTrees.toPermissions(0666));
      String firstJob =
          submitPool.submitJob(
              "executable = "
                  + submitPool.workDirectory.resolve("job.sh")
                  + "\narguments = $(Process)\noutput = out/$(Process)\nlog = jobs.log\nqueue "
                  + JOB_COUNT);

      awaitTerminateEvents(submitPool, JOB_COUNT / 5);
      int killedPid = getPid(firstManager);
      linkConfig(secondManager);
      measureTakeover("kill -9", killedPid, PosixSignals.KILL, secondManager, submitPool);
      assertThat(firstManager.runKuntur("up").assertSuccess())
          .startsWith("The standby for two.test is up");

      awaitTerminateEvents(submitPool, readTerminateEvents(submitPool).size() + JOB_COUNT / 10);
      int pausedPid = getPid(secondManager);
      linkConfig(firstManager);
      try {
        measureTakeover("SIGSTOP", pausedPid, PosixSignals.STOP, firstManager, submitPool);
      } finally {
        PosixSignals.send(pausedPid, PosixSignals.CONT);
      }
      secondManager
          .pool()
          .waitUntil("the old primary has ended", () -> !ProcessManager.isAlive(pausedPid));
      assertThat(secondManager.readLog()).contains("another process has taken over");

      awaitTerminateEvents(submitPool, JOB_COUNT);
      submitPool.writeFile("go", "");
      worker
          .pool()
          .waitUntil(
              "its tools find the queue empty",
              () -> worker.pool().runSuccessfully("condor_q", "-all", "-af", "ProcId").isEmpty());
      assertThat(submitPool.queryJobValues(longJob, "JobStatus", "NumJobStarts")).isEqualTo("4 1");
      assertThat(submitPool.queryJobValues("2.0", "ExitCode", "NumJobStarts"))
          .as("DAGMan")
          .isEqualTo("0 3");
      assertThat(submitPool.readEventCodes("nodes.log")).containsExactly(0, 1, 5, 0, 1, 5);
      assertJobsCompletedOnce(submitPool, firstJob.replace(".0", ""));
      assertThat(firstManager.readLog() + secondManager.readLog() + worker.readLog())
          .doesNotContain(database.getPassword());
    }
  }

  /**
   * Real machines each have their own configuration at the same path. A symbolic link simulates
   * that.
   */
  private Path linkConfig(Machine machine) throws IOException {
    Path link = directory.resolve("condor_config");
    Files.deleteIfExists(link);
    return Files.createSymbolicLink(link, machine.pool().root.resolve("condor_config"));
  }

  private void startWorkflow(Machine primary) throws IOException {
    TestPool pool = primary.pool();
    pool.writeFile("node.sub", "executable = long.sh\nlog = nodes.log\nqueue");
    pool.writeFile("two.dag", "JOB A node.sub\nJOB B node.sub\nPARENT A CHILD B\n");
    ProcessBuilder submit = pool.createCommand("condor_submit_dag", "two.dag");
    submit.environment().put("CONDOR_CONFIG", linkConfig(primary).toString());
    CommandResult.of(submit).assertSuccess();
    pool.waitUntil("its first node runs", () -> pool.readEventCodes("nodes.log").contains(1));
  }

  private static int getPid(Machine machine) throws IOException {
    return (int)
        PoolClient.forLocalPool(Config.load(machine.pool().env, machine.pool().workDirectory))
            .fetchProcessAd()
            .getLong("Pid", 0);
  }

  /** Also prints how long it takes until {@code successor} records a job's completion. */
  private static void measureTakeover(
      String signalName, int pid, int signal, Machine successor, TestPool submitPool) {
    assertThat(readTerminateEvents(submitPool).size())
        .as("the run is under way")
        .isLessThan(JOB_COUNT * 9 / 10);
    long startNanos = System.nanoTime();
    PosixSignals.send(pid, signal);
    TestPool pool = successor.pool();
    pool.waitUntil(
        "the standby serves", () -> pool.runTool("condor_q", "-totals").exitStatus() == 0);
    Duration takeoverTime = Duration.ofNanos(System.nanoTime() - startNanos);
    String lastProcId = pool.runSuccessfully("condor_history", "-limit", "1", "-af", "ProcId");
    pool.waitUntil(
        "a job ends there",
        () ->
            !pool.runSuccessfully("condor_history", "-limit", "1", "-af", "ProcId")
                .equals(lastProcId));
    System.out.printf(
        "After %s, tools were served in %d ms and jobs ended again in %d ms%n",
        signalName,
        takeoverTime.toMillis(),
        Duration.ofNanos(System.nanoTime() - startNanos).toMillis());
    assertThat(takeoverTime).isLessThan(MAX_TAKEOVER_TIME);
  }

  private static List<String> readTerminateEvents(TestPool submitPool) {
    return submitPool
        .readFile("jobs.log")
        .lines()
        .filter(line -> line.startsWith("005 "))
        .map(line -> line.substring(0, line.indexOf(')')))
        .toList();
  }

  /** Fails only when no job has ended for a long time. */
  private static void awaitTerminateEvents(TestPool submitPool, int count) {
    for (int terminatedCount;
        (terminatedCount = readTerminateEvents(submitPool).size()) < count;
        LockSupport.parkNanos(300_000_000)) {
      int previousCount = terminatedCount;
      submitPool.waitUntil(
          "another job ends", () -> readTerminateEvents(submitPool).size() > previousCount);
    }
  }

  private static void assertJobsCompletedOnce(TestPool submitPool, String cluster)
      throws IOException {
    List<String> procIds =
        IntStream.range(0, JOB_COUNT).mapToObj(Integer::toString).sorted().toList();
    assertThat(
            submitPool.runSuccessfully("condor_history", cluster, "-af", "ProcId").lines().sorted())
        .isEqualTo(procIds);
    assertThat(submitPool.runSuccessfully("condor_history", cluster, "-af", "ExitCode").lines())
        .containsOnly("0");
    assertThat(submitPool.readFile("runs").lines().sorted()).as("each ran once").isEqualTo(procIds);
    assertThat(readTerminateEvents(submitPool)).hasSize(JOB_COUNT).doesNotHaveDuplicates();
    assertThat(submitPool.readEventCodes("jobs.log").stream().filter(event -> event == 0))
        .hasSize(JOB_COUNT);
    procIds.forEach(
        job -> assertThat(submitPool.readFile("out/" + job)).isEqualTo("job " + job + "\n"));
    assertThat(DirectoryTrees.listEntries(submitPool.workDirectory.resolve("out")))
        .hasSize(JOB_COUNT + 1);
  }
}
