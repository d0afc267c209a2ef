package kuntur.manager;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.match.MatchBlockers;
import kuntur.match.Matchmaker;
import kuntur.pool.NameLists;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import org.jspecify.annotations.Nullable;

/**
 * The manager role: creates the collector, accountant and negotiator, and dispatches messages from
 * other roles to them.
 */
public final class ManagerRole {
  private final AdCollector collector = new AdCollector();
  private final AdvertisedAdTable advertisedAds;
  private final Matchmaker matchmaker;
  private final Accountant accountant;
  private final ReliabilityTracker reliability;
  private final BlackHoleDetector blackHoleDetector;
  private final Negotiator negotiator;
  private ManagerSettings settings;

  public ManagerRole(
      EventLoop loop, MessageBus messageBus, ManagerStore store, ManagerSettings initialSettings) {
    settings = initialSettings;
    advertisedAds = new AdvertisedAdTable(loop);
    matchmaker = new Matchmaker(initialSettings.policy(), loop.getEvaluator(), loop);
    accountant = new Accountant(loop, store, () -> settings, this::handlePriorityChange);
    reliability = new ReliabilityTracker(loop, messageBus, store);
    negotiator = new Negotiator(loop, messageBus, matchmaker, accountant);
    blackHoleDetector = new BlackHoleDetector(loop, this::setMachineBlocked);
  }

  /** Thread-safe. */
  public AdCollector getCollector() {
    return collector;
  }

  public AdvertisedAdTable getAdvertisedAds() {
    return advertisedAds;
  }

  /** An {@code Accounting} ad for each group and each submitter. */
  public List<ClassAd> getAccountingAds() {
    return accountant.createAccountingAds(matchmaker.getGroups());
  }

  /**
   * Returns a machine's {@code Score}, {@code Good} and {@code Bad}, and in {@code KeptOff} the
   * submitters that are blocked from it.
   */
  public ClassAd getReliabilityAd(String machine) {
    return reliability
        .getReliabilityAd(machine)
        .with(
            MachineAttributes.EXCLUDED_FROM_MACHINE,
            String.join(",", blackHoleDetector.getBlockedSubmitters(machine)));
  }

  public Accountant getAccountant() {
    return accountant;
  }

  public void handleMessage(ManagerMessage message) {
    switch (message) {
      case ManagerMessage.QueueUp(String queue) -> negotiator.handleQueueConnected(queue);
      case ManagerMessage.QueueLost(String queue) -> {
        negotiator.handleQueueDisconnected(queue);
        collector.replaceAds(ManagerMessage.Advertise.getQueueSource(queue), List.of());
      }
      case ManagerMessage.MachineLost(String machine) -> {
        negotiator.handleMachineDisconnected(machine);
        collector.getSlotNames(machine).forEach(name -> removeSlot(machine, name));
        blackHoleDetector.removeMachine(machine);
        negotiator.scheduleCycle();
      }
      case ManagerMessage.Slots slots -> handleSlotUpdate(slots);
      case ManagerMessage.Demand demand -> negotiator.handleDemand(demand);
      case ManagerMessage.LimitsInUse limits -> negotiator.handleLimitsInUse(limits);
      case ManagerMessage.Declined(String claim) -> negotiator.completeMatch(claim, false);
      case ManagerMessage.Advertise(String source, List<ClassAd> ads) ->
          collector.replaceAds(source, ads);
      case ManagerMessage.AttemptReport report -> {
        reliability.handleAttemptReport(report);
        // A report can follow MachineLost: CONTACT_LOST does so by the length of the job's lease.
        if (settings.policy().usesMeasuredReliability() && collector.hasMachine(report.machine())) {
          blackHoleDetector.handleAttemptReport(report, reliability.getScore(report.machine()));
        }
      }
    }
  }

  public void reconfigure(ManagerSettings newSettings) {
    settings = newSettings;
    matchmaker.reconfigure(newSettings.policy());
    negotiator.scheduleCycle();
  }

