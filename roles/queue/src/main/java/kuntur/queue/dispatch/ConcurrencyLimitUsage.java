package kuntur.queue.dispatch;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import kuntur.pool.ConcurrencyLimits;
import kuntur.pool.GangAttributes;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.queue.jobs.QueuedJob;

/**
 * The concurrency limit usage of the queue's jobs. A job counts from its match until its last node
 * ends.
 */
public final class ConcurrencyLimitUsage {
  private final EventLoop loop;
  private final MessageBus messageBus;
  private final Supplier<ManagerMessage> reportSupplier;
  private final CoalescingTimer reportTimer;
  private final Map<QueuedJob, Map<String, Double>> usageByJob = new HashMap<>();
  private final Map<String, Double> totals = new TreeMap<>();

  public ConcurrencyLimitUsage(
      EventLoop loop, MessageBus messageBus, String queue, LongSupplier lastMatchNumber) {
    this.loop = loop;
    this.messageBus = messageBus;
    reportSupplier =
        () ->
            new ManagerMessage.LimitsInUse(queue, Map.copyOf(totals), lastMatchNumber.getAsLong());
    reportTimer = new CoalescingTimer(loop, this::sendReport);
  }

  /** Replaces the job's usage. An empty map releases it. */
  void setJobUsage(QueuedJob job, Map<String, Double> weights) {
    Map<String, Double> previousWeights =
        weights.isEmpty() ? usageByJob.remove(job) : usageByJob.put(job, weights);
    if (previousWeights != null || !weights.isEmpty()) {
      ConcurrencyLimits.addWeights(totals, requireNonNullElse(previousWeights, Map.of()), -1);
      ConcurrencyLimits.addWeights(totals, weights, 1);
      reportTimer.scheduleNow();
    }
  }

  /** Counts a running job whose match is unknown, by the limits that its ad names. */
  void countRunningJob(QueuedJob job) {
    Map<String, Double> weights = new TreeMap<>();
    ConcurrencyLimits.addWeights(
        weights,
        ConcurrencyLimits.of(job.getAd(), null, loop.getEvaluator()),
        GangAttributes.getNodeCount(job.getAd()));
    setJobUsage(job, weights);
  }

  void scheduleReport() {
    reportTimer.scheduleNow();
  }

  void sendReport() {
    messageBus.sendToManager(reportSupplier.get());
  }
}
