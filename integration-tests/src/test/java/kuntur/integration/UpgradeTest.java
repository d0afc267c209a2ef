package kuntur.integration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import kuntur.os.UnixAccount;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.io.TempDirFactory;

/** Starts a pool on the state of a crashed pool of release 0.1.0. See {@code make-fixture}. */
class UpgradeTest {
  private static final Path FIXTURES =
      Installation.CHECKOUT.resolve("integration-tests/src/test/upgrade");
  private static final String RECORDED_ROOT = "/tmp/kuntur-upgrade-00000000";

  /** Stored paths have length prefixes, so the new root must be as long as the recorded one. */
  static final class SameLengthRootFactory implements TempDirFactory {
    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext extension)
        throws IOException {
      String suffix = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
      return Files.createDirectory(Path.of(RECORDED_ROOT.replace("00000000", suffix)));
    }
  }

  @TempDir(factory = SameLengthRootFactory.class)
  Path root;

  private int managerPort;

  @Test
  void opensTheStateOfASqlitePool() throws IOException {
    extractFixture("0.1.0-sqlite.tar.gz");
    startAndVerifyPool("");
  }

  @Test
  void opensTheStateOfAPostgresPool() throws IOException, SQLException {
    try (TestDatabase database = TestDatabase.create()) {
      extractFixture("0.1.0-postgres.tar.gz");
      try (Connection connection = DriverManager.getConnection(database.getUrl());
          Statement sql = connection.createStatement()) {
        sql.execute(Files.readString(root.resolve("store.sql")));
      }
      startAndVerifyPool("STORE_URL = " + database.getUrl());
    }
  }

  private void extractFixture(String name) throws IOException {
    runProgram(
        "tar",
        "--extract",
        "--preserve-permissions",
        "--no-same-owner",
        "--file",
        FIXTURES.resolve(name).toString(),
        "--directory",
        root.toString());
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        // The SQL dump has binary columns in hexadecimal.
        String relocated =
            Files.readString(file, ISO_8859_1)
                .replace(RECORDED_ROOT, root.toString())
                .replace(toHex(RECORDED_ROOT), toHex(root.toString()));
        Files.writeString(file, relocated, ISO_8859_1);
      }
    }
    Files.createSymbolicLink(root.resolve("installation"), Installation.HOME);
    Files.createFile(root.resolve("manager/work/upgraded"));
    if (UnixAccount.canImpersonate()) {
      // The recorded pool was a personal one. Give its files the owners and modes of a root pool.
      String script =
          "chown -R nobody: work spool/jobs/* execute/* && chmod go+x spool spool/jobs execute";
      CommandResult.of(
              new ProcessBuilder("sh", "-c", script).directory(root.resolve("manager").toFile()))
          .assertSuccess();
    }
  }

  private static String toHex(String text) {
    return HexFormat.of().formatHex(text.getBytes(ISO_8859_1));
  }

  private static void runProgram(String... commandLine) {
    CommandResult.of(new ProcessBuilder(commandLine)).assertSuccess();
  }

  private TestPool configureMachine(String name, String configuration) throws IOException {
    TestPool machine = new TestPool(root.resolve(name));
    Files.writeString(
        machine.root.resolve("condor_config"),
        "\nKUNTUR_MANAGER_PORT = %d\nMOUNT_UNDER_SCRATCH =\n%s\n"
            .formatted(managerPort, configuration),
        StandardOpenOption.APPEND);
    return machine;
  }

  private void startAndVerifyPool(String storeConfiguration) throws IOException {
    managerPort = ExternalServers.findFreePort();
    try (TestPool manager = configureMachine("manager", storeConfiguration);
        TestPool worker = configureMachine("worker", "Upgraded = true\nSTARTD_ATTRS = Upgraded")) {
      assertThat(manager.workDirectory.resolve("outbox.1.out")).doesNotExist();
      assertThat(manager.readEventCodes("outbox.log")).doesNotContain(5);
      manager.restart();
      verifyHistory(manager);
      verifyOutbox(manager);
      worker.restart();
      verifyQueuedJobs(manager);
      verifyWorkflow(manager);
      verifyCredentials(manager);
      assertThat(manager.readFile("outbox.runs").lines()).containsExactlyInAnyOrder("0", "1");
    }
  }

  private static void verifyHistory(TestPool manager) {
    assertThat(
            manager.queryJobValues(
                "1.0", "JobStatus", "ExitCode", "Owner", "Label == \"caf\uDCE9\""))
        .isEqualTo("4 0 nobody true");
    assertThat(manager.runSuccessfully("condor_userprio", "-allusers", "-priority"))
        .containsPattern("ann@test .* 42\\.00");
  }

  private static void verifyOutbox(TestPool manager) {
    manager.waitUntil(
        "both terminate events are written",
        () -> manager.readEventCodes("outbox.log").stream().filter(type -> type == 5).count() == 2);
    for (int procId = 0; procId < 2; procId++) {
      assertThat(manager.readFile("outbox." + procId + ".out"))
          .isEqualTo("output " + procId + "\n");
      assertThat(manager.queryJobValues("4." + procId, "JobStatus")).isEqualTo("4");
    }
    assertThat(manager.workDirectory).isDirectoryNotContaining("glob:**/.kuntur-*");
  }

  /** These run on the worker, which connects with the certificate that it got from 0.1.0. */
  private static void verifyQueuedJobs(TestPool manager) {
    manager.awaitJob("2.0", "JobStatus == 4");
    manager.runSuccessfully("condor_transfer_data", "2.0");
    assertThat(manager.readFile("spooled.out")).isEqualTo("spooled input\n");
    manager.awaitJob("3.0", "JobStatus == 4");
    assertThat(manager.readFile("checkpoint.out")).contains("checkpoint state");
  }

  private static void verifyWorkflow(TestPool manager) {
    manager.awaitJob("5.0", "JobStatus == 4");
    assertThat(manager.queryJobValues("5.0", "ExitCode")).isEqualTo("0");
    assertThat(manager.readFile("nodes.runs")).isEqualTo("A\nB\nC\n");
  }

  private void verifyCredentials(TestPool manager) throws IOException {
    assertThat(manager.runSuccessfully("kuntur", "machine", "list"))
        .contains("execute@worker.test");
    String webLink =
        manager
            .runSuccessfully("kuntur", "web")
            .replaceFirst("token=.*", "token=" + manager.readFile("web.token").strip());
    assertThat(new RestClient(webLink).getText("jobs/1.0")).contains("nobody");

    try (TestMachines machines = new TestMachines(Files.createDirectory(root.resolve("added")))) {
      TestPool client =
          machines
              .addMachine(
                  "client",
                  "SEC_CLIENT_AUTHENTICATION_METHODS = IDTOKENS\nSEC_TOKEN_DIRECTORY = $(WORK)/tokens")
              .pool();
      client.writeFile("tokens/pool", manager.readFile("id.token"));
      String address =
          manager
              .runSuccessfully("condor_status", "-collector", "-af", "MyAddress")
              .replaceFirst("(?s)<([^?>]*).*", "$1");
      assertThat(
              client.runSuccessfully(
                  "condor_history",
                  "-pool",
                  address,
                  "-name",
                  "queue@manager.test",
                  "1.0",
                  "-af",
                  "Owner"))
          .isEqualTo("nobody\n");

      machines
          .addMachine("second", "DAEMON_LIST = MASTER STARTD")
          .runKuntur("join", "127.0.0.1:" + managerPort, manager.readFile("join.token").strip())
          .assertSuccess();
      manager.awaitSlot("Machine == \"second.test\"");
    }
  }
}
