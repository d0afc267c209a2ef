package kuntur.pilots;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import org.jspecify.annotations.Nullable;

/** Tracks, starts and removes the pilots of one type. */
final class PilotGroup {
  /** A token is renewed only while its pilot is pending in the backend's queue. */
  static final Duration TOKEN_LIFETIME = Duration.ofMinutes(10);

  private static final Duration TOKEN_RENEWAL_INTERVAL = Duration.ofMinutes(2);
  private static final Duration CONNECT_TIMEOUT = Duration.ofMinutes(2);

  /**
   * A start that appeared to fail may still create a pilot later, so even an empty group lists the
   * backend at this interval.
   */
  private static final Duration MAX_LIST_INTERVAL = Duration.ofMinutes(10);

  private static final int MAX_STARTS_PER_CYCLE = 20;

  /** A match in flight to an idle pilot briefly makes another pilot appear unneeded. */
  private static final int MAX_UNNEEDED_CYCLES = 3;

  private final PilotAutoscaler.AutoscalerDependencies dependencies;
  private final Map<PilotName, Pilot> pilots = new LinkedHashMap<>();
  private final ExponentialBackoff startBackoff;
  private final ExponentialBackoff backendBackoff;
  private PilotType type;
  private @Nullable PilotBackend backend;
  private Instant lastListTime = Instant.EPOCH;
  private Instant lastRenewalTime = Instant.EPOCH;

  PilotGroup(PilotType type, PilotAutoscaler.AutoscalerDependencies dependencies) {
    this.type = type;
    this.dependencies = dependencies;
    startBackoff = new ExponentialBackoff(dependencies.clock(), Duration.ofMinutes(30));
    backendBackoff = new ExponentialBackoff(dependencies.clock(), Duration.ofMinutes(1));
  }

  PilotType getType() {
    return type;
  }

  /** Resets both backoffs, since the new configuration may have fixed the cause of a failure. */
  void setType(PilotType newType) {
    type = newType;
    startBackoff.reset();
    backendBackoff.reset();
    close();
  }

  /** Lists the backend's pilots, unless that is unnecessary or calls are backing off. */
  Optional<List<PilotBackend.BackendPilotStatus>> listPilots() {
    if (backendBackoff.isBackingOff()
        || (isEmpty() && !hasElapsed(lastListTime, MAX_LIST_INTERVAL))) {
      return Optional.empty();
    }
    try {
      if (backend == null) {
        backend = dependencies.backends().openBackend(type.provider());
      }
      List<PilotBackend.BackendPilotStatus> statuses = backend.listPilots();
      lastListTime = dependencies.clock().instant();
      backendBackoff.reset();
      return Optional.of(statuses);
    } catch (IOException e) {
      recordBackendFailure(e);
      return Optional.empty();
    }
  }

  /** Returns whether the group is known to have no pilot. */
  boolean isEmpty() {
    return pilots.isEmpty() && isBackendAvailable();
  }

  private boolean isBackendAvailable() {
    return backend != null && !backendBackoff.hasRecentFailure();
  }

  /** Reconciles the backend's listing with the pool snapshot, which was taken after it. */
  void reconcile(
      List<PilotBackend.BackendPilotStatus> statuses,
      PilotPoolGateway.PoolDemandSnapshot snapshot) {
    Map<PilotName, PilotBackend.BackendPilotStatus> listed = new LinkedHashMap<>();
    statuses.forEach(status -> listed.put(status.name(), status));
    Set<PilotName> previouslyKnown = Set.copyOf(pilots.keySet());
    Stream.concat(listed.keySet().stream(), snapshot.streamAuthorized())
        .filter(name -> name.type().equals(type.name()))
        .forEach(name -> pilots.computeIfAbsent(name, Pilot::new));
    for (Pilot pilot : List.copyOf(pilots.values())) {
      PilotBackend.BackendPilotStatus status =
          listed.getOrDefault(
              pilot.name,
              new PilotBackend.BackendPilotStatus(pilot.name, PilotBackend.PilotState.ENDED, ""));
      if (!updateAndCheckActive(pilot, status, snapshot)) {
        if (previouslyKnown.contains(pilot.name) && !pilot.isRemovalRequested) {
          recordPilotExit(pilot, status, snapshot);
        }
        removePilot(pilot);
      }
    }
    if (hasElapsed(lastRenewalTime, TOKEN_RENEWAL_INTERVAL)) {
      renewTokens();
    }
  }

