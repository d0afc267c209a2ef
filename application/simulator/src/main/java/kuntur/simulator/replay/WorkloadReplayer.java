package kuntur.simulator.replay;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.config.Config;
import kuntur.manager.Accountant;
import kuntur.match.analysis.JobMatchAnalyzer;
import kuntur.pool.CallerIdentity;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;
import kuntur.pool.MatchAnalysis;
import kuntur.pool.NewCluster;
import kuntur.pool.Refusal;
import kuntur.queue.JobService;
import kuntur.simulator.SimulatedPool;
import kuntur.simulator.SimulationScheduler;

/**
 * Replays a workload through the real roles, on a virtual clock.
 *
 * @param priorities the ads that {@code condor_userprio -long} printed, as the users' initial state
 * @param timeLimit the simulated time after which to stop, even if jobs remain
 */
public record WorkloadReplayer(
    RecordedMachines machines,
    ReplayWorkload workload,
    List<ClassAd> priorities,
    Duration timeLimit,
    long seed) {
  private static final Duration STEP = Duration.ofMinutes(1);

  /** Jobs that have been idle this long while nothing runs are assumed never to start. */
  private static final Duration IDLE_TIMEOUT = Duration.ofHours(24);

  /** Loads a configuration file as the simulated pool will. */
  public static Config loadConfig(Path file, Map<String, String> callerEnv) {
    Map<String, String> env = new HashMap<>(callerEnv);
    env.keySet().removeIf(name -> name.matches("(?i)_CONDOR_.*"));
    env.put("CONDOR_CONFIG", file.toString());
    env.put("_CONDOR_SCHEDD_NAME", SimulatedPool.QUEUE);
    return Config.load(env, requireNonNull(file.toAbsolutePath().getParent()));
  }

  public ReplayResult replay(String title, Config config) {
    SimulationScheduler scheduler =
        new SimulationScheduler(seed, workload.getStartTime().minus(STEP));
    SimulatedPool pool = new SimulatedPool(scheduler, config, 1);
    machines.createMachineSettings(config.forSubsystem("STARTD")).forEach(pool::addMachine);
    priorities.forEach(accountingAd -> restoreAccount(pool, accountingAd));
    scheduler.runFor(STEP);

    ReplayResult result =
        new ReplayResult(title, machines.getCoreCount(), workload.getStartTime().getEpochSecond());
    List<ReplayWorkload.JobArrival> arrivals = workload.getArrivals();
    arrivals.forEach(arrival ->
        scheduler.schedule(
            1000 * arrival.submitTime(), () -> submitArrival(pool, arrival, result)));
    Instant end = workload.getStartTime().plus(timeLimit);
    Instant lastArrival = workload.getStartTime().plusSeconds(arrivals.getLast().submitTime());
    Instant lastBusy = lastArrival;
    while (scheduler.instant().isBefore(end)
        && scheduler.instant().isBefore(lastBusy.plus(IDLE_TIMEOUT))) {
      scheduler.runFor(STEP);
      int recordCount = pool.getStore().drainHistory(result::addHistoryRecord);
      JobStatusCounts statusCounts = pool.getJobService().getStatusCounts(Optional.empty());
      if (scheduler.instant().isAfter(lastArrival.plusSeconds(1))) {
        lastBusy =
            recordCount
                        + statusCounts.getCount(JobStatus.RUNNING)
                        + statusCounts.getCount(JobStatus.SUSPENDED)
                    > 0
                ? scheduler.instant()
                : lastBusy;
        end = statusCounts.getTotal() == 0 ? scheduler.instant() : end;
      }
    }
    boolean isTruncated = lastBusy.plus(STEP).isAfter(scheduler.instant());
    if (!isTruncated) {
      explainFirstIdleJob(pool, result);
    }
    result.recordRemainingJobs(
        pool.getStore().getJobs(), isTruncated ? scheduler.instant().getEpochSecond() : 0);
    return result;
  }

  private static void explainFirstIdleJob(SimulatedPool pool, ReplayResult result) {
    for (ClassAd job : pool.getStore().getJobs()) {
      if (JobStatus.of(job) == JobStatus.IDLE) {
        MatchAnalysis analysis =
            new JobMatchAnalyzer(job, Evaluator.SYSTEM)
                .analyzeSlots(
                    pool.getManager().getCollector().streamSlots().toList(),
                    pool.getManager().findBlockers(job));
        result.addWarning(
            "a job of "
                + job.getString(JobAttributes.OWNER, "")
                + " never started: "
                + analysis.sentence());
        return;
      }
    }
  }

  private static void submitArrival(
      SimulatedPool pool, ReplayWorkload.JobArrival arrival, ReplayResult result) {
    JobService queue = pool.getJobService();
    try {
      NewCluster cluster =
          new NewCluster(queue.allocateClusterId(), arrival.clusterAd(), arrival.jobs());
      var _ = queue.submitClusters(new CallerIdentity(arrival.owner(), false), List.of(cluster));
    } catch (Refusal e) {
      result.recordRejection(arrival.jobs().size(), String.valueOf(e.getMessage()));
    }
  }

  private static void restoreAccount(SimulatedPool pool, ClassAd accountingAd) {
    String name =
        accountingAd.getString(CommonAttributes.NAME, "").replaceFirst("@.*", "")
            + "@"
            + pool.getJobService().getSettings().uidDomain();
    double factor = accountingAd.getDouble(SubmitterAttributes.PRIORITY_FACTOR, 0);
    if (factor >= 1 && !accountingAd.getBoolean(SubmitterAttributes.IS_ACCOUNTING_GROUP, false)) {
      Map.of(
              Accountant.AccountSetting.FACTOR,
              factor,
              Accountant.AccountSetting.PRIORITY,
              accountingAd.getDouble(SubmitterAttributes.PRIORITY, 0) / factor,
              Accountant.AccountSetting.FLOOR,
              accountingAd.getDouble(SubmitterAttributes.FLOOR, 0),
              Accountant.AccountSetting.CEILING,
              accountingAd.getDouble(SubmitterAttributes.CEILING, 0))
          .forEach((setting, value) -> {
            var _ = pool.getManager().getAccountant().setValue(name, setting, Math.max(0, value));
          });
    }
  }
}
