package kuntur.simulator.replay;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Refusal;
import kuntur.pool.Universe;
import kuntur.simulator.SimulationScheduler;

/** Jobs with their submission times and run times. The workload is the same under every policy. */
public final class ReplayWorkload {
  private static final double MAX_SECONDS = 1e9;
  private static final List<String> RUN_TIME_SOURCES =
      List.of(
          JobAttributes.SIM_SECONDS,
          JobAttributes.LAST_REMOTE_WALL_CLOCK_TIME,
          JobAttributes.COMMITTED_TIME,
          JobAttributes.REMOTE_WALL_CLOCK_TIME);

  /**
   * Attributes that record the original run's outcome, or name the files that the job would write.
   */
  private static final Pattern EXCLUDED_ATTRIBUTES =
      Pattern.compile(
          "(?i)(Kuntur|Last|JobCurrent|Remote|Cumulative|Committed|Exit|Hold|Vacate|OnExit|Cron|JobMaterialize).*"
              + "|Job(Last)?StartDate|CompletionDate|FailedMachines|LeaveJobInQueue|UserLog"
              + "|DAGManNodesLog|Out|Err");

  private static final Pattern COUNTER_ATTRIBUTES =
      Pattern.compile("(?i)Num(Job|Shadow|Vacates$|Holds$|SystemHolds|Restarts).*|JobRunCount");

  /**
   * Jobs that one user submits together. {@code submitTime} is in seconds: an epoch time in {@code
   * historyArrivals}, and otherwise relative to the start.
   */
  record JobArrival(long submitTime, String owner, ClassAd clusterAd, List<ClassAd> jobs) {}

  private final List<JobArrival> submitFileArrivals = new ArrayList<>();
  private final List<JobArrival> historyArrivals = new ArrayList<>();
  private final Evaluator evaluator;
  private int skippedCount;

  public ReplayWorkload(long seed) {
    evaluator =
        new Evaluator(
            InstantSource.fixed(SimulationScheduler.DEFAULT_START_TIME),
            new SplittableRandom(seed));
  }

  /** Adds the jobs that {@code condor_history -long} printed. */
  public void addHistory(List<ClassAd> history) {
    Comparator<ClassAd> order = Comparator.comparing(JobId::of);
    for (ClassAd historyAd : history.stream().sorted(order).toList()) {
      double seconds =
          RUN_TIME_SOURCES.stream()
              .mapToDouble(name -> historyAd.getDouble(name, 0))
              .filter(time -> time > 0)
              .findFirst()
              .orElse(0);
      boolean hasRun = seconds > 0 || JobStatus.of(historyAd) == JobStatus.COMPLETED;
      if (hasRun && needsSlot(historyAd) && historyAd.getLong(JobAttributes.Q_DATE, 0) > 0) {
        historyArrivals.add(
            new JobArrival(
                historyAd.getLong(JobAttributes.Q_DATE, 0),
                historyAd.getString(JobAttributes.OWNER, "nobody"),
                resetRunState(historyAd),
                List.of(toIdleJob(ClassAd.EMPTY, seconds))));
      } else {
        skippedCount++;
      }
    }
  }

  /** Adds a submit file's jobs. Throws a {@link Refusal} if one has no run time. */
  public void addSubmitFileJobs(List<ClassAd> jobs, String user) {
    IdentityHashMap<ClassAd, ClassAd> clusters = new IdentityHashMap<>();
    for (ClassAd job : jobs) {
      double seconds =
          evaluator.evaluate(JobAttributes.SIM_SECONDS, job, null).asDouble().orElse(-1);
      if (!(seconds >= 0)) {
        throw new Refusal(
            ErrorCode.INVALID_ARGUMENT,
            "a job has no run time; add a line such as +SimSeconds = 600 + random(1200)");
      } else if (!needsSlot(job)) {
        skippedCount++;
        continue;
      }
      String owner = job.getString(JobAttributes.SIM_OWNER, user);
      double delay =
          evaluator.evaluate(JobAttributes.SIM_SUBMIT_SECONDS, job, null).asDouble().orElse(0);
      long submitTime = (long) Math.max(0, Math.min(delay, MAX_SECONDS));
      ClassAd clusterAd =
          clusters.computeIfAbsent(
              requireNonNullElse(job.parent(), ClassAd.EMPTY), ReplayWorkload::resetRunState);
      JobArrival last = submitFileArrivals.isEmpty() ? null : submitFileArrivals.getLast();
      if (last == null
          || last.submitTime() != submitTime
          || !last.owner().equals(owner)
          || !last.clusterAd().equals(clusterAd)) {
        submitFileArrivals.add(new JobArrival(submitTime, owner, clusterAd, new ArrayList<>()));
      }
      ClassAd procAd = resetRunState(job.getOwnAttributes());
      // Submit set AcctGroupUser to the user who runs the simulation; replace it with the simulated
      // owner.
      if (job.has(JobAttributes.ACCT_GROUP)
          && job.getString(JobAttributes.ACCT_GROUP_USER, "").equals(user)) {
        procAd =
            procAd
                .with(JobAttributes.ACCT_GROUP_USER, owner)
                .with(
                    JobAttributes.ACCOUNTING_GROUP,
                    job.getString(JobAttributes.ACCT_GROUP, "") + "." + owner);
      }
      submitFileArrivals.getLast().jobs().add(toIdleJob(procAd, seconds));
    }
  }

  /** Returns the number of jobs skipped because they never ran, or need no slot. */
  public int getSkippedCount() {
    return skippedCount;
  }

  public boolean isEmpty() {
    return submitFileArrivals.isEmpty() && historyArrivals.isEmpty();
  }

  Instant getStartTime() {
    return historyArrivals.stream()
        .map(arrival -> Instant.ofEpochSecond(arrival.submitTime()))
        .min(Comparator.naturalOrder())
        .orElse(SimulationScheduler.DEFAULT_START_TIME);
  }

  /** Returns all arrivals, earliest first, with times relative to the start. */
  List<JobArrival> getArrivals() {
    long start = getStartTime().getEpochSecond();
    Stream<JobArrival> shifted =
        historyArrivals.stream()
            .map(arrival ->
                new JobArrival(
                    arrival.submitTime() - start,
                    arrival.owner(),
                    arrival.clusterAd(),
                    arrival.jobs()));
    return Stream.concat(submitFileArrivals.stream(), shifted)
        .sorted(Comparator.comparingLong(JobArrival::submitTime))
        .toList();
  }

  private static boolean needsSlot(ClassAd job) {
    return Universe.find(job).filter(universe -> !universe.isLocal()).isPresent();
  }

  private static ClassAd toIdleJob(ClassAd job, double seconds) {
    return job.with(JobAttributes.JOB_STATUS, JobStatus.IDLE.code)
        .with(JobAttributes.SIM_SECONDS, Math.min(seconds, MAX_SECONDS));
  }

  private static ClassAd resetRunState(ClassAd job) {
    ClassAd.Builder ad = ClassAd.builder();
    job.forEach((name, value) -> {
      if (COUNTER_ATTRIBUTES.matcher(name).matches()) {
        ad.set(name, 0);
      } else if (!EXCLUDED_ATTRIBUTES.matcher(name).matches()) {
        ad.set(name, value);
      }
    });
    return ad.build();
  }
}
