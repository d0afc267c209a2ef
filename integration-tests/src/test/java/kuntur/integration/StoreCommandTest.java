package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import kuntur.cedar.PoolClient;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.config.Config;
import kuntur.os.PosixSignals;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code kuntur store}, and what {@code STORE_URL} does to a pool of one machine. */
class StoreCommandTest {
  private static final String HELD_JOBS = "executable = /bin/true\nhold = true\nqueue 2";
  private static final String EMPTY_JOB = "executable = /bin/true\nqueue";

  @TempDir Path directory;

  @Test
  void aBackupOfALivePoolStartsAnotherAndSqliteLoadsNoOtherDriver() throws IOException {
    try (TestPool pool = new TestPool(directory)) {
      Path classes = directory.resolve("classes");
      pool.env.put("KUNTUR_JAVA_OPTIONS", "-Xlog:class+load:file=" + classes);
      pool.start("");
      pool.submitJob(HELD_JOBS);
      assertThat(pool.runSuccessfully("kuntur", "store", "backup", "saved"))
          .startsWith("Copied 2 jobs");
      assertThat(pool.runTool("kuntur", "store", "backup", "saved").stderr())
          .contains("not an empty directory");
      pool.submitJob(HELD_JOBS);
      pool.signalAndWait(PosixSignals.QUIT);
      assertThat(Files.readString(classes))
          .contains("org.sqlite.JDBC")
          .doesNotContain("org.postgresql");
      pool.start("SPOOL = $(WORK)/saved");
      assertThat(pool.runSuccessfully("condor_q", "-af", "ClusterId")).isEqualTo("1\n1\n");
      assertThat(pool.submitJob(HELD_JOBS))
          .as("cluster 2 was used after the backup")
          .matches("\\d{7}\\.0");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://ann:hush@127.0.0.1/pool",
        "jdbc:postgresql://127.0.0.1/pool?password=hush%",
        "jdbc:postgresql://127.0.0.1/pool?user=ann;password=hush",
        "jdbc:mysql://127.0.0.1/pool?password=hush"
      })
  void aBadUrlIsRefusedWithoutItsPassword(String url) throws IOException {
    TestPool pool = new TestPool(directory);
    pool.writeConfig("STORE_URL = " + url);
    CommandResult outcome = pool.runTool("kuntur", "store", "backup", "saved");
    assertThat(outcome.exitStatus()).isOne();
    assertThat(outcome.stderr()).contains("fix: write jdbc:postgresql://").doesNotContain("hush");
  }

  @Test
  void aPoolMovesToPostgresAndBack() throws IOException {
    try (TestDatabase database = TestDatabase.create();
        TestPool pool = new TestPool(directory)) {
      String url = "STORE_URL = " + database.getUrl();
      pool.start("");
      pool.awaitJob(pool.submitJob(EMPTY_JOB), "JobStatus == 4");
      pool.submitJob(HELD_JOBS);
      pool.runSuccessfully("condor_userprio", "-setfactor", "ann@test", "77");
      pool.writeConfig(url);
      assertThat(copyStore(pool, "sqlite", "postgresql").stderr()).contains("already running");
      pool.signalAndWait(PosixSignals.QUIT);
      assertThat(CommandResult.of(pool.createCommand("condor_master", "-f")).stderr())
          .contains("kuntur store copy sqlite postgresql");
      assertThat(copyStore(pool, "sqlite", "postgresql").assertSuccess())
          .startsWith("Copied 2 jobs, 1 history");

      pool.restart();
      pool.awaitJob(pool.submitJob(EMPTY_JOB), "JobStatus == 4 && ClusterId == 3");
      assertThat(pool.runSuccessfully("kuntur", "store", "backup", "saved"))
          .startsWith("Copied 2 jobs, 2 history");
      assertThat(copyStore(pool, "postgresql", "sqlite").stderr()).contains("a pool is running");
      pool.signalAndWait(PosixSignals.QUIT);
      pool.writeConfig("");
      assertThat(CommandResult.of(pool.createCommand("condor_master", "-f")).stderr())
          .contains("STORE_URL is not set");
      pool.writeConfig(url);
      copyStore(pool, "postgresql", "sqlite").assertSuccess();
      assertThat(copyStore(pool, "sqlite", "postgresql").stderr()).contains("add -replace");

      pool.start("");
      assertThat(pool.runSuccessfully("condor_q", "-af", "ClusterId")).isEqualTo("2\n2\n");
      assertThat(pool.runSuccessfully("condor_history", "-af", "ClusterId")).isEqualTo("3\n1\n");
      assertThat(pool.runSuccessfully("condor_userprio", "-allusers", "-long"))
          .contains("PriorityFactor = 77");
    }
  }