  private boolean updateAndCheckActive(
      Pilot pilot,
      PilotBackend.BackendPilotStatus status,
      PilotPoolGateway.PoolDemandSnapshot snapshot) {
    pilot.detail = status.detail();
    if (pilot.joinTime == null && snapshot.joinedPilots().contains(pilot.name)) {
      pilot.joinTime = dependencies.clock().instant();
    }
    List<ClassAd> slots = snapshot.slots().get(pilot.name);
    if (slots != null) {
      // A pilot that advertises slots is never removed, whatever the backend reports, since it may
      // be running jobs.
      boolean hadRunJob = pilot.hasRunJob;
      pilot.updateFromSlots(slots);
      if (pilot.hasRunJob && !hadRunJob) {
        startBackoff.reset();
      }
      return true;
    } else if (pilot.joinTime != null) {
      boolean isLost = !pilot.isPending() || hasElapsed(pilot.joinTime, CONNECT_TIMEOUT);
      pilot.stage = isLost ? Pilot.Stage.UNAVAILABLE : Pilot.Stage.STARTING;
    } else {
      pilot.stage =
          status.state() == PilotBackend.PilotState.WAITING
              ? Pilot.Stage.QUEUED
              : Pilot.Stage.STARTING;
    }
    return status.state() != PilotBackend.PilotState.ENDED && snapshot.isAuthorized(pilot.name);
  }

  /** Logs a pilot's exit, and records it as a start failure if it was one. */
  private void recordPilotExit(
      Pilot pilot,
      PilotBackend.BackendPilotStatus status,
      PilotPoolGateway.PoolDemandSnapshot snapshot) {
    String detail = pilot.detail.isEmpty() ? "" : ": " + pilot.detail;
    if (pilot.joinTime == null && status.state() != PilotBackend.PilotState.WAITING) {
      String outcome =
          status.state() == PilotBackend.PilotState.ENDED
              ? " ended without joining"
              : " did not join in time";
      recordStartFailure(pilot.name + outcome + detail);
    } else if (pilot.joinTime != null
        && !pilot.hasRunJob
        && snapshot.unmatchedRequests().stream()
            .anyMatch(request -> type.canRunJob(request.job(), dependencies.evaluator()))) {
      recordStartFailure(pilot.name + " ran none of the jobs that its kind should fit" + detail);
    } else {
      PilotAutoscaler.LOG.log(System.Logger.Level.INFO, "pilot " + pilot.name + " has exited");
    }
  }

  /**
   * Revokes the credentials last, so that after a crash in between the pool still has the pilot's
   * name.
   */
  private void removePilot(Pilot pilot) {
    pilot.isRemovalRequested = true;
    pilot.stage = Pilot.Stage.UNAVAILABLE;
    if (canCallBackend()) {
      try {
        requireNonNull(backend).removePilot(pilot.name);
        dependencies.pool().revokeCredentials(pilot.name);
        pilots.remove(pilot.name);
      } catch (IOException e) {
        recordBackendFailure(e);
      }
    }
  }

  private boolean canCallBackend() {
    return isBackendAvailable() && !dependencies.isStopped().getAsBoolean();
  }

  private void renewTokens() {
    Set<PilotName> queuedNames =
        pilots.values().stream()
            .filter(pilot -> pilot.stage == Pilot.Stage.QUEUED)
            .map(pilot -> pilot.name)
            .collect(Collectors.toSet());
    try {
      if (!queuedNames.isEmpty()) {
        dependencies.pool().renewTokens(queuedNames, TOKEN_LIFETIME);
      }
      lastRenewalTime = dependencies.clock().instant();
    } catch (IOException e) {
      recordBackendFailure(e);
    }
  }

