package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.CallerIdentity;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Selector;
import kuntur.queue.store.HistoryQuery;
import kuntur.queue.store.HistoryRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Checks the storage guarantees under crashes, network partitions and a full disk. A failure
 * reports its seed.
 */
class StorageGuaranteesTest {
  private static final long SEED_COUNT =
      Long.getLong("kuntur.seeds", Boolean.getBoolean("kuntur.slow") ? 1000 : 150);
  private static final Pattern EVENT_PATTERN =
      Pattern.compile("(?m)^(\\d{3}) \\((\\d+)\\.(\\d+)\\.000\\) ");
  private static final List<JobAction> ACTIONS = List.of(JobAction.values());
  private static final int JOBS_PER_CLUSTER = 6;
  private static final String SUBMIT_DESCRIPTION =
      """
      output = /out/$(Cluster).$(Process)
      log = /log
      dagman_log = /nodes
      job_lease_duration = 20
      max_retries = 3
      +SimSeconds = random(4.0)
      +SimLeavingSeconds = random(2.0)
      +SimExitCode = random(5) == 0 ? 1 : 0
      queue %d
      """
          .formatted(JOBS_PER_CLUSTER);

  private SimulationScheduler scheduler;
  private SimulatedPool pool;
  private final List<String> processes =
      new ArrayList<>(List.of(SimulatedPool.MANAGER, SimulatedPool.QUEUE));
  private final Set<Integer> acknowledged = new TreeSet<>();
  private final Set<JobId> removed = new TreeSet<>();