  private static CommandResult copyStore(TestPool pool, String from, String to) {
    return pool.runTool("kuntur", "store", "copy", from, to);
  }

  @Test
  void duringADatabaseOutageWritesAreRejectedAndJobsContinue() throws IOException {
    try (TestDatabase database = TestDatabase.create();
        TestPool pool = new TestPool(directory)) {
      pool.start("NUM_CPUS = 1\nCOPY = $(STORE_URL)\nSTORE_URL = " + database.getRelayedUrl());
      pool.writeScript("job.sh", "await go; echo ran >> \"$WORK/runs\"; echo said");
      String first =
          pool.submitJob("executable = job.sh\noutput = out.$(Process)\nlog = log\nqueue 2");
      pool.awaitJob(first, "NumJobStarts == 1");

      database.setUnreachable(true);
      pool.waitUntil(
          "the outage is logged", () -> pool.readFile("../log/MasterLog").contains("retrying"));
      CommandResult submit = pool.runTool("condor_submit", "job.sub");
      for (CommandResult write : List.of(submit, pool.runTool("condor_rm", first))) {
        assertThat(write.exitStatus()).isOne();
        assertThat(write.stderr())
            .contains("is unavailable", "Nothing was changed")
            .doesNotContain(database.getPassword());
      }
      assertThat(pool.runSuccessfully("condor_q", "-af", "JobStatus")).isEqualTo("2\n1\n");
      pool.writeFile("go", "");
      pool.waitUntil("the job has gone on", () -> pool.readFile("runs").equals("ran\n"));

      database.setUnreachable(false);
      pool.waitUntil(
          "both have ended", () -> pool.runSuccessfully("condor_q", "-af", "ProcId").isEmpty());
      assertThat(pool.readEventCodes("log").stream().filter(event -> event == 5)).hasSize(2);
      assertThat(pool.readFile("runs") + pool.readFile("out.0")).isEqualTo("ran\nran\nsaid\n");
      for (String knob : List.of("STORE_URL", "COPY")) {
        assertThat(queryKnob(pool, knob)).containsExactly("<hidden>", knob + " = <hidden>");
      }

      database.setUnreachable(true);
      assertThat(pool.signalAndWait(PosixSignals.QUIT)).isZero();
      assertThat(pool.readFile("../log/MasterLog") + pool.readFile("../master.out"))
          .doesNotContain(database.getPassword());
    }
  }

  @Test
  void aWorkflowAndAChangedFactorSurviveAnOutage() throws IOException {
    try (TestDatabase database = TestDatabase.create();
        TestPool pool = new TestPool(directory)) {
      pool.start("DAGMAN_MAX_SUBMIT_ATTEMPTS = 1\nSTORE_URL = " + database.getRelayedUrl());
      pool.writeScript("pre.sh", "touch \"$WORK/waits\"; await go");
      pool.writeFile("node.sub", "log = log\n" + EMPTY_JOB);
      pool.writeFile("one.dag", "JOB A node.sub\nSCRIPT PRE A pre.sh\n");
      CommandResult.of(pool.createCommand("condor_submit_dag", "one.dag")).assertSuccess();
      pool.waitUntil("its script runs", () -> Files.exists(pool.workDirectory.resolve("waits")));

      database.setUnreachable(true);
      pool.waitUntil(
          "the outage is logged", () -> pool.readFile("../log/MasterLog").contains("retrying"));
      assertThat(pool.runTool("condor_userprio", "-setfactor", "ann@test", "77").stderr())
          .contains("The change holds");
      pool.writeFile("go", "");
      pool.waitUntil(
          "DAGMan is refused",
          () -> pool.readFile("one.dag.dagman.out").contains("lost the queue"));

      database.setUnreachable(false);
      pool.waitUntil(
          "the database is back", () -> pool.runTool("condor_history").exitStatus() == 0);
      pool.awaitJob("1.0", "JobStatus == 4 && ExitCode == 0");
      assertThat(pool.readEventCodes("log")).containsExactly(0, 1, 5);
      pool.signalAndWait(PosixSignals.KILL);
      pool.restart();
      assertThat(pool.runSuccessfully("condor_userprio", "-allusers", "-long"))
          .contains("PriorityFactor = 77");
    }
  }

  private static List<String> queryKnob(TestPool pool, String knob) throws IOException {
    try (CedarStream stream =
        PoolClient.forLocalPool(Config.load(pool.env, pool.workDirectory))
            .openStream(ServiceType.SCHEDD, CommandCodes.CONFIG_VALUE)) {
      stream.putString(knob).endMessage();
      return List.of(stream.getString(), stream.getString());
    }
  }
}
