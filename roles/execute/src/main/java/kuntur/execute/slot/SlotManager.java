package kuntur.execute.slot;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.execute.attempt.ExecuteAttemptTable;
import kuntur.execute.resources.MachineSettings;
import kuntur.pool.ErrorCode;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.Refusal;
import kuntur.pool.VacateMode;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.MessageBus;

/** The facade over a machine's slots. Confined to the event loop. */
public final class SlotManager {
  private final EventLoop loop;
  private final SlotAdBuilder adBuilder;
  private final SlotReconciler reconciler;
  private final SlotClaimManager claimManager;
  private final CoalescingTimer sharedAttributesTimer;
  private boolean resumesWhenEmpty;

  public SlotManager(
      EventLoop loop,
      MessageBus messageBus,
      MachineSettings settings,
      ExecuteAttemptTable attemptTable) {
    this.loop = loop;
    adBuilder = new SlotAdBuilder(loop, settings);
    sharedAttributesTimer = new CoalescingTimer(loop, this::shareAttributes);
    reconciler =
        new SlotReconciler(
            loop, messageBus, settings.name(), adBuilder, this::handleSlotReconciled);
    claimManager =
        new SlotClaimManager(
            loop, messageBus, settings, attemptTable, reconciler, this::handleEmpty);
    invalidateAdsIf(true);
  }

  public void handleClaimRequest(ExecuteMessage.Claim request) {
    claimManager.handleClaimRequest(request);
  }

  public void activateClaim(ExecuteMessage.Activate command) {
    claimManager.activateClaim(command);
  }

  public void releaseClaim(String queue, String claim) {
    claimManager.releaseClaim(queue, claim);
  }

  public void retireClaimsOf(String queue) {
    claimManager.retireClaimsOf(queue::equals);
  }

  public void handleManagerConnected() {
    reconciler.getPublisher().scheduleFullUpdate(claimManager.listSlots());
  }

  public void configure(MachineSettings settings) {
    invalidateAdsIf(adBuilder.configure(settings));
  }

  public void setSensorReadings(ClassAd readings) {
    invalidateAdsIf(adBuilder.setSensorReadings(readings));
  }

  public void putCronAd(String source, CronAd ad) {
    invalidateAdsIf(adBuilder.putCronAd(source, ad));
  }

  public void removeCronAds(Predicate<String> sources) {
    invalidateAdsIf(adBuilder.removeCronAds(sources));
  }

  /** Sets attributes on every slot, until the role restarts. */
  public void setAttributes(ClassAd values) {
    invalidateAdsIf(adBuilder.addCommandAttributes(values));
  }

  public void setReliability(double score) {
    invalidateAdsIf(
        adBuilder.updateMachineAttributes(
            ad -> ad.set(MachineAttributes.MEASURED_RELIABILITY, score)));
  }

  /** Returns every slot's ad as it is sent to the manager. */
  public List<ClassAd> getPublishedAds() {
    return claimManager.listSlots().stream().map(adBuilder::buildPublishedAd).toList();
  }

  /** The cores that jobs are using, as last measured. */
  public double getJobLoad() {
    return claimManager.listSlots().stream()
        .filter(slot -> slot.getAttempt() != null)
        .mapToDouble(slot -> slot.ad.getDouble(MachineAttributes.CONDOR_LOAD_AVG, 0))
        .sum();
  }

  /** Ends the claims on one slot and its children or, with no name, on all. */
  public void vacate(String name, VacateMode vacateMode) {
    List<ExecuteSlot> selectedSlots =
        claimManager.listSlots().stream()
            .filter(slot ->
                name.isEmpty()
                    || hasName(slot, name)
                    || (slot.parent != null && hasName(slot.parent, name)))
            .toList();
    if (selectedSlots.isEmpty()) {
      throw new Refusal(
          ErrorCode.NOT_FOUND, "this machine has no slot " + name + "; condor_status lists them");
    }
    EvictionRequest evictionRequest =
        new EvictionRequest(
            new HoldOrEvictReason(
                HoldOrEvictReason.VACATE_COMMAND, "The machine was vacated by condor_vacate"),
            vacateMode);
    for (ExecuteSlot slot : selectedSlots) {
      if (slot.claim != null) {
        slot.claim.evictionRequest =
            EvictionRequest.selectMoreUrgent(slot.claim.evictionRequest, evictionRequest);
        reconciler.markDirty(slot);
      }
    }
    claimManager.endIdleClaims(selectedSlots::contains);
  }

