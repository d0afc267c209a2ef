package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import kuntur.config.syntax.DelimitedLists;
import kuntur.integration.TestMachines.Machine;
import kuntur.os.DirectoryTrees;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Kills and partitions real machines at random while they run jobs that transfer files. */
class FaultInjectionTest {
  private static final String SUBMIT_DESCRIPTION =
      """
      executable = job.sh
      arguments = $(Process)
      transfer_input_files = common, in/$(Process)
      transfer_output_files = made
      transfer_output_remaps = "made = out/made.$(Process)"
      output = out/said.$(Process)
      log = jobs.log
      job_lease_duration = 20
      """;

  @TempDir Path directory;
  private final long seed = Long.getLong("kuntur.seed", new Random().nextLong());
  private final Random random = new Random(seed);
  private final List<Machine> machines = new ArrayList<>();

  @Test
  @Timeout(300)
  @Tag("long")
  void everyJobCompletesOnceWhenEachRoleIsKilled() throws IOException {
    runScenario(1, 1, 60, Optional.empty());
  }

  @Test
  @Timeout(1800)
  @EnabledIfSystemProperty(named = "kuntur.slow", matches = "true")
  void fiveThousandJobsCompleteOnceDespiteKillsAndPartitions() throws IOException {
    try (VirtualNetwork network = VirtualNetwork.isSupported() ? new VirtualNetwork() : null) {
      System.out.println(
          "Seed "
              + seed
              + (network == null ? ", on loopback with no partitions" : ", in network namespaces"));
      runScenario(2, 3, 2_500, Optional.ofNullable(network));
    }
  }

  private void runScenario(
      int queueCount, int executeCount, int jobsPerQueue, Optional<VirtualNetwork> network)
      throws IOException {
    try (TestMachines pool = new TestMachines(directory)) {
      String joinCommand = addMachine(pool, "manager", "COLLECTOR", network).initPool();
      for (int i = 0; i < queueCount + executeCount; i++) {
        addMachine(
                pool,
                (i < queueCount ? "queue" : "execute") + i,
                i < queueCount ? "SCHEDD" : "STARTD",
                network)
            .joinPool(joinCommand)
            .assertSuccess();
      }
      List<Machine> queues = machines.subList(1, 1 + queueCount);
      queues.forEach(queue -> submitJobs(queue.pool(), jobsPerQueue));
      do {
        injectFaults(network);
      } while (executeCount > 1
          && queues.stream().anyMatch(queue -> countJobs(queue) > jobsPerQueue / 10));
      for (Machine queue : queues) {
        awaitEmptyQueue(queue);
        assertJobsCompletedOnce(queue.pool(), jobsPerQueue);
      }
      machines.forEach(Machine::awaitNoSandbox);
      assertThat(
              ProcessHandle.allProcesses()
                  .flatMap(process -> process.info().commandLine().stream()))
          .noneMatch(command -> command.contains(directory.toString()));
      machines
          .getFirst()
          .pool()
          .waitUntil(
              "no slot is claimed",
              () ->
                  machines
                      .getFirst()
                      .pool()
                      .runSuccessfully("condor_status", "-af", "State")
                      .equals("Unclaimed\n".repeat(executeCount)));
    }
  }

  private Machine addMachine(
      TestMachines pool, String name, String role, Optional<VirtualNetwork> network)
      throws IOException {
    String configuration = "DAEMON_LIST = MASTER " + role;
    int machineIndex = machines.size();
    machines.add(
        network.isPresent()
            ? pool.addMachine(
                name,
                VirtualNetwork.getAddress(machineIndex),
                network.get().addMachine(machineIndex),
                configuration)
            : pool.addMachine(name, configuration));
    return machines.getLast();
  }

  private static void submitJobs(TestPool queue, int jobCount) {
    queue.writeScript("job.sh", "sleep 0.2; cat common \"$1\" > made; echo \"job $1\"");
    queue.writeFile("common", queue.root + "\n");
    queue.writeFile("out/.keep", "");
    IntStream.range(0, jobCount).forEach(job -> queue.writeFile("in/" + job, createInput(job)));
    queue.submitJob(SUBMIT_DESCRIPTION + "queue " + jobCount);
  }

  private static String createInput(int job) {
    return ("input " + job + "\n").repeat(job % 50 == 0 ? 100_000 : 1);
  }

  /**
   * Kills each machine once, in random order. Some partitions end before they are detected, and
   * some exceed the job lease.
   */
  private void injectFaults(Optional<VirtualNetwork> network) throws IOException {
    List<Machine> order = new ArrayList<>(machines);
    Collections.shuffle(order, random);
    Map<Integer, CompletableFuture<Void>> reconnections = new HashMap<>();
    for (Machine victim : order) {
      int partitionedIndex = random.nextInt(machines.size());
      if (network.isPresent()
          && random.nextBoolean()
          && !reconnections.containsKey(partitionedIndex)) {
        network.get().setDisconnected(partitionedIndex, true);
        int seconds = List.of(2, 5, 30, 85).get(random.nextInt(4));
        reconnections.put(
            partitionedIndex,
            CompletableFuture.runAsync(
                () -> network.get().setDisconnected(partitionedIndex, false),
                CompletableFuture.delayedExecutor(seconds, TimeUnit.SECONDS)));
      }
      sleepMillis(random.nextInt(network.isPresent() ? 6_000 : 1_000));
      victim.killProcess();
      victim.startProcess();
    }
    reconnections.values().forEach(CompletableFuture::join);
  }

  private static void sleepMillis(long millis) {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
  }

  private static long countJobs(Machine queue) {
    return queue.pool().runSuccessfully("condor_q", "-af", "ProcId").lines().count();
  }

  /** Fails only when no job has ended for a long time. */
  private static void awaitEmptyQueue(Machine queue) {
    for (long remainingCount = countJobs(queue);
        remainingCount > 0;
        remainingCount = countJobs(queue)) {
      long previousCount = remainingCount;
      assertThat(queue.pool().runSuccessfully("condor_q", "-hold", "-af", "HoldReason")).isEmpty();
      queue.pool().waitUntil("another job ends", () -> countJobs(queue) < previousCount);
      sleepMillis(200);
    }
  }

  private void assertJobsCompletedOnce(TestPool queue, int jobCount) throws IOException {
    List<String> expected =
        IntStream.range(0, jobCount).mapToObj(job -> job + " 4 0").sorted().toList();
    assertThat(
            queue
                .runSuccessfully("condor_history", "-af", "ProcId", "JobStatus", "ExitCode")
                .lines()
                .sorted())
        .as("seed %d", seed)
        .isEqualTo(expected);
    List<String> terminatedJobIds =
        queue
            .readFile("jobs.log")
            .lines()
            .filter(line -> line.startsWith("005 "))
            .map(line -> DelimitedLists.split(line).get(1))
            .toList();
    assertThat(terminatedJobIds).as("seed %d", seed).hasSize(jobCount).doesNotHaveDuplicates();
    for (int job = 0; job < jobCount; job++) {
      assertThat(queue.readFile("out/said." + job)).isEqualTo("job " + job + "\n");
      assertThat(queue.readFile("out/made." + job).equals(queue.root + "\n" + createInput(job)))
          .as("the file of job %d, seed %d", job, seed)
          .isTrue();
    }
    assertThat(
            DirectoryTrees.listEntries(queue.workDirectory.resolve("out")).stream()
                .map(file -> file.getFileName().toString())
                .filter(name -> !name.matches("(said|made)\\.\\d+")))
        .containsExactly(".keep");
  }
}