  /** Returns the conditions that block {@code job} from slots that match it. */
  public MatchBlockers findBlockers(ClassAd job) {
    return matchmaker.findBlockers(getSubmitter(job), job);
  }

  private static String getSubmitter(ClassAd job) {
    return NameLists.getSubmitterName(
        job, job.getString(JobAttributes.USER, "").replaceFirst(".*@", ""));
  }

  /** Returns the resource requests that additional machines could run. */
  public List<ManagerMessage.Request> getUnmatchedRequests() {
    return matchmaker.getUnmatchedRequests();
  }

  /**
   * Describes the concurrency limit, ceiling or quota that would block {@code job} in a pool of any
   * size.
   */
  public Optional<String> findBlockingLimit(ClassAd job) {
    return matchmaker.findBlockingLimit(getSubmitter(job), job);
  }

  /**
   * Makes the queues form autoclusters by the attributes that {@code slot}, which is not yet in the
   * pool, references.
   */
  public void registerSignificantAttributes(ClassAd slot) {
    matchmaker.registerSignificantAttributes(slot);
    negotiator.scheduleCycle();
  }

  /** Completes when usage and reliability are on disk. */
  public CompletableFuture<Void> saveState() {
    return CompletableFuture.allOf(accountant.saveAccounts(), reliability.saveScores());
  }

  private void handleSlotUpdate(ManagerMessage.Slots report) {
    String machine = report.machine();
    Set<String> removedNames =
        new TreeSet<>(report.isFullUpdate() ? collector.getSlotNames(machine) : report.removed());
    Set<String> acceptedClaimIds = new HashSet<>();
    for (ManagerMessage.Slot slot : report.changed()) {
      ClassAd ad = slot.ad();
      removedNames.remove(ad.getString(CommonAttributes.NAME, ""));
      acceptedClaimIds.add(ad.getString(MachineAttributes.CLAIM_NAME, ""));
      acceptedClaimIds.add(ad.getString(MachineAttributes.PREEMPTING_CLAIM_NAME, ""));
      recordSlotUsage(machine, collector.putSlot(machine, ad), -1);
      recordSlotUsage(machine, ad, 1);
      matchmaker.putSlot(machine, ad, slot.job());
    }
    removedNames.forEach(name -> removeSlot(machine, name));
    report
        .processedClaims()
        .forEach(claim -> negotiator.completeMatch(claim, !acceptedClaimIds.contains(claim)));
    if (report.isFullUpdate()) {
      reliability.handleMachineConnected(machine);
    }
    negotiator.scheduleCycle();
  }

  private void removeSlot(String machine, String name) {
    ClassAd removed = collector.removeSlot(machine, name);
    if (removed != null) {
      recordSlotUsage(machine, removed, -1);
      matchmaker.removeSlot(name);
    }
  }

  private void recordSlotUsage(String machine, @Nullable ClassAd slot, int sign) {
    String submitter = slot == null ? "" : slot.getString(MachineAttributes.REMOTE_SUBMITTER, "");
    if (slot != null && !submitter.isEmpty()) {
      accountant.recordUsageChange(
          submitter, slot.getDouble(MachineAttributes.SLOT_WEIGHT, 1), sign);
      blackHoleDetector.recordClaim(machine, submitter);
    }
  }

  private void handlePriorityChange() {
    negotiator.reevaluateRequests(true);
  }

  private void setMachineBlocked(String machine, String submitter, boolean blocked) {
    if (blocked) {
      String reason =
          submitter.isEmpty()
              ? "it cannot start jobs"
              : "the jobs of " + submitter + " keep failing there and not elsewhere";
      System.getLogger("manager")
          .log(
              System.Logger.Level.WARNING,
              "temporarily blocking machine " + machine + ": " + reason);
    }
    negotiator.sendRevocations(matchmaker.setMachineBlocked(machine, submitter, blocked));
    negotiator.scheduleCycle();
  }
}
