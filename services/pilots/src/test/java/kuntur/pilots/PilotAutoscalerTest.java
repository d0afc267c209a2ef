package kuntur.pilots;

import static kuntur.pilots.FakePilotEnvironment.SMALL_TYPE_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.config.DiagnosticException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PilotAutoscalerTest {
  private static final String BIG_TYPE_CONFIG =
      "PILOT_KINDS = small big\nPILOT_big_ENGINE = slurm\nPILOT_big_CPUS = 8\nPILOT_big_MEMORY = 65536\n";

  private FakePilotEnvironment environment = new FakePilotEnvironment(SMALL_TYPE_CONFIG);

  private void assertNoPilotStateRemains() {
    assertThat(environment.backendPilots).isEmpty();
    assertThat(environment.tokenExpiries).isEmpty();
    assertThat(environment.joinedPilots).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          9    | RequestCpus = 1                                 | 3
          3    | RequestMemory = 3000                            | 3
          1000 | RequestCpus = 1                                 | 10
          1    | RequestCpus = 5                                 | 0
          1    | RequestGPUs = 1                                 | 0
          1    | Requirements = TARGET.PilotKind == "small"      | 1
          1    | Requirements = TARGET.HasLicense                | 0
          1    | JobUniverse = 11; MinHosts = 6; MaxHosts = 6    | 2
          1    | JobUniverse = 11; MinHosts = 41; MaxHosts = 41  | 0
          """)
  void startsOnlyAsManyPilotsAsTheJobsFill(int jobCount, String job, int expectedPilotCount) {
    environment.submitJobs(jobCount, job);
    environment.advanceSeconds(3600);
    assertThat(environment.startTimes).hasSize(expectedPilotCount);
    assertThat(environment.backendPilots).hasSize(expectedPilotCount);
  }

  @Test
  void typeConfigurationDeterminesWhichJobsMatch() {
    environment =
        new FakePilotEnvironment(
            SMALL_TYPE_CONFIG
                + """
                PILOT_small_GPUS = 2
                PILOT_small_CONFIG = START = $(START) && TARGET.WantPilot
                PILOT_small_EXPECT = MACHINE_RESOURCE_PROPERTIES_GPUs = [Common = [Capability = 8.0]]
                """);
    environment.submitJobs(5, "RequestGPUs = 1");
    environment.submitJobs(5, "WantPilot = true; RequestGPUs = 1; RequireGPUs = Capability > 9");
    environment.advanceSeconds(10);
    assertThat(environment.startTimes).isEmpty();
    environment.submitJobs(5, "WantPilot = true; RequestGPUs = 1; RequireGPUs = Capability > 7");
    environment.advanceSeconds(10);
    assertThat(environment.startTimes).hasSize(3);
  }

  @Test
  void prefersFirstMatchingTypeUntilItsMaximum() {
    environment =
        new FakePilotEnvironment(SMALL_TYPE_CONFIG + BIG_TYPE_CONFIG + "PILOT_small_MAX = 2");
    environment.submitJobs(8 + 7, "");
    environment.submitJobs(1, "RequestMemory = 30000");
    environment.advanceSeconds(100);
    assertThat(environment.getPilotNames())
        .extracting(PilotName::type)
        .containsExactly("small", "small", "big");
  }

  @Test
  void rarelyListsBackendWithoutPilots() {
    environment.advanceSeconds(3600);
    assertThat(environment.listCount).isEqualTo(6);
  }

  @Test
  void busyPilotsCountTowardsTheMaximum() {
    environment = new FakePilotEnvironment(SMALL_TYPE_CONFIG + "PILOT_small_MAX = 2");
    environment.submitJobs(100, "");
    environment.advanceSeconds(10);
    environment.getPilotNames().forEach(name -> environment.joinPilot(name, 4));
    environment.advanceSeconds(100);
    assertThat(environment.startTimes).hasSize(2);
    assertThat(environment.analyzeJob("").sentence())
        .contains("PILOT_small_MAX allows no more than 2");
    environment.endPilot(environment.getPilotNames().getFirst());
    environment.advanceSeconds(10);
    assertThat(environment.startTimes).hasSize(3);
    assertThat(environment.joinedPilots).hasSize(1);
  }

  @Test
  void cancelsQueuedPilotsThatNoJobNeeds() {
    environment.submitJobs(12, "");
    environment.advanceSeconds(10);
    PilotName oldest = environment.getPilotNames().getFirst();
    environment.unmatchedRequests.clear();
    environment.submitJobs(1, "");
    environment.advanceSeconds(20);
    assertThat(environment.backendPilots).hasSize(3);
    environment.advanceSeconds(10);
    assertThat(environment.getPilotNames()).containsExactly(oldest);
    environment.unmatchedRequests.clear();
    environment.advanceSeconds(30);
    assertNoPilotStateRemains();
  }

  @Test
  void tokenIsRenewedWhileQueuedAndExpiresWithinTenMinutesAfterwards() {
    environment.submitJobs(1, "");
    environment.advanceSeconds(86_400);
    PilotName name = environment.getPilotNames().getFirst();
    assertThat(environment.startTimes).hasSize(1);
    assertThat(environment.tokenExpiries.get(name))
        .isBetween(environment.now, environment.now.plus(PilotGroup.TOKEN_LIFETIME));
    environment.setBackendStatus(name, PilotBackend.PilotState.RUNNING, "");
    environment.advanceSeconds(610);
    assertThat(environment.backendPilots).doesNotContainKey(name);
    assertThat(environment.analyzeJob("").sentence()).contains("did not join in time");
  }

  @Test
  void startFailuresDoubleTheBackoffUpToThirtyMinutes() {
    environment.onStart =
        _ -> {
          throw new UncheckedIOException(new IOException("invalid partition"));
        };
    environment.submitJobs(100, "");
    environment.advanceSeconds(7000);
    assertThat(environment.startTimes)
        .containsExactly(0L, 10L, 30L, 70L, 150L, 310L, 630L, 1270L, 2550L, 4350L, 6150L);
    assertNoPilotStateRemains();
    assertThat(environment.analyzeJob("").sentence())
        .contains("next attempt in 950 s", "invalid partition");
  }

  @Test
  void startsOneProbeAfterFailuresAndResetsBackoffWhenItRunsAJob() {
    environment.submitJobs(20, "");
    environment.advanceSeconds(10);
    environment.getPilotNames().forEach(environment::endPilot);
    environment.advanceSeconds(10);
    assertNoPilotStateRemains();
    assertThat(environment.analyzeJob("").sentence())
        .contains("ended without joining: last output line");
    environment.advanceSeconds(300);
    assertThat(environment.backendPilots).hasSize(1);
    environment.joinPilot(environment.getPilotNames().getFirst(), 1);
    environment.advanceSeconds(10);
    assertThat(environment.backendPilots).hasSize(6);
  }

  @Test
  void pilotThatRunsNoMatchingJobFailsAndTriggersNoFurtherStarts() {
    environment.submitJobs(4, "");
    environment.advanceSeconds(10);
    PilotName name = environment.getPilotNames().getFirst();
    environment.joinPilot(name, 0);
    environment.advanceSeconds(300);
    assertThat(environment.startTimes).hasSize(1);
    environment.endPilot(name);
    environment.advanceSeconds(10);
    assertThat(environment.analyzeJob("").sentence()).contains("ran none of the jobs");
  }

  @Test
  void fallsBackToAnotherTypeAfterFailure() {
    environment = new FakePilotEnvironment(SMALL_TYPE_CONFIG + BIG_TYPE_CONFIG);
    environment.submitJobs(4, "");
    environment.advanceSeconds(10);
    environment.endPilot(environment.getPilotNames().getFirst());
    environment.advanceSeconds(100);
    assertThat(environment.getPilotNames()).extracting(PilotName::type).containsExactly("big");
  }

  @Test
  void restartAdoptsLivePilotsAndRemovesTheOthers() {
    environment.submitJobs(16, "");
    environment.advanceSeconds(10);
    List<PilotName> names = environment.getPilotNames();
    environment.joinPilot(names.get(0), 4);
    environment.joinPilot(names.get(1), 4);
    environment.endPilot(names.get(1));
    environment.slots.clear();
    // The crash occurred between issuing a token and starting its pilot, and another pilot's token
    // has expired.
    environment.backendPilots.remove(names.get(2));
    environment.setBackendStatus(
        new PilotName("small", "0000beef"), PilotBackend.PilotState.WAITING, "");
    environment.unmatchedRequests.clear();
    environment.submitJobs(8, "");
    environment.restartAutoscaler(SMALL_TYPE_CONFIG);
    environment.advanceSeconds(100);
    assertThat(environment.getPilotNames()).containsExactly(names.get(0), names.get(3));
    assertThat(environment.tokenExpiries).containsOnlyKeys(names.get(3));
    assertThat(environment.joinedPilots).containsExactly(names.get(0));
    assertThat(environment.startTimes).hasSize(4);
  }

  @Test
  void removesPilotThatAppearsAfterItsStartFailed() {
    List<PilotName> latePilots = new ArrayList<>();
    environment.onStart =
        request -> {
          latePilots.add(request.name());
          throw new UncheckedIOException(new IOException("no answer"));
        };
    environment.submitJobs(1, "");
    environment.advanceSeconds(10);
    environment.unmatchedRequests.clear();
    environment.setBackendStatus(latePilots.getFirst(), PilotBackend.PilotState.WAITING, "");
    environment.advanceSeconds(610);
    assertNoPilotStateRemains();
  }

  @Test
  void startsAndRemovesNothingWhileBackendIsDown() {
    environment.submitJobs(4, "");
    environment.advanceSeconds(10);
    List<PilotName> names = environment.getPilotNames();
    environment.isDown = true;
    environment.restartAutoscaler(SMALL_TYPE_CONFIG);
    environment.advanceSeconds(300);
    assertThat(environment.analyzeJob("").sentence()).contains("the controller is down");
    environment.isDown = false;
    environment.advanceSeconds(100);
    assertThat(environment.getPilotNames()).isEqualTo(names);
    assertThat(environment.startTimes).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void unconfiguredTypeLetsItsJobsFinish(boolean restarts) {
    environment.submitJobs(8, "");
    environment.advanceSeconds(10);
    PilotName busy = environment.getPilotNames().getFirst();
    environment.joinPilot(busy, 4);
    String onlyBig = BIG_TYPE_CONFIG + "PILOT_KINDS = big\nPILOT_big_MAX = 0";
    if (restarts) {
      environment.restartAutoscaler(onlyBig);
    } else {
      environment.autoscaler.configureTypes(FakePilotEnvironment.parseTypes(onlyBig));
    }
    environment.advanceSeconds(3600);
    assertThat(environment.getPilotNames()).containsExactly(busy);
    environment.endPilot(busy);
    environment.advanceSeconds(10);
    assertNoPilotStateRemains();
  }

  @Test
  void retainsPilotWithSlotsRegardlessOfBackendStatus() {
    environment.submitJobs(1, "");
    environment.advanceSeconds(10);
    PilotName name = environment.getPilotNames().getFirst();
    environment.joinPilot(name, 1);
    environment.unmatchedRequests.clear();
    environment.backendPilots.clear();
    environment.restartAutoscaler("");
    environment.advanceSeconds(3600);
    environment.restartAutoscaler(SMALL_TYPE_CONFIG);
    environment.advanceSeconds(3600);
    assertThat(environment.joinedPilots).containsExactly(name);
    environment.slots.clear();
    environment.restartAutoscaler("");
    environment.advanceSeconds(610);
    assertNoPilotStateRemains();
  }

  @Test
  void analysisReportsPendingPilotsOrWhyThereAreNone() {
    assertThat(environment.analyzeJob("").sentence()).contains("will be requested from Slurm");
    environment.submitJobs(5, "");
    environment.advanceSeconds(20);
    assertThat(environment.analyzeJob("").sentence())
        .isEqualTo(
            "waits for a pilot that is pending: Slurm accepted requests for 2 of the kind small (pending: Priority)");
    assertThat(environment.analyzeJob("RequestMemory = 9000").sentence())
        .contains("No kind of pilot fits it: the slot's", "RequestMemory");
    assertThat(environment.analyzeJob("JobUniverse = 11; MinHosts = 41; MaxHosts = 41").sentence())
        .contains("enough for its 41 nodes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          PILOT_KINDS = a_b                 | cannot name a kind
          PILOT_KINDS = other               | PILOT_other_ENGINE names no engine
          PILOT_small_ENGINE = kubernetes   | PILOT_small_IMAGE is not set
          PILOT_small_CPUS = 0              | from 1 to
          PILOT_small_MEMORY = 4G           | a whole number
          PILOT_small_RETIRE = 28800        | from 0 to 28799
          PILOT_small_SBATCH_ARGS = -J 'x   | cannot be split
          PILOT_small_CONFIG = START = (    | does not describe a machine
          """)
  void reportsInvalidConfiguration(String line, String message) {
    assertThatThrownBy(() -> FakePilotEnvironment.parseTypes(SMALL_TYPE_CONFIG + line))
        .isInstanceOf(DiagnosticException.class)
        .hasMessageContaining(message);
  }
}
