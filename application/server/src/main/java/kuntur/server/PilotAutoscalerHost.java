package kuntur.server;

import static java.util.Objects.requireNonNull;

import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.manager.ManagerRole;
import kuntur.pilots.KubernetesClassLoader;
import kuntur.pilots.PilotAutoscaler;
import kuntur.pilots.PilotPoolGateway;
import kuntur.pilots.PilotProviderSettings;
import kuntur.pilots.PilotType;
import kuntur.pilots.PilotTypeParser;
import kuntur.pilots.slurm.SlurmBackend;
import kuntur.pool.MatchAnalysis;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.rpc.RpcSettings;
import kuntur.rpc.membership.ManagerNode;
import org.jspecify.annotations.Nullable;

/**
 * Runs the pilot autoscaler on its own thread, because backends may respond slowly. It starts once
 * the pool can be joined and a pilot type is configured.
 */
final class PilotAutoscalerHost {
  private static final String INIT_REQUIRED_MESSAGE =
      "No pilot is requested until other machines can join this pool. Run: kuntur init";

  private record Settings(Config config, List<PilotType> pilotTypes, Duration interval) {}

  private final EventLoop managerLoop;
  private final ManagerRole manager;
  private final DaemonContext context;
  private final Supplier<ClassAd> capabilities;
  private final ThreadEventLoop loop = new ThreadEventLoop("pilots");
  private final CoalescingTimer timer = new CoalescingTimer(loop, this::runCycle);
  private volatile @Nullable Settings settings;
  private volatile @Nullable ManagerNode managerNode;
  private volatile @Nullable PilotAutoscaler autoscaler;
  private volatile boolean isStopped;

  PilotAutoscalerHost(
      EventLoop managerLoop,
      ManagerRole manager,
      DaemonContext context,
      Supplier<ClassAd> capabilities) {
    this.managerLoop = managerLoop;
    this.manager = manager;
    this.context = context;
    this.capabilities = capabilities;
  }

  /**
   * Parses {@code config}, and returns the task that applies it. An invalid configuration throws
   * immediately.
   */
  Runnable prepareReconfigure(Config config) {
    if (config.getList("PILOT_KINDS").isEmpty() && settings == null) {
      return () -> {};
    }
    Settings newSettings =
        new Settings(
            config,
            PilotTypeParser.parseTypes(config, capabilities.get()),
            PilotTypeParser.parseInterval(config));
    return () -> {
      settings = newSettings;
      if (!RpcSettings.hasCredentials(config)) {
        System.getLogger("pilots").log(System.Logger.Level.WARNING, INIT_REQUIRED_MESSAGE);
      }
      loop.execute(this::applySettings);
    };
  }

  void attachNode(ManagerNode node) {
    managerNode = node;
    if (settings != null) {
      loop.execute(this::applySettings);
    }
  }

  private void applySettings() {
    ManagerNode current = managerNode;
    if (current == null) {
      return;
    }
    if (autoscaler == null) {
      PilotPoolGateway gateway =
          new ManagerPilotGateway(
              managerLoop, manager, current, () -> requireNonNull(settings).config());
      PilotAutoscaler.PilotBackendFactory backendFactory =
          provider ->
              switch (provider) {
                case PilotProviderSettings.Slurm slurm ->
                    new SlurmBackend(slurm, current.getPoolTag(), context.env());
                case PilotProviderSettings.Kubernetes kubernetes ->
                    KubernetesClassLoader.openBackend(kubernetes, current.getPoolTag());
              };
      autoscaler =
          new PilotAutoscaler(
              new PilotAutoscaler.AutoscalerDependencies(
                  gateway,
                  backendFactory,
                  loop,
                  loop.getEvaluator(),
                  new SecureRandom(),
                  () -> isStopped));
    }
    List<PilotType> pilotTypes = requireNonNull(settings).pilotTypes();
    managerLoop.execute(() ->
        pilotTypes.forEach(
            pilotType -> pilotType.slots().forEach(manager::registerSignificantAttributes)));
    autoscaler.configureTypes(pilotTypes);
    timer.scheduleNow();
  }

  private void runCycle() {
    try {
      if (!isStopped) {
        requireNonNull(autoscaler).reconcile();
      }
    } finally {
      timer.scheduleWithin(requireNonNull(settings).interval());
    }
  }

  /**
   * Adds the pilot forecast for {@code job} to {@code analysis}. Must not be called on the
   * manager's thread.
   */
  MatchAnalysis amendAnalysis(ClassAd job, MatchAnalysis analysis) {
    PilotAutoscaler current = autoscaler;
    if (settings != null && managerNode == null) {
      List<String> advice =
          Stream.concat(analysis.advice().stream(), Stream.of(INIT_REQUIRED_MESSAGE)).toList();
      return new MatchAnalysis(
          analysis.outlook(), analysis.sentence(), advice, analysis.counts(), analysis.clauses());
    } else if (current == null) {
      return analysis;
    }
    Optional<String> limit = managerLoop.supplyAsync(() -> manager.findBlockingLimit(job)).join();
    return current
        .getForecast()
        .amendAnalysis(job, analysis, limit, loop.getEvaluator(), loop.instant());
  }

  /** Stops requesting pilots. */
  void stopProvisioning() {
    isStopped = true;
  }

  void close() {
    stopProvisioning();
    Optional.ofNullable(autoscaler).ifPresent(current -> loop.execute(current::close));
    loop.stop();
  }
}
