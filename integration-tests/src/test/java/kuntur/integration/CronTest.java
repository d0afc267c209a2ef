package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CronTest extends AbstractPoolTest {
  private static String createCronConfig(String name, String... settings) {
    StringBuilder text =
        new StringBuilder("STARTD_CRON_JOBLIST = $(STARTD_CRON_JOBLIST) " + name + "\n");
    text.append("STARTD_CRON_%s_EXECUTABLE = $(WORK)/%s.sh\n".formatted(name, name));
    Stream.of(settings)
        .forEach(setting -> text.append("STARTD_CRON_%s_%s\n".formatted(name, setting)));
    return text.toString();
  }

  @Test
  void eachModeRunsOnItsScheduleAndPublishesWithItsPrefix() throws IOException {
    StringBuilder configuration = new StringBuilder();
    Map.of("again", "Periodic", "after", "WaitForExit", "once", "OneShot", "ask", "OnDemand")
        .forEach((name, mode) -> {
          pool.writeScript(
              name + ".sh", "echo >> \"$WORK/$1\"; echo \"Runs = $(wc -l < \"$WORK/$1\")\"");
          configuration.append(
              createCronConfig(
                  name,
                  "MODE = " + mode,
                  "PERIOD = 1s",
                  "PREFIX = " + name,
                  "ARGS = runs." + name));
        });
    pool.start(configuration.toString());
    pool.awaitSlot("againRuns >= 3 && afterRuns >= 3 && onceRuns == 1 && askRuns =?= undefined");
    pool.runSuccessfully("kuntur", "cron", "run", "ask");
    pool.awaitSlot("askRuns == 1");
    assertThat(pool.runTool("kuntur", "cron", "run", "nosuch").assertFailure())
        .contains("after, again, ask, once");
  }

  @Test
  void badLinesAreSkippedAndAScriptThatHangsKeepsItsLastValues() throws IOException {
    pool.writeScript(
        "probe.sh",
        "[ -e \"$WORK/hang\" ] && echo 'Heat = 99' && await never; printf 'Heat = 20\\r\\nnonsense\\nFan = \"on\"'");
    pool.start(createCronConfig("probe", "MODE = OnDemand", "TIMEOUT = 1"));
    assertThat(pool.runTool("kuntur", "cron", "run", "probe").stderr())
        .contains("line 2", "nonsense");
    pool.writeFile("hang", "");
    assertThat(pool.runTool("kuntur", "cron", "run", "probe").stderr())
        .contains("killed after 1 seconds");
    pool.awaitSlot("Heat == 20 && Fan == \"on\"");
  }

  @Test
  void aReconfigurationAddsAndRemovesScriptsWithoutAffectingJobs() throws IOException {
    pool.writeScript("old.sh", "echo 'Old = 1'");
    pool.writeScript("tally.sh", "echo 'Backlog = 5'");
    pool.writeScript("job.sh", "await go");
    pool.start(createCronConfig("old", "MODE = OneShot"));
    String job = pool.submitJob("executable = job.sh\nrequirements = Old == 1\nqueue");
    pool.awaitJob(job, "NumJobStarts == 1");
    pool.writeConfig(
        "STARTD_ATTRS = Rack\nRack = 2\n"
            + createCronConfig("tally", "MODE = OneShot").replace("STARTD", "SCHEDD"));
    pool.runSuccessfully("condor_reconfig");
    pool.awaitSlot("Old =?= undefined && Rack == 2 && Activity == \"Busy\"");
    pool.waitUntil(
        "the queue shows it",
        () -> pool.runSuccessfully("condor_status", "-schedd", "-af", "Backlog").equals("5\n"));
    pool.writeFile("go", "");
    pool.awaitJob(job, "JobStatus == 4 && NumJobStarts == 1");
  }
}
