package kuntur.pilots;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.config.Config;
import kuntur.match.MatchBlockers;
import kuntur.match.analysis.JobMatchAnalyzer;
import kuntur.pool.MatchAnalysis;
import kuntur.pool.messaging.ManagerMessage;

/** A fake backend, pool and clock for an autoscaler, which a test controls. */
final class FakePilotEnvironment implements PilotPoolGateway, PilotBackend {
  static final String SMALL_TYPE_CONFIG =
      "PILOT_KINDS = small\nPILOT_small_ENGINE = slurm\nPILOT_small_CPUS = 4\nPILOT_small_MEMORY = 4096\n";

  final Map<PilotName, BackendPilotStatus> backendPilots = new LinkedHashMap<>();
  final Map<PilotName, Instant> tokenExpiries = new HashMap<>();
  final Set<PilotName> joinedPilots = new HashSet<>();
  final Map<PilotName, List<ClassAd>> slots = new HashMap<>();
  final List<ManagerMessage.Request> unmatchedRequests = new ArrayList<>();

  /** The time of each start request, in seconds. */
  final List<Long> startTimes = new ArrayList<>();

  private final Instant startTime = Instant.parse("2030-01-01T00:00:00Z");
  private final Random random = new Random(1);
  Instant now = startTime;
  PilotAutoscaler autoscaler;
  int listCount;
  boolean isDown;
  Consumer<PilotLaunchRequest> onStart =
      request -> setBackendStatus(request.name(), PilotState.WAITING, "pending: Priority");

  FakePilotEnvironment(String configuration) {
    restartAutoscaler(configuration);
  }

  static List<PilotType> parseTypes(String configuration) {
    return PilotTypeParser.parseTypes(Config.of(configuration), ClassAd.EMPTY);
  }

  static ClassAd createJob(String extraAttributes) {
    ClassAd defaults =
        ((Expr.AdExpr)
                Expr.parse(
                    "[ClusterId = 1; ProcId = 0; RequestCpus = 1; RequestMemory = 128; RequestDisk = 1; Requirements = true]"))
            .ad();
    return defaults.toBuilder()
        .setAll(((Expr.AdExpr) Expr.parse("[" + extraAttributes + "]")).ad())
        .build();
  }

  void restartAutoscaler(String configuration) {
    autoscaler =
        new PilotAutoscaler(
            new PilotAutoscaler.AutoscalerDependencies(
                this, _ -> this, () -> now, Evaluator.SYSTEM, random, () -> false));
    autoscaler.configureTypes(parseTypes(configuration));
  }

  void submitJobs(int count, String extraAttributes) {
    unmatchedRequests.add(
        new ManagerMessage.Request(unmatchedRequests.size(), createJob(extraAttributes), count, 0));
  }

  /** Advances the clock, reconciling every ten seconds. */
  void advanceSeconds(int seconds) {
    for (int i = 0; i < seconds; i += 10) {
      autoscaler.reconcile();
      now = now.plusSeconds(10);
    }
  }

  List<PilotName> getPilotNames() {
    return List.copyOf(backendPilots.keySet());
  }

  void setBackendStatus(PilotName name, PilotState state, String detail) {
    backendPilots.put(name, new BackendPilotStatus(name, state, detail));
  }

  void joinPilot(PilotName name, int jobStarts) {
    assertThat(tokenExpiries.remove(name)).isAfter(now);
    joinedPilots.add(name);
    setBackendStatus(name, PilotState.RUNNING, "");
    ClassAd slot = ClassAd.EMPTY.with("JobStarts", jobStarts);
    slots.put(name, List.of(jobStarts > 0 ? slot.with("RemoteSubmitter", "ann") : slot));
  }

  void endPilot(PilotName name) {
    slots.remove(name);
    setBackendStatus(name, PilotState.ENDED, "last output line");
  }

  MatchAnalysis analyzeJob(String extraAttributes) {
    ClassAd job = createJob(extraAttributes);
    MatchAnalysis analysis =
        new JobMatchAnalyzer(job, Evaluator.SYSTEM).analyzeSlots(List.of(), MatchBlockers.NONE);
    return autoscaler
        .getForecast()
        .amendAnalysis(job, analysis, Optional.empty(), Evaluator.SYSTEM, now);
  }

  @Override
  public List<BackendPilotStatus> listPilots() throws IOException {
    listCount++;
    requireUp();
    return List.copyOf(backendPilots.values());
  }

  @Override
  public void startPilot(PilotLaunchRequest request) throws IOException {
    requireUp();
    startTimes.add(Duration.between(startTime, now).toSeconds());
    try {
      onStart.accept(request);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public void removePilot(PilotName name) throws IOException {
    requireUp();
    backendPilots.remove(name);
  }

  private void requireUp() throws IOException {
    if (isDown) {
      throw new IOException("the controller is down");
    }
  }

  @Override
  public PoolDemandSnapshot takeSnapshot() {
    tokenExpiries.values().removeIf(expiry -> !expiry.isAfter(now));
    return new PoolDemandSnapshot(
        List.copyOf(unmatchedRequests),
        Map.copyOf(slots),
        Set.copyOf(tokenExpiries.keySet()),
        Set.copyOf(joinedPilots));
  }

  @Override
  public String getManagerAddress() {
    return "head:9619";
  }

  @Override
  public String issueToken(PilotName name, Duration tokenLifetime, Duration pilotLifetime) {
    tokenExpiries.put(name, now.plus(tokenLifetime));
    return "secret";
  }

  @Override
  public void renewTokens(Set<PilotName> names, Duration tokenLifetime) {
    names.forEach(name -> tokenExpiries.replace(name, now.plus(tokenLifetime)));
  }

  @Override
  public void revokeCredentials(PilotName name) {
    tokenExpiries.remove(name);
    joinedPilots.remove(name);
  }
}
