package kuntur.execute.slot;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import kuntur.execute.attempt.ExecuteAttempt;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;

/**
 * Sends changed slot ads to the manager: immediately, or after a short delay when a claim only
 * changes jobs.
 */
final class SlotAdPublisher {
  private static final Duration JOB_CHANGE_DELAY = Duration.ofMillis(200);

  private final MessageBus messageBus;
  private final String machine;
  private final SlotAdBuilder adBuilder;
  private final CoalescingTimer sendTimer;
  private final Set<ExecuteSlot> changedSlots = new LinkedHashSet<>();
  private final Set<String> removedSlotNames = new LinkedHashSet<>();
  private final List<String> processedClaims = new ArrayList<>();
  private boolean isFullUpdate;

  /** {@code beforeSending} brings every slot's ad up to date. */
  SlotAdPublisher(
      EventLoop loop,
      MessageBus messageBus,
      String machine,
      SlotAdBuilder adBuilder,
      Runnable beforeSending) {
    this.messageBus = messageBus;
    this.machine = machine;
    this.adBuilder = adBuilder;
    sendTimer =
        new CoalescingTimer(
            loop,
            () -> {
              beforeSending.run();
              sendUpdate();
            });
  }

  void markChanged(ExecuteSlot slot, boolean isDeferred) {
    changedSlots.add(slot);
    removedSlotNames.remove(slot.name);
    sendTimer.scheduleWithin(isDeferred ? JOB_CHANGE_DELAY : Duration.ZERO);
  }

  void markRemoved(ExecuteSlot slot) {
    changedSlots.remove(slot);
    removedSlotNames.add(slot.name);
    sendTimer.scheduleNow();
  }

  void markClaimProcessed(String claim) {
    processedClaims.add(claim);
    sendTimer.scheduleNow();
  }

  void scheduleFullUpdate(Collection<ExecuteSlot> allSlots) {
    isFullUpdate = true;
    changedSlots.addAll(allSlots);
    sendTimer.scheduleNow();
  }

  private void sendUpdate() {
    List<ManagerMessage.Slot> slots = new ArrayList<>();
    for (ExecuteSlot slot : changedSlots) {
      slots.add(
          new ManagerMessage.Slot(
              adBuilder.buildPublishedAd(slot),
              Optional.ofNullable(slot.getAttempt()).map(ExecuteAttempt::getJob)));
    }
    if (isFullUpdate
        || !slots.isEmpty()
        || !removedSlotNames.isEmpty()
        || !processedClaims.isEmpty()) {
      messageBus.sendToManager(
          new ManagerMessage.Slots(
              machine,
              isFullUpdate,
              slots,
              List.copyOf(removedSlotNames),
              List.copyOf(processedClaims)));
    }
    isFullUpdate = false;
    changedSlots.clear();
    removedSlotNames.clear();
    processedClaims.clear();
  }
}
