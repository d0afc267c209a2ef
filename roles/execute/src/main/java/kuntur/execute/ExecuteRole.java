package kuntur.execute;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.DoubleSupplier;
import kuntur.classad.ClassAd;
import kuntur.execute.attempt.ExecuteAttemptTable;
import kuntur.execute.attempt.JobRunner;
import kuntur.execute.resources.MachineSettings;
import kuntur.execute.slot.SlotManager;
import kuntur.pool.VacateMode;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.MessageBus;

/**
 * The execute role: routes messages from other roles to the machine's slots and attempts. Confined
 * to the event loop.
 */
public final class ExecuteRole {
  /** Measures the machine. */
  public interface Sensors {
    /**
     * Returns attributes such as {@code LoadAvg} and {@code KeyboardIdle}. {@code jobLoad} supplies
     * the cores that jobs use.
     */
    ClassAd readSample(DoubleSupplier jobLoad);
  }

  private static final Duration CONNECT_GRACE_PERIOD = Duration.ofMinutes(1);

  private final EventLoop loop;
  private final ExecuteAttemptTable attempts;
  private final SlotManager slotManager;
  private final Sensors sensors;
  private final CoalescingTimer samplingTimer;
  private MachineSettings settings;

  /** When the manager first connected, or the end of the grace period if that is earlier. */
  private Instant availableSince;

  public ExecuteRole(
      EventLoop loop,
      MessageBus messageBus,
      JobRunner runner,
      Sensors sensors,
      MachineSettings settings) {
    this.loop = loop;
    availableSince = loop.instant().plus(CONNECT_GRACE_PERIOD);
    this.sensors = sensors;
    this.settings = settings;
    attempts = new ExecuteAttemptTable(loop, messageBus, runner, settings.name());
    attempts.recoverAttempts();
    slotManager = new SlotManager(loop, messageBus, settings, attempts);
    samplingTimer = new CoalescingTimer(loop, this::sampleSensors);
    sampleSensors();
  }

  public SlotManager getSlotManager() {
    return slotManager;
  }

  /**
   * Returns the time since which the machine has been available and has had no job and no
   * unacknowledged result.
   */
  public Optional<Instant> getIdleSince() {
    return attempts
        .getEmptySince()
        .map(since -> since.isAfter(availableSince) ? since : availableSince);
  }

  public void handleMessage(ExecuteMessage message) {
    switch (message) {
      case ExecuteMessage.ManagerUp _ -> {
        availableSince = availableSince.isAfter(loop.instant()) ? loop.instant() : availableSince;
        slotManager.handleManagerConnected();
      }
      case ExecuteMessage.Reliability(double score) -> slotManager.setReliability(score);
      case ExecuteMessage.QueueUp(String queue) -> {
        slotManager.retireClaimsOf(queue);
        attempts.handleQueueConnected(queue);
      }
      case ExecuteMessage.QueueLost(String queue) -> {
        slotManager.retireClaimsOf(queue);
        attempts.handleQueueDisconnected(queue);
      }
      case ExecuteMessage.Claim claim -> slotManager.handleClaimRequest(claim);
      case ExecuteMessage.Release(String queue, String claim) ->
          slotManager.releaseClaim(queue, claim);
      case ExecuteMessage.Activate command -> slotManager.activateClaim(command);
      case ExecuteMessage.AttemptCommand command -> attempts.handleCommand(command);
    }
  }

  /** Applies new attributes and policies. The slot layout must be unchanged. */
  public void reconfigure(MachineSettings newSettings) {
    settings = newSettings;
    slotManager.configure(newSettings);
    sampleSensors();
  }

  /** Evicts the jobs, and completes when they have ended. */
  public CompletableFuture<Void> shutDown(VacateMode vacateMode) {
    slotManager.shutDown(vacateMode);
    return attempts.whenAllEnded();
  }

  /** Deletes the sandboxes of finished jobs, except those with outputs to deliver. */
  public void close() {
    attempts.closeEndedAttempts();
  }

  private void sampleSensors() {
    slotManager.setSensorReadings(sensors.readSample(slotManager::getJobLoad));
    samplingTimer.scheduleWithin(settings.samplingInterval());
  }
}