  static LongStream seeds() {
    // With these seeds, two identical events with the same timestamp occur on either side of a
    // recovery.
    return LongStream.concat(LongStream.of(3032, 3488, 9104), LongStream.range(0, SEED_COUNT))
        .distinct();
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everyAcknowledgedJobEndsOnceWithItsOwnOutputAndEvents(long seed) {
    scheduler = new SimulationScheduler(seed);
    pool = new SimulatedPool(scheduler, "", (int) (seed % 4 * 20));
    processes.addAll(pool.addMachines("whole", 2, "NUM_CPUS = 3\nRANK = TARGET.Owner == \"ana\""));
    processes.addAll(
        pool.addMachines("static", 1, "NUM_CPUS = 2\nSLOT_TYPE_0_PARTITIONABLE = false"));
    pool.getFiles().setLogListener(this::assertOutputsPrecedeTheirEvents);
    pool.setCrashProbability(seed % 3 * 0.02);
    for (int step = 0; step < 60; step++) {
      performRandomOperation();
      scheduler.runFor(
          Duration.ofMillis(
              scheduler.getRandom().nextInt(scheduler.getRandom().nextBoolean() ? 30 : 3000)));
      assertAcknowledgedJobsAreVisible();
    }
    recoverAndDrainQueue();
    assertFinalRecordsAndEvents();
    assertThat(pool.getRunners().values()).allMatch(runner -> runner.getSandboxCount() == 0);
    assertThat(pool.getManager().getCollector().streamSlots())
        .hasSize(4)
        .noneMatch(slot -> slot.has("ClaimName"));
    assertThat(pool.getStore().hasPendingDeliveries()).isFalse();
  }

  private void performRandomOperation() {
    RandomGenerator random = scheduler.getRandom();
    String process = processes.get(random.nextInt(processes.size()));
    long delayMillis = random.nextInt(random.nextInt(4) == 0 ? 90_000 : 3_000);
    switch (random.nextInt(10)) {
      case 0, 1 -> {
        pool.killProcess(process);
        scheduler.schedule(delayMillis, () -> pool.startProcess(process));
      }
      case 2 -> {
        pool.setPartitioned(process, true);
        scheduler.schedule(delayMillis, () -> pool.setPartitioned(process, false));
      }
      case 3 -> {
        pool.getStore().setDiskFull(true);
        scheduler.schedule(delayMillis / 10, () -> pool.getStore().setDiskFull(false));
      }
      case 4, 5, 6 -> applyToRandomJob(ACTIONS.get(random.nextInt(ACTIONS.size())));
      default -> {
        var _ =
            pool.submitJobs(random.nextBoolean() ? "ana" : "bo", SUBMIT_DESCRIPTION)
                .thenAccept(acknowledged::add);
      }
    }
  }

  private void applyToRandomJob(JobAction action) {
    List<ClassAd> jobs = pool.isUp(SimulatedPool.QUEUE) ? queryJobs() : List.of();
    if (!jobs.isEmpty()) {
      JobId id = JobId.of(jobs.get(scheduler.getRandom().nextInt(Math.min(jobs.size(), 10))));
      var _ =
          pool.getJobService()
              .applyAction(
                  new CallerIdentity("root", true), action, Selector.of(List.of(id)), "", 0)
              .thenAccept(outcomes -> {
                if (action == JobAction.REMOVE && outcomes.get(id) == JobAction.Outcome.DONE) {
                  removed.add(id);
                }
              });
    }
  }

  private List<ClassAd> queryJobs() {
    List<ClassAd> jobs = new ArrayList<>();
    pool.getJobService().queryJobs(SimulatedPoolFixture.ADMINISTRATOR, Selector.ALL, jobs::add);
    return jobs;
  }

  private void recoverAndDrainQueue() {
    pool.setCrashProbability(0);
    scheduler.runFor(Duration.ofSeconds(100));
    for (int round = 0; round < 3; round++) {
      for (JobAction action : List.of(JobAction.RELEASE, JobAction.CONTINUE)) {
        var _ =
            pool.getJobService()
                .applyAction(new CallerIdentity("root", true), action, Selector.ALL, "", 0);
      }
      scheduler.runFor(Duration.ofMinutes(10));
    }
    assertThat(queryJobs()).as("jobs left in the queue").isEmpty();
  }

  private void assertAcknowledgedJobsAreVisible() {
    if (pool.isUp(SimulatedPool.QUEUE)) {
      Set<JobId> visibleJobs = queryJobs().stream().map(JobId::of).collect(Collectors.toSet());
      try {
        pool.getJobService()
            .readHistory(
                new CallerIdentity("root", true),
                new HistoryQuery(List.of(), false, true),
                job -> {
                  visibleJobs.add(JobId.of(job));
                  return true;
                });
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      acknowledged.forEach(cluster -> assertThat(visibleJobs).containsAll(getJobIds(cluster)));
    }
  }

  private void assertOutputsPrecedeTheirEvents(String appended) {
    for (Matcher event = EVENT_PATTERN.matcher(appended); event.find(); ) {
      if (event.group(1).equals("005")) {
        assertThat(pool.getFiles().readFile("/out/" + parseJobId(event))).isNotEmpty();
      }
    }
  }

  private void assertFinalRecordsAndEvents() {
    Map<JobId, List<ClassAd>> finalRecords =
        pool.getStore().getHistory().stream()
            .filter(HistoryRecord::endsJob)
            .map(HistoryRecord::job)
            .collect(Collectors.groupingBy(JobId::of));
    Set<Integer> clusters =
        finalRecords.keySet().stream().map(JobId::cluster).collect(Collectors.toSet());
    assertThat(clusters).containsAll(acknowledged);
    clusters.forEach(
        cluster -> assertThat(finalRecords).containsKeys(getJobIds(cluster).toArray(JobId[]::new)));

    String log = pool.getFiles().readFile("/log");
    assertThat(pool.getFiles().readFile("/nodes")).as("the jobs' other log").isEqualTo(log);
    Map<JobId, StringBuilder> eventSequences = new HashMap<>();
    for (String entry :
        log.isEmpty() ? List.<String>of() : List.of(log.split("(?<=\n\\.\\.\\.\n)"))) {
      Matcher event = EVENT_PATTERN.matcher(entry);
      assertThat(event.lookingAt()).as(entry).isTrue();
      eventSequences
          .computeIfAbsent(parseJobId(event), _ -> new StringBuilder())
          .append(Integer.parseInt(event.group(1)))
          .append(' ');
      assertThat(event.find()).as(entry).isFalse();
    }
    assertThat(eventSequences.keySet()).isEqualTo(finalRecords.keySet());
    finalRecords.forEach((id, records) -> {
      assertThat(records).as("final history records of " + id).hasSize(1);
      ClassAd job = records.getFirst();
      boolean completed = JobStatus.of(job) == JobStatus.COMPLETED;
      String runPattern = "1 (10 11 )*(10 )?";
      assertThat(eventSequences.get(id))
          .as("events of " + id)
          .matches(
              "0 ((" + runPattern + "4 )|12 13 )*" + (completed ? runPattern + "5 " : "(12 )?9 "));
      assertThat(completed && removed.contains(id)).as("a removed job completed").isFalse();
      if (completed) {
        assertThat(pool.getFiles().readFile("/out/" + id))
            .isEqualTo(job.getString(JobAttributes.KUNTUR_ATTEMPT, ""));
        assertThat(pool.getFiles().getPaths())
            .noneMatch(name -> name.startsWith("/out/" + id + ".staged"));
      }
    });
  }

  private static JobId parseJobId(Matcher event) {
    return new JobId(Integer.parseInt(event.group(2)), Integer.parseInt(event.group(3)));
  }

  private static List<JobId> getJobIds(int cluster) {
    return IntStream.range(0, JOBS_PER_CLUSTER).mapToObj(proc -> new JobId(cluster, proc)).toList();
  }
}
