package kuntur.web.monitoring;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Map;

/** The pool's metrics for Prometheus. Each scrape includes only the current submitters. */
public record PrometheusMetrics(PoolSnapshotCache snapshotCache) {
  private static final double UNRELIABLE_THRESHOLD = 5;

  public String renderMetrics() {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try {
      new JvmMemoryMetrics().bindTo(registry);
      new UptimeMetrics().bindTo(registry);
      PoolSnapshot snapshot = snapshotCache.getSnapshot();
      registerPoolGauges(registry, snapshot);
      snapshot.submitters().forEach(usage -> registerSubmitterGauges(registry, usage));
      return registry.scrape();
    } finally {
      registry.close();
    }
  }

  private static void registerPoolGauges(PrometheusMeterRegistry registry, PoolSnapshot snapshot) {
    registerGauge(
        registry,
        "roles.silent",
        "Number of roles, of the queue and the manager, that do not respond",
        snapshot.problems().size());
    snapshot
        .sample()
        .jobs()
        .forEach((state, count) ->
            registerGauge(registry, "jobs", "Jobs in the queue", count, "state", state));
    snapshot
        .sample()
        .coresByState()
        .forEach((state, count) ->
            registerGauge(
                registry, "cores", "Cores, by the state of their slots", count, "state", state));
    List<MachineAggregator.Machine> machines = snapshot.machines();
    registerGauge(
        registry,
        "slots",
        "Slots in the pool",
        machines.stream().mapToLong(MachineAggregator.Machine::slotCount).sum());
    registerGauge(registry, "machines", "Machines in the pool", machines.size());
    registerGauge(
        registry,
        "machines.draining",
        "Machines that are draining or drained",
        machines.stream().filter(machine -> machine.drainReason() != null).count());
    registerGauge(
        registry,
        "machines.unreliable",
        "Machines whose reliability is below 5",
        machines.stream().filter(machine -> machine.reliability() < UNRELIABLE_THRESHOLD).count());
  }

  private static void registerSubmitterGauges(
      PrometheusMeterRegistry registry, PoolSnapshot.Usage usage) {
    registerGauge(
        registry, "submitter.used", "Slot weight in use", usage.used(), "submitter", usage.name());
    registerGauge(
        registry,
        "submitter.share",
        "Fair share, in slot weight",
        usage.share(),
        "submitter",
        usage.name());
    registerGauge(
        registry,
        "submitter.priority",
        "Effective priority; lower is better",
        usage.priority(),
        "submitter",
        usage.name());
    Map.of("running", usage.running(), "idle", usage.idle(), "held", usage.held())
        .forEach((state, count) ->
            registerGauge(
                registry,
                "submitter.jobs",
                "A submitter's jobs",
                count,
                "submitter",
                usage.name(),
                "state",
                state));
  }

  private static void registerGauge(
      PrometheusMeterRegistry registry, String name, String help, Number value, String... tags) {
    Gauge.builder("kuntur." + name, () -> value).description(help).tags(tags).register(registry);
  }
}
