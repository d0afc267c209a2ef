package kuntur.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import kuntur.cli.classad.ToolResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatusFromFileTest {
  private static final String SLOTS =
      formatSlotAd(10, "Claimed", "Busy", 1024) + formatSlotAd(2, "Unclaimed", "Idle", 2048);

  @TempDir Path directory;

  private static String formatSlotAd(int number, String state, String activity, int memory) {
    return """
    [Name = "slot%d@node"; Machine = "node"; OpSys = "LINUX"; Arch = "X86_64";
     State = "%s"; Activity = "%s"; Memory = %d; Cpus = 1; Half = Memory / 2;
     CondorLoadAvg = 0.125; EnteredCurrentActivity = 1000; MyCurrentTime = 95000]
    """
        .formatted(number, state, activity, memory);
  }

  private ToolResult runStatus(String arguments) {
    return ToolResult.runTool(
        directory, SLOTS, List.of(("condor_status -ads - " + arguments).strip().split(" ", -1)));
  }

  @Test
  void printsSlotTableAndTotalsByDefault() {
    assertThat(runStatus("").out())
        .isEqualTo(
            """
            Name                               OpSys      Arch     State     Activity LoadAv Mem   ActvtyTime

            slot2@node                         LINUX      X86_64   Unclaimed Idle      0.125 2048  1+02:06:40
            slot10@node                        LINUX      X86_64   Claimed   Busy      0.125 1024  1+02:06:40

                           Total Owner Claimed Unclaimed Matched Preempting  Drain Backfill BkIdle

              X86_64/LINUX     2     0       1         1       0          0      0        0      0

                     Total     2     0       1         1       0          0      0        0      0
            """);
    assertThat(runStatus("").out()).endsWith(runStatus("-total").out());
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          -constraint false -> ``
          -avail -af Memory -> 2048|
          -af Memory -sort Memory -> 1024|2048|
          -af Memory -natural:off -> 1024|2048|
          -af Memory -limit 1 -> 1024|
          slot2@node -af:lV, State Half -> State = "Unclaimed", Half = 1024|
          slot2@node -af:h State Half -> State     Half|Unclaimed 1024|
          slot2@node -af:j Cpus -> undefined 1|
          slot2@node -af:gnr Cpus Half -> |1|Memory / 2|
          slot2@node -jsonl -attributes cpus,State -> {"Cpus": 1,"State": "Unclaimed"}|
          slot2@node -format %+06d%% Memory -format %#x Memory -format %.1e Memory -> +02048%0x8002.0e+03
          slot2@node -format <%-5.2s> State -format <%d> State -format %s Half -> <Un   >Memory / 2
          slot2@node -format <%T> Memory -format \\n Gone -> <  0+00:34:08>|
          """)
  void printsExpectedOutput(String arguments, String expected) {
    assertThat(runStatus(arguments)).isEqualTo(new ToolResult(0, expected.replace('|', '\n'), ""));
  }

  @Test
  void fieldsCanReadTargetAd() throws IOException {
    Files.writeString(directory.resolve("job"), "RequestMemory = 2000\n");
    assertThat(runStatus("-target job -af Memory>TARGET.RequestMemory").out())
        .isEqualTo("true\nfalse\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      textBlock =
          """
          -constraint Cpus=1 -> to compare, write ==
          -af:z Name -> unknown modifier
          -af -> needs at least one
          -long -af Name -> cannot be combined
          -long:yaml -> there is no form
          -format %s%s Name -> at most one conversion
          -ads missing -> no such file
          """)
  void rejectsInvalidArguments(String arguments, String expectedError) {
    ToolResult result = runStatus(arguments);
    assertThat(result.exitStatus()).isEqualTo(1);
    assertThat(result.err()).contains(expectedError);
  }
}
