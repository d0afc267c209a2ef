package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs each script under {@code examples} as a user would. */
@Timeout(180)
class ExamplesTest {
  private static String runExample(String example) {
    ProcessBuilder script =
        new ProcessBuilder(
            Installation.HOME.resolve("examples").resolve(example).resolve("run.sh").toString());
    script.environment().put("PATH", "/usr/bin:/bin");
    return CommandResult.of(script).assertSuccess();
  }

  @Test
  void runsLiveEditExample() {
    assertThat(runExample("live-edit"))
        .containsPattern("slot1@\\S+ red Busy 40")
        .containsPattern("RemoteHost\nslot2@")
        .contains("stuck at 40%");
  }

  @Test
  void runsSameMachineKindExample() {
    assertThat(runExample("same-machine-kind"))
        .containsPattern("(?s)slot1@\\S+ zen4\n.*slot3@\\S+ zen4\n");
  }

  @Test
  void runsReservedMachineExample() {
    assertThat(runExample("reserved-machine"))
        .contains("To match, set the job's JobClass to \"IO\"", "Job 1.0 is running on slot1@");
  }

  @Test
  void runsReliabilityExample() {
    assertThat(runExample("reliability")).containsPattern("1.0 slot2@\\S+\n2.0 slot3@");
  }

  @Test
  void runsIncomingJobExample() {
    assertThat(runExample("incoming-job"))
        .contains(
            "Job 2.0 waits for a busy pool", "1.0 draft 1 The machine ranks", "3.0 preview 2");
  }

  @Test
  void runsMpiExample() {
    assumeTrue(
        Stream.of("mpicc", "orted").allMatch(tool -> Files.isExecutable(Path.of("/usr/bin", tool))),
        "Open MPI 4 is not installed: apt install gcc openmpi-bin libopenmpi-dev");
    String output = runExample("mpi");
    var ranks =
        Pattern.compile("rank (\\d) of 3 on node \\1 in (\\S+) at (\\S+)")
            .matcher(output)
            .results()
            .toList();
    assertThat(ranks.stream().flatMap(rank -> Stream.of(rank.group(2), rank.group(3))).distinct())
        .as("slots and sandboxes in %s", output)
        .hasSize(6);
    assertThat(output).contains("the token came back as 3");
  }
}
