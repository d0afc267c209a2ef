package kuntur.queue.autocluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.pool.NameLists;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.pool.slot.AutoclusterKeyFactory;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.settings.QueueSettings;

/**
 * Tracks the jobs that need a slot, and reports them to the manager: increases at once, decreases
 * after a short delay.
 */
public final class ResourceRequestTracker {
  private static final Duration DECREASE_REPORT_DELAY = Duration.ofMillis(100);

  /**
   * The maximum number of a submitter's autoclusters that are tested for claim reuse before the
   * claim is released.
   */
  private static final int MAX_REUSE_CANDIDATES = 64;

  private final MessageBus messageBus;
  private final Supplier<QueueSettings> settings;
  private final Map<String, SubmitterAutoclusters> submitters = new HashMap<>();
  private final IdentityHashMap<QueuedJob, Autocluster> autoclustersByJob = new IdentityHashMap<>();
  private final Set<QueuedJob> preemptingJobs = new HashSet<>();
  private final Set<SubmitterAutoclusters> unreportedSubmitters = new LinkedHashSet<>();
  private final CoalescingTimer reportTimer;
  private AutoclusterKeyFactory keyFactory = new AutoclusterKeyFactory(List.of(), false);
  private long lastAutoclusterId;
  private long lastMatchNumber;

  public ResourceRequestTracker(
      EventLoop loop, MessageBus messageBus, Supplier<QueueSettings> settings) {
    this.messageBus = messageBus;
    this.settings = settings;
    reportTimer = new CoalescingTimer(loop, this::sendRequests);
  }

  /**
   * Adds a job unless it is present. {@code isPreempting} means that it waits for a victim to
   * vacate.
   */
  public void addJob(QueuedJob job, boolean isPreempting) {
    if (autoclustersByJob.containsKey(job)) {
      return;
    }
    SubmitterAutoclusters submitter =
        submitters.computeIfAbsent(
            NameLists.getSubmitterName(job.getAd(), settings.get().uidDomain()),
            SubmitterAutoclusters::new);
    Autocluster autocluster =
        submitter.autoclustersByKey.computeIfAbsent(
            keyFactory.computeKey(job.getAd()),
            key -> new Autocluster(++lastAutoclusterId, key, submitter, job));
    submitter.addJob(autocluster, job);
    autoclustersByJob.put(job, autocluster);
    if (isPreempting) {
      preemptingJobs.add(job);
      autocluster.preemptingCount++;
    }
    unreportedSubmitters.add(submitter);
    reportTimer.scheduleNow();
  }

  public void removeJob(QueuedJob job) {
    Autocluster autocluster = autoclustersByJob.remove(job);
    if (autocluster != null) {
      autocluster.preemptingCount -= preemptingJobs.remove(job) ? 1 : 0;
      autocluster.submitter.removeJob(autocluster, job);
      unreportedSubmitters.add(autocluster.submitter);
      reportTimer.scheduleWithin(
          autocluster.getJobs().isEmpty() ? Duration.ZERO : DECREASE_REPORT_DELAY);
    }
  }

  /**
   * Returns the job that a match is for. A job that waits for a victim may switch to a free slot.
   * For a gang, only the match of node 0 returns the job.
   */
  public Optional<QueuedJob> findJobForMatch(QueueMessage.Match match) {
    lastMatchNumber = match.number();
    SubmitterAutoclusters submitter =
        submitters.computeIfAbsent(match.submitter(), SubmitterAutoclusters::new);
    unreportedSubmitters.add(submitter);
    reportTimer.scheduleWithin(DECREASE_REPORT_DELAY);
    Autocluster autocluster = submitter.reportedById.get(match.autoclusterId());
    if (autocluster == null || match.node() > 0) {
      reportTimer.scheduleNow();
      return Optional.empty();
    }
    return autocluster.getJobs().stream()
        .filter(job -> match.victims().isEmpty() || !preemptingJobs.contains(job))
        .findFirst();
  }

  /**
   * Returns the submitter's highest-priority job that passes {@code isEligible}, which must give
   * one result for all jobs of an autocluster.
   */
  public Optional<QueuedJob> findBestJob(String submitterName, Predicate<ClassAd> isEligible) {
    SubmitterAutoclusters submitter = submitters.get(submitterName);
    Iterator<Autocluster> candidates =
        submitter == null ? Collections.emptyIterator() : submitter.sortedAutoclusters.iterator();
    for (int triedCount = 0;
        triedCount < MAX_REUSE_CANDIDATES && candidates.hasNext();
        triedCount++) {
      QueuedJob job = candidates.next().getFirstJob();
      if (isEligible.test(job.getAd())) {
        return Optional.of(job);
      }
    }
    return Optional.empty();
  }

  /** Returns the number of the last match that was received. */
  public long getLastMatchNumber() {
    return lastMatchNumber;
  }

  public void advancePage(String submitterName) {
    SubmitterAutoclusters submitter = submitters.get(submitterName);
    if (submitter != null) {
      submitter.advancePage();
      unreportedSubmitters.add(submitter);
      reportTimer.scheduleNow();
    }
  }

  public void handleManagerConnected() {
    lastMatchNumber = 0;
    unreportedSubmitters.addAll(submitters.values());
    reportTimer.scheduleNow();
  }

  /** Regroups the jobs if policies now read attributes that the autocluster keys omit. */
  public void addSignificantAttributes(QueueMessage.SignificantAttributes significant) {
    Optional<AutoclusterKeyFactory> widenedFactory =
        keyFactory.extendWith(significant.names(), significant.hasDynamicReferences());
    if (widenedFactory.isPresent()) {
      keyFactory = widenedFactory.get();
      Set<QueuedJob> werePreempting = Set.copyOf(preemptingJobs);
      List<QueuedJob> jobs = new ArrayList<>(autoclustersByJob.keySet());
      jobs.sort(Comparator.comparing(QueuedJob::getId));
      jobs.forEach(this::removeJob);
      jobs.forEach(job -> addJob(job, werePreempting.contains(job)));
    }
  }

  private void sendRequests() {
    for (SubmitterAutoclusters submitter : unreportedSubmitters) {
      List<ManagerMessage.Request> requests = new ArrayList<>();
      for (Autocluster autocluster : submitter.selectReportedAutoclusters()) {
        int unmatchedCount = autocluster.getJobs().size() - autocluster.preemptingCount;
        requests.add(
            new ManagerMessage.Request(
                autocluster.id,
                autocluster.getFirstJob().getAd(),
                unmatchedCount,
                autocluster.preemptingCount));
      }
      messageBus.sendToManager(
          new ManagerMessage.Demand(
              settings.get().name(),
              submitter.name,
              requests,
              submitter.getPageIndex(),
              submitter.getPageCount(),
              lastMatchNumber));
      if (requests.isEmpty()) {
        submitters.remove(submitter.name);
      }
    }
    unreportedSubmitters.clear();
  }
}
