package kuntur.pilots;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import kuntur.classad.Evaluator;

/**
 * Scales a pool's pilots to its demand. Single-threaded, except that any thread may call {@link
 * #getForecast}.
 */
public final class PilotAutoscaler {
  static final System.Logger LOG = System.getLogger("pilots");

  /** How long pilots have to reconnect after a restart. */
  private static final Duration RECONNECT_GRACE_PERIOD = Duration.ofMinutes(10);

  /** Opens the backend of a pilot type. */
  public interface PilotBackendFactory {
    PilotBackend openBackend(PilotProviderSettings provider) throws IOException;
  }

  /**
   * The autoscaler's external dependencies.
   *
   * @param isStopped checked between backend calls, so that a long reconciliation can be aborted
   */
  public record AutoscalerDependencies(
      PilotPoolGateway pool,
      PilotBackendFactory backends,
      InstantSource clock,
      Evaluator evaluator,
      RandomGenerator random,
      BooleanSupplier isStopped) {}

  private final AutoscalerDependencies dependencies;
  private final Instant startTime;
  private final SequencedMap<String, PilotGroup> groups = new LinkedHashMap<>();
  private final Set<String> configuredTypes = new HashSet<>();
  private volatile PilotForecast forecast = PilotForecast.NONE;

  public PilotAutoscaler(AutoscalerDependencies dependencies) {
    this.dependencies = dependencies;
    startTime = dependencies.clock().instant();
  }

  /**
   * Sets the pilot types, in order of preference. A type that is no longer configured is retained
   * until its pilots have exited.
   */
  public void configureTypes(List<PilotType> types) {
    configuredTypes.clear();
    for (PilotType type : types) {
      configuredTypes.add(type.name());
      PilotGroup group =
          groups.computeIfAbsent(type.name(), _ -> new PilotGroup(type, dependencies));
      group.setType(type);
      groups.putLast(type.name(), group);
    }
    groups.forEach((name, group) -> {
      if (!configuredTypes.contains(name)) {
        group.setType(group.getType().toRetiredType(name));
      }
    });
    publishForecast();
  }

  /** Removes the pilots that have ended, and starts those that idle jobs need. */
  public void reconcile() {
    Map<PilotGroup, List<PilotBackend.BackendPilotStatus>> listings = new LinkedHashMap<>();
    for (PilotGroup group : groups.values()) {
      if (dependencies.isStopped().getAsBoolean()) {
        return;
      }
      group.listPilots().ifPresent(statuses -> listings.put(group, statuses));
    }
    PilotPoolGateway.PoolDemandSnapshot snapshot = dependencies.pool().takeSnapshot();
    listings.forEach((group, statuses) -> group.reconcile(statuses, snapshot));
    for (PilotGroup group : List.copyOf(groups.values())) {
      if (!configuredTypes.contains(group.getType().name()) && group.isEmpty()) {
        groups.remove(group.getType().name());
        group.close();
      }
    }
    listings.forEach(this::adoptUnconfiguredPilots);
    revokeLostPilots(snapshot);
    scaleToDemand(new JobBinPacker(snapshot.unmatchedRequests(), dependencies.evaluator()));
    publishForecast();
  }

  /** Tracks pilots whose type was removed from the configuration while the pool was down. */
  private void adoptUnconfiguredPilots(
      PilotGroup listingGroup, List<PilotBackend.BackendPilotStatus> statuses) {
    statuses.stream()
        .map(status -> status.name().type())
        .filter(type -> !type.equals(listingGroup.getType().name()))
        .forEach(type ->
            groups.computeIfAbsent(
                type,
                _ -> new PilotGroup(listingGroup.getType().toRetiredType(type), dependencies)));
  }

  /**
   * Revokes the credentials of disconnected pilots of unknown types. No backend reports these, so
   * they cannot be removed otherwise.
   */
  private void revokeLostPilots(PilotPoolGateway.PoolDemandSnapshot snapshot) {
    if (dependencies.clock().instant().isBefore(startTime.plus(RECONNECT_GRACE_PERIOD))) {
      return;
    }
    for (PilotName name : snapshot.streamAuthorized().toList()) {
      if (!groups.containsKey(name.type()) && !snapshot.slots().containsKey(name)) {
        try {
          dependencies.pool().revokeCredentials(name);
        } catch (IOException e) {
          LOG.log(
              System.Logger.Level.WARNING,
              "cannot revoke the credentials of pilot " + name + ": " + e.getMessage());
        }
      }
    }
  }

  private void scaleToDemand(JobBinPacker packer) {
    for (PilotGroup group : groups.values()) {
      group.cancelUnneededPilots(
          group.getAvailablePilots().stream()
              .takeWhile(_ -> packer.fillPilot(group.getType()))
              .collect(Collectors.toSet()));
    }
    for (PilotGroup group : groups.values()) {
      int maxStarts = group.getMaxStarts();
      int neededCount = 0;
      while (neededCount < maxStarts && packer.fillPilot(group.getType())) {
        neededCount++;
      }
      group.startPilots(neededCount);
    }
  }

  private void publishForecast() {
    forecast = new PilotForecast(groups.values().stream().map(PilotGroup::getStatus).toList());
  }

  /** Returns the forecast as of the last reconciliation. */
  public PilotForecast getForecast() {
    return forecast;
  }

  /** Closes the backends. The pilots keep running, and are found again at the next start. */
  public void close() {
    groups.values().forEach(PilotGroup::close);
  }
}
