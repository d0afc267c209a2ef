package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import kuntur.os.DirectoryTrees;
import kuntur.os.PosixSignals;
import kuntur.pool.JobId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code kuntur store backup} and {@code restore}. */
class BackupTest {
  private static final String HELD_JOB = "executable = /bin/true\nhold = true\nqueue";
  private static final String CONFIGURATION = "SEC_PASSWORD_DIRECTORY = $(LOCAL_DIR)/keys";
  private static final int SQLITE_USER_VERSION_OFFSET = 60;

  @TempDir Path root;

  @Test
  void aLostPoolIsRestoredWithItsKeysTokensAndSpooledFiles() throws IOException {
    try (TestPool pool = new TestPool(root)) {
      pool.start(CONFIGURATION);
      String webLink = pool.runSuccessfully("kuntur", "web");
      pool.writeFile("input", "spooled text");
      pool.writeFile(
          "job.sub",
          "executable = /bin/cat\narguments = input\ntransfer_input_files = input\noutput = out\nrequirements = MY.Go\n+Go = false\nqueue");
      pool.runSuccessfully("condor_submit", "-spool", "job.sub");
      Files.delete(pool.workDirectory.resolve("input"));
      DirectoryTrees.createPrivate(pool.root.resolve("credentials"));
      pool.writeFile("../credentials/example", "member");
      byte[] signingKey = Files.readAllBytes(pool.root.resolve("keys/POOL"));
      Files.createDirectory(pool.workDirectory.resolve("saved"));
      pool.runSuccessfully("kuntur", "store", "backup", "saved");
      assertThat(readMode(pool.workDirectory.resolve("saved"))).isEqualTo(0700);
      int laterCluster = submitCluster(pool);
      assertThat(runRestore(pool, "-replace").stderr()).contains("already running");
      pool.signalAndWait(PosixSignals.QUIT);
      for (String name : List.of("spool", "keys", "credentials")) {
        DirectoryTrees.delete(pool.root.resolve(name));
      }

      runRestore(pool).assertSuccess();
      assertThat(pool.root.resolve("keys/POOL")).hasBinaryContent(signingKey);
      assertThat(pool.root.resolve("credentials/example")).hasContent("member");
      for (String name :
          List.of("keys/POOL", "credentials/example", "spool/web/tokens.json", "spool/queue.db")) {
        assertThat(readMode(pool.root.resolve(name))).as(name).isEqualTo(0600);
      }
      pool.restart();
      String newLink = pool.runSuccessfully("kuntur", "web");
      RestClient rest =
          new RestClient(
              newLink.substring(0, newLink.indexOf('?')) + webLink.substring(webLink.indexOf('?')));
      rest.sendExpecting(200, "GET", "jobs/1.0", "");
      pool.runSuccessfully("condor_qedit", "1.0", "Go", "true");
      pool.awaitJob("1.0", "JobStatus == 4");
      pool.runSuccessfully("condor_transfer_data", "1.0");
      assertThat(pool.readFile("out")).isEqualTo("spooled text");
      int restoredCluster = submitCluster(pool);
      assertThat(restoredCluster).isGreaterThan(laterCluster);

      pool.runSuccessfully("kuntur", "web", "-revoke");
      pool.signalAndWait(PosixSignals.QUIT);
      assertThat(runRestore(pool).stderr()).contains("add -replace");
      assertThat(runRestore(pool, "-replace", "-next-cluster", "5").stderr())
          .contains("must be from");
      assertThat(runRestore(pool, "-replace").assertSuccess())
          .contains("Kept the existing", "replaced-");
      assertThat(pool.root.resolve("spool/web/tokens.json")).hasContent("[]");
      runRestore(pool, "-replace", "-overwrite-keys").assertSuccess();
      assertThat(pool.root.resolve("spool/web/tokens.json"))
          .hasSameBinaryContentAs(pool.workDirectory.resolve("saved/web/tokens.json"));
      pool.restart();
      assertThat(submitCluster(pool)).isGreaterThan(restoredCluster);
    }
  }

  @Test
  void aBackupOfDatabasesAloneReplacesADamagedStoreAndHtcondorsSpoolIsPreserved()
      throws IOException {
    try (TestPool pool = new TestPool(root)) {
      String history = "ClusterId = 41\n*** Offset = 0 ClusterId = 41 ProcId = 0 Owner = \"x\"\n";
      Files.createDirectory(pool.root.resolve("spool"));
      pool.writeFile("../spool/history", history);
      pool.writeFile(
          "../spool/job_queue.log", "103 0.0 NextClusterNum 7\n103 0.0 NextClusterNum 42\n");
      pool.start("MAX_HISTORY_LOG = 1\nMAX_HISTORY_ROTATIONS = 0");
      assertThat(submitCluster(pool)).isEqualTo(42);
      pool.awaitJob(pool.submitJob("executable = /bin/true\nqueue 1"), "JobStatus == 4");
      pool.runSuccessfully("kuntur", "store", "backup", "saved");
      int laterCluster = submitCluster(pool);
      pool.signalAndWait(PosixSignals.QUIT);
      convertToFirstFormat(pool.workDirectory.resolve("saved"));
      pool.writeFile("../spool/queue.db", "damaged".repeat(1000));

      pool.writeFile("saved/INCOMPLETE", "");
      assertThat(runRestore(pool, "-replace").stderr()).contains("did not finish");
      Files.delete(pool.workDirectory.resolve("saved/INCOMPLETE"));
      runRestore(pool, "-replace").assertSuccess();
      pool.restart();
      assertThat(pool.runSuccessfully("condor_q", "-af", "ClusterId")).isEqualTo("42\n");
      assertThat(submitCluster(pool)).isGreaterThan(laterCluster);
      assertThat(pool.readFile("../spool/history")).isEqualTo(history);
    }
  }

  @Test
  void aBackupIsRestoredIntoPostgres() throws IOException {
    try (TestDatabase database = TestDatabase.create();
        TestPool pool = new TestPool(root)) {
      pool.start("STORE_URL = " + database.getUrl());
      submitCluster(pool);
      pool.runSuccessfully("kuntur", "store", "backup", "saved");
      int laterCluster = submitCluster(pool);
      pool.signalAndWait(PosixSignals.QUIT);
      assertThat(runRestore(pool).stderr()).contains("add -replace");
      runRestore(pool, "-replace").assertSuccess();
      pool.restart();
      assertThat(pool.runSuccessfully("condor_q", "-af", "ClusterId")).isEqualTo("1\n");
      assertThat(submitCluster(pool)).isGreaterThan(laterCluster);
    }
  }

  /** The first release wrote only the databases, without the backup's time. */
  private static void convertToFirstFormat(Path backup) throws IOException {
    for (Path entry : DirectoryTrees.listEntries(backup)) {
      if (!entry.toString().endsWith(".db")) {
        DirectoryTrees.delete(entry);
      }
    }
    try (FileChannel file =
        FileChannel.open(backup.resolve("queue.db"), StandardOpenOption.WRITE)) {
      file.write(ByteBuffer.allocate(Integer.BYTES), SQLITE_USER_VERSION_OFFSET);
    }
  }

  private static CommandResult runRestore(TestPool pool, String... options) {
    return pool.runTool(
        Stream.concat(Stream.of("kuntur", "store", "restore", "saved"), Stream.of(options))
            .toArray(String[]::new));
  }

  private static int submitCluster(TestPool pool) {
    return JobId.parse(pool.submitJob(HELD_JOB)).orElseThrow().cluster();
  }

  private static int readMode(Path file) throws IOException {
    return DirectoryTrees.toMode(Files.getPosixFilePermissions(file));
  }
}
