package kuntur.web.api;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import kuntur.cedar.MachineClient;
import kuntur.cedar.MonitoringClient;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.NameLists;
import kuntur.pool.VacateMode;
import kuntur.web.monitoring.MachineAggregator;
import kuntur.web.monitoring.PoolSnapshot;
import kuntur.web.monitoring.PoolSnapshotCache;
import org.jspecify.annotations.Nullable;

/** Handles machine queries and drains. A machine is the aggregate of its slots. */
record MachineHandler(PoolSnapshotCache snapshotCache) {
  /**
   * A page of machines.
   *
   * @param total the number of machines that pass the filters
   * @param coresByState core counts of the whole pool
   */
  record MachinePage(
      List<MachineAggregator.Machine> machines,
      int total,
      Map<String, Long> coresByState,
      @Nullable String next) {}

  /**
   * A machine, and the inputs of its reliability score. Successes and failures decay over time.
   *
   * @param keptOff the submitters that are temporarily blocked from it
   */
  record MachineDetail(
      MachineAggregator.Machine machine, double successes, double failures, List<String> keptOff) {}

  record Drain(@Nullable String haste, @Nullable String reason, boolean resume) {}

  record EmptyBody() {}

  record Draining(boolean draining) {}

  MachinePage listMachines(ApiRequest request) throws IOException {
    request.requireReadAccess();
    PoolSnapshot snapshot = snapshotCache.getSnapshot();
    String search = request.getString(ApiParameter.SEARCH).toLowerCase(Locale.ROOT);
    String state = request.getString(ApiParameter.STATE).toLowerCase(Locale.ROOT);
    String after = request.getString(ApiParameter.AFTER);
    List<MachineAggregator.Machine> matching =
        snapshot.machines().stream()
            .filter(machine ->
                machine.name().toLowerCase(Locale.ROOT).contains(search)
                    && (state.isEmpty() || machine.coresByState().containsKey(state)))
            .toList();
    int limit = request.getLimit();
    List<MachineAggregator.Machine> found =
        matching.stream()
            .filter(machine -> machine.name().compareTo(after) > 0)
            .limit(limit + 1L)
            .toList();
    return new MachinePage(
        found.stream().limit(limit).toList(),
        matching.size(),
        snapshot.sample().coresByState(),
        found.size() > limit ? found.get(limit - 1).name() : null);
  }

  MachineDetail getMachineDetail(ApiRequest request) throws IOException {
    String name = request.getString(ApiParameter.NAME);
    ClassAd reliabilityAd = new MonitoringClient(request.pool()).fetchMachineRecord(name);
    MachineAggregator.Machine machine =
        snapshotCache.getSnapshot().machines().stream()
            .filter(candidate -> candidate.name().equals(name))
            .findAny()
            .orElseThrow(() ->
                ApiException.notFound("there is no machine \"" + name + "\" in the pool now"));
    return new MachineDetail(
        machine,
        reliabilityAd.getDouble(DaemonAttributes.SUCCESS_WEIGHT, 0),
        reliabilityAd.getDouble(DaemonAttributes.FAILURE_WEIGHT, 0),
        NameLists.getNames(reliabilityAd, MachineAttributes.EXCLUDED_FROM_MACHINE));
  }

  static Draining drainMachine(ApiRequest request, Drain body) throws IOException {
    VacateMode vacateMode =
        MachineClient.DRAIN_SPEEDS.keySet().stream()
            .filter(candidate ->
                candidate.name().equalsIgnoreCase(requireNonNullElse(body.haste, "graceful")))
            .findAny()
            .orElseThrow(() -> ApiException.badRequest("haste must be graceful, quick or fast"));
    request
        .pool()
        .at(request.getString(ApiParameter.NAME))
        .machine()
        .drain(
            vacateMode,
            requireNonNullElse(body.reason, "by " + request.caller().user()),
            body.resume);
    return new Draining(true);
  }

  static Draining cancelDrain(ApiRequest request) throws IOException {
    request.pool().at(request.getString(ApiParameter.NAME)).machine().cancelDrain();
    return new Draining(false);
  }
}
