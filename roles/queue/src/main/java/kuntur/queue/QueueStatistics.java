package kuntur.queue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;
import kuntur.pool.NameLists;
import kuntur.pool.RoleNames;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.queue.settings.QueueSettings;
import org.jspecify.annotations.Nullable;

/**
 * Counts the jobs that are visible to queries, and advertises the counts in the scheduler and
 * submitter ads.
 */
final class QueueStatistics {
  private static final Duration ADVERTISE_DELAY = Duration.ofMillis(200);

  private final MessageBus messageBus;
  private final Supplier<QueueSettings> settings;
  private final long startTime;
  private final CoalescingTimer advertiseTimer;
  private final Map<String, JobStatusCounts> countsBySubmitter = new TreeMap<>();
  private final Map<String, JobStatusCounts> countsByOwner = new ConcurrentHashMap<>();
  private final JobStatusCounts totalCounts = new JobStatusCounts();
  private final Map<String, ClassAd> cronAds = new TreeMap<>();

  QueueStatistics(EventLoop loop, MessageBus messageBus, Supplier<QueueSettings> settings) {
    this.messageBus = messageBus;
    this.settings = settings;
    startTime = loop.getEpochSeconds();
    advertiseTimer = new CoalescingTimer(loop, this::advertiseAds);
  }

  void handleVisibleAdChange(@Nullable ClassAd before, @Nullable ClassAd after) {
    countJob(before, -1);
    countJob(after, 1);
    advertiseTimer.scheduleWithin(ADVERTISE_DELAY);
  }

  private void countJob(@Nullable ClassAd job, int delta) {
    if (job != null) {
      JobStatus status = JobStatus.of(job);
      totalCounts.add(status, delta);
      countsByOwner
          .computeIfAbsent(job.getString(JobAttributes.OWNER, ""), _ -> new JobStatusCounts())
          .add(status, delta);
      countsBySubmitter
          .computeIfAbsent(
              NameLists.getSubmitterName(job, settings.get().uidDomain()),
              _ -> new JobStatusCounts())
          .add(status, delta);
    }
  }

  /** Returns the counts of {@code owner}, or of all jobs if it is empty. Thread-safe. */
  JobStatusCounts getStatusCounts(Optional<String> owner) {
    return owner
        .map(name -> countsByOwner.getOrDefault(name, new JobStatusCounts()))
        .orElse(totalCounts);
  }

  void putCronAd(String script, ClassAd values) {
    cronAds.put(script, values);
    advertiseTimer.scheduleNow();
  }

  void removeCronAds(Predicate<String> scripts) {
    cronAds.keySet().removeIf(scripts);
    advertiseTimer.scheduleNow();
  }

  void advertiseAds() {
    QueueSettings queueSettings = settings.get();
    countsBySubmitter.values().removeIf(statusCounts -> statusCounts.getTotal() == 0);
    ClassAd.Builder queueAd = ClassAd.builder();
    cronAds.values().forEach(queueAd::setAll);
    queueAd
        .setAll(queueSettings.extraAttributes())
        .setAll(
            RoleNames.createDaemonAd(
                    "Scheduler",
                    queueSettings.name(),
                    queueSettings.host(),
                    queueSettings.address())
                .build());
    queueAd
        .set(DaemonAttributes.SCHEDD_IP_ADDR, queueSettings.address())
        .set(DaemonAttributes.DAEMON_START_TIME, startTime)
        .set(DaemonAttributes.NUM_USERS, countsBySubmitter.size());
    List<ClassAd> ads =
        new ArrayList<>(
            List.of(
                withCounts(
                    queueAd.set(DaemonAttributes.TOTAL_JOB_ADS, totalCounts.getTotal()),
                    "Total",
                    totalCounts)));
    countsBySubmitter.forEach((name, statusCounts) ->
        ads.add(
            withCounts(
                RoleNames.createDaemonAd(
                        "Submitter", name, queueSettings.host(), queueSettings.address())
                    .set(SubmitterAttributes.SCHEDD_NAME, queueSettings.name()),
                "",
                statusCounts)));
    messageBus.sendToManager(
        new ManagerMessage.Advertise(
            ManagerMessage.Advertise.getQueueSource(queueSettings.name()), ads));
  }

  private static ClassAd withCounts(
      ClassAd.Builder ad, String prefix, JobStatusCounts statusCounts) {
    return ad.set(
            prefix + SubmitterAttributes.RUNNING_JOBS,
            statusCounts.getCount(JobStatus.RUNNING) + statusCounts.getCount(JobStatus.SUSPENDED))
        .set(prefix + SubmitterAttributes.IDLE_JOBS, statusCounts.getCount(JobStatus.IDLE))
        .set(prefix + SubmitterAttributes.HELD_JOBS, statusCounts.getCount(JobStatus.HELD))
        .set(prefix + "RemovedJobs", statusCounts.getCount(JobStatus.REMOVED))
        .build();
  }
}