  /** Returns the idle and pending pilots within the type's maximum, the soonest available first. */
  List<Pilot> getAvailablePilots() {
    return pilots.values().stream()
        .sorted(Comparator.comparing(pilot -> pilot.stage))
        .limit(type.maxPilots())
        .filter(pilot ->
            pilot.stage == Pilot.Stage.IDLE
                || (pilot.isPending() && isBackendAvailable() && !pilot.isRemovalRequested))
        .toList();
  }

  /**
   * Returns how many more pilots may be started. After a failure, a single probe pilot must succeed
   * first.
   */
  int getMaxStarts() {
    if (!isBackendAvailable() || startBackoff.isBackingOff()) {
      return 0;
    }
    int remainingCapacity = Math.max(0, type.maxPilots() - pilots.size());
    // A gang runs nothing until all its pilots have joined, so joining counts as a successful
    // probe.
    boolean isProbing =
        startBackoff.hasRecentFailure() && pilots.values().stream().anyMatch(Pilot::isPending);
    return isProbing
        ? 0
        : startBackoff.hasRecentFailure() ? Math.min(1, remainingCapacity) : remainingCapacity;
  }

  /** Cancels the queued pilots that no job has needed for several reconciliations. */
  void cancelUnneededPilots(Set<Pilot> needed) {
    for (Pilot pilot : List.copyOf(pilots.values())) {
      pilot.unneededCount =
          pilot.stage == Pilot.Stage.QUEUED && !needed.contains(pilot)
              ? pilot.unneededCount + 1
              : 0;
      if (pilot.unneededCount >= MAX_UNNEEDED_CYCLES && canCallBackend()) {
        PilotAutoscaler.LOG.log(
            System.Logger.Level.INFO, "cancelling pilot " + pilot.name + ": no job needs it");
        removePilot(pilot);
      }
    }
  }

  void startPilots(int count) {
    for (int i = 0;
        i < Math.min(count, MAX_STARTS_PER_CYCLE)
            && canCallBackend()
            && !startBackoff.isBackingOff();
        i++) {
      Pilot pilot = new Pilot(PilotName.generateRandom(type.name(), dependencies.random()));
      pilots.put(pilot.name, pilot);
      try {
        String token =
            dependencies
                .pool()
                .issueToken(pilot.name, TOKEN_LIFETIME, type.lifetimeLimits().lifetime());
        requireNonNull(backend)
            .startPilot(
                new PilotLaunchRequest(
                    pilot.name, type, dependencies.pool().getManagerAddress(), token));
        PilotAutoscaler.LOG.log(
            System.Logger.Level.INFO,
            "requested pilot " + pilot.name + " from " + type.provider().getDisplayName());
      } catch (IOException e) {
        recordStartFailure(String.valueOf(e.getMessage()));
        removePilot(pilot);
      }
    }
  }

  private void recordStartFailure(String reason) {
    PilotAutoscaler.LOG.log(
        System.Logger.Level.WARNING, "delaying new pilots of kind " + type.name() + ": " + reason);
    startBackoff.recordFailure(reason);
  }

  private void recordBackendFailure(IOException exception) {
    String reason = String.valueOf(exception.getMessage());
    if (!backendBackoff
        .getRecentFailure()
        .map(PilotForecast.ProvisioningFailure::cause)
        .orElse("")
        .equals(reason)) {
      PilotAutoscaler.LOG.log(
          System.Logger.Level.WARNING,
          "cannot manage the pilots of kind " + type.name() + ": " + reason);
    }
    backendBackoff.recordFailure(reason);
  }

  private boolean hasElapsed(Instant since, Duration duration) {
    return !dependencies.clock().instant().isBefore(since.plus(duration));
  }

  PilotForecast.PilotTypeStatus getStatus() {
    List<Pilot> pending = getAvailablePilots().stream().filter(Pilot::isPending).toList();
    String detail = pending.isEmpty() ? "" : pending.getFirst().detail;
    return new PilotForecast.PilotTypeStatus(
        type,
        pilots.size(),
        pending.size(),
        detail,
        backendBackoff.getRecentFailure().or(startBackoff::getRecentFailure));
  }

  void close() {
    if (backend != null) {
      backend.close();
      backend = null;
    }
  }
}