  private static boolean hasName(ExecuteSlot slot, String name) {
    return slot.name.equalsIgnoreCase(name)
        || slot.name.regionMatches(true, 0, name + "@", 0, name.length() + 1);
  }

  /** Stops starting jobs, and evicts the running ones. Returns the id of the drain request. */
  public String drain(VacateMode vacateMode, String reason, boolean resumeAfterwards) {
    if (reconciler.getMachineEviction() != null) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "the machine is already draining or shutting down; end a drain with condor_drain -cancel");
    }
    String id = Long.toString(loop.getEpochSeconds());

    adBuilder.updateMachineAttributes(ad ->
        ad.set(MachineAttributes.DRAINING, true)
            .set(MachineAttributes.DRAIN_REASON, reason)
            .set(MachineAttributes.DRAINING_REQUEST_ID, id)
            .set(MachineAttributes.LAST_DRAIN_START_TIME, loop.getEpochSeconds()));
    resumesWhenEmpty = resumeAfterwards;
    evictAllJobs(
        new EvictionRequest(
            new HoldOrEvictReason(
                HoldOrEvictReason.DRAINING, "The machine is being drained: " + reason),
            vacateMode));
    return id;
  }

  /** Cancels the drain whose request id is {@code id}. An empty {@code id} matches any drain. */
  public void cancelDrain(String id) {
    if (!id.isEmpty()
        && !id.equals(
            adBuilder
                .getMachineAttributes()
                .getString(MachineAttributes.DRAINING_REQUEST_ID, ""))) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION, "the latest drain is not that of the request " + id);
    }
    cancelDrain();
  }

  public void cancelDrain() {
    EvictionRequest machineEviction = reconciler.getMachineEviction();
    if (machineEviction != null && machineEviction.cause().code() == HoldOrEvictReason.DRAINING) {
      reconciler.setMachineEviction(null);
      invalidateAdsIf(
          adBuilder.updateMachineAttributes(ad ->
              ad.remove(MachineAttributes.DRAINING)
                  .remove(MachineAttributes.DRAIN_REASON)
                  .remove(MachineAttributes.DRAINING_REQUEST_ID)
                  .remove(CommonAttributes.REQUIREMENTS)
                  .set(MachineAttributes.LAST_DRAIN_STOP_TIME, loop.getEpochSeconds())));
    }
  }

  public void shutDown(VacateMode vacateMode) {
    resumesWhenEmpty = false;
    evictAllJobs(
        new EvictionRequest(
            new HoldOrEvictReason(HoldOrEvictReason.MACHINE_SHUTDOWN, "The machine was shut down"),
            vacateMode));
  }

  private void evictAllJobs(EvictionRequest evictionRequest) {
    reconciler.setMachineEviction(
        EvictionRequest.selectMoreUrgent(evictionRequest, reconciler.getMachineEviction()));
    adBuilder.updateMachineAttributes(ad -> ad.set(CommonAttributes.REQUIREMENTS, false));
    claimManager.retireClaimsOf(_ -> true);
    invalidateAdsIf(true);
    if (reconciler.isEmpty()) {
      handleEmpty();
    }
  }

  private void handleEmpty() {
    if (reconciler.getMachineEviction() != null) {
      invalidateAdsIf(true);
      if (resumesWhenEmpty) {
        cancelDrain();
      }
    }
  }

  private void handleSlotReconciled() {
    if (!adBuilder.getSharedAttributeNames().isEmpty()) {
      // Delayed, because a shared attribute that changes with time would make the slots update each
      // other in a busy loop.
      sharedAttributesTimer.scheduleWithin(Duration.ofMillis(100));
    }
  }

  private void shareAttributes() {
    invalidateAdsIf(
        adBuilder.updateMachineAttributes(ad -> {
          for (ExecuteSlot slot : claimManager.listSlots()) {
            for (String name :
                slot.parent == null ? adBuilder.getSharedAttributeNames() : List.<String>of()) {
              ad.set(
                  "slot" + slot.spec.id() + "_" + name,
                  loop.getEvaluator().evaluate(name, slot.ad, null).toExpr());
            }
          }
          return ad;
        }));
  }

  private void invalidateAdsIf(boolean hasChanged) {
    if (hasChanged) {
      for (ExecuteSlot slot : claimManager.listSlots()) {
        slot.commonAd = null;
        reconciler.markDirty(slot);
      }
    }
  }
}
