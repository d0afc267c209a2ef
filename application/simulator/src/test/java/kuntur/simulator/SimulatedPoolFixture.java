package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.manager.Accountant;
import kuntur.match.analysis.JobMatchAnalyzer;
import kuntur.pool.CallerIdentity;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.Selector;
import kuntur.queue.JobAttributeEditor;
import kuntur.queue.store.HistoryRecord;

/** A simulated pool, with helpers to control and query it. */
abstract class SimulatedPoolFixture {
  static final String STATIC_SLOTS_CONFIG = "SLOT_TYPE_0_PARTITIONABLE = false\n";
  static final String ENDLESS_JOB = "+SimSeconds = 1e7\n";
  static final CallerIdentity ADMINISTRATOR = new CallerIdentity("root", true);

  final SimulationScheduler scheduler = new SimulationScheduler(1);
  SimulatedPool pool;

  /** Starts a pool with one machine, {@code m0}. The configuration is for all roles. */
  void startPool(String configuration) {
    pool = new SimulatedPool(scheduler, configuration, 1);
    pool.addMachines("m", 1, configuration);
    advanceSeconds(1);
  }

  void advanceSeconds(double seconds) {
    scheduler.runFor(Duration.ofMillis((long) (1000 * seconds)));
  }

  <T> T awaitResult(CompletableFuture<T> future) {
    assertThat(scheduler.runUntil(future::isDone, Duration.ofMinutes(1))).isTrue();
    advanceSeconds(0.5);
    return future.join();
  }

  /** Submits {@code description}, and returns the id of its first job. */
  JobId submitJobs(String owner, String description) {
    return new JobId(awaitResult(pool.submitJobs(owner, description)), 0);
  }

  JobAction.Outcome applyAction(JobAction action, JobId job) {
    return awaitResult(
            pool.getJobService()
                .applyAction(ADMINISTRATOR, action, Selector.of(List.of(job)), "asked", 0))
        .values()
        .iterator()
        .next();
  }

  void editJob(JobId job, String name, String value) {
    awaitResult(
        pool.getJobService()
            .editJobs(
                ADMINISTRATOR,
                List.of(
                    new JobAttributeEditor.Edit(
                        Selector.of(List.of(job)), name, Optional.of(Expr.parse(value))))));
  }

  void updateMachineAd(String ad) {
    pool.getMachine("m0").getSlotManager().setAttributes(ClassAd.parse(ad));
    advanceSeconds(0.5);
  }

  void setAccountValue(String name, Accountant.AccountSetting setting, double value) {
    awaitResult(pool.getManager().getAccountant().setValue(name + "@sim", setting, value));
  }

  List<ClassAd> queryJobs(String constraint) {
    List<ClassAd> found = new ArrayList<>();
    pool.getJobService().queryJobs(ADMINISTRATOR, Selector.of(Expr.parse(constraint)), found::add);
    return found;
  }

  /** Returns the job's ad from the queue, or else from the history. */
  ClassAd findJob(JobId id) {
    Stream<ClassAd> historyAds =
        pool.getStore().getHistory().reversed().stream()
            .map(HistoryRecord::job)
            .filter(job -> JobId.of(job).equals(id));
    return Stream.concat(queryJobs(Selector.createConstraint(id).toString()).stream(), historyAds)
        .findFirst()
        .orElseThrow();
  }

  void assertJob(JobId id, String condition) {
    assertThat(Evaluator.SYSTEM.evaluate(Expr.parse(condition), findJob(id)).isTrue())
        .as(() -> condition + " of " + findJob(id).getOwnAttributes())
        .isTrue();
  }

  /** Returns the number of cores claimed by the owner or accounting name {@code name}. */
  long countCores(String name) {
    return querySlots("RemoteSubmitter == \"" + name + "@sim\"").stream()
        .mapToLong(slot -> slot.getLong("Cpus", 0))
        .sum();
  }

  List<ClassAd> querySlots(String constraint) {
    Expr predicate = Expr.parse(constraint);
    return pool.getManager()
        .getCollector()
        .streamSlots()
        .filter(slot -> Evaluator.SYSTEM.evaluate(predicate, slot).isTrue())
        .toList();
  }

  String getAnalysisSummary(JobId id) {
    return new JobMatchAnalyzer(findJob(id), Evaluator.SYSTEM)
        .analyzeSlots(querySlots("true"), pool.getManager().findBlockers(findJob(id)))
        .sentence();
  }
}
