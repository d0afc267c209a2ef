package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.DirectoryTrees;
import kuntur.os.PosixSignals;
import kuntur.os.PrivateMounts;
import kuntur.os.UnixAccount;
import kuntur.os.UserOwnedDirectories;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pool that root started, with two accounts that exist on every Linux system. */
class MultiUserTest {
  private static final String ANN = "daemon";
  private static final String BOB = "bin";

  private TestPool pool;

  @BeforeEach
  void createHomeDirectories(@TempDir Path root) throws IOException {
    assumeTrue(UnixAccount.canImpersonate(), "only root can run others' jobs");
    pool = new TestPool(root);
    Files.setPosixFilePermissions(pool.root, DirectoryTrees.toPermissions(0755));
    Files.setPosixFilePermissions(pool.workDirectory, DirectoryTrees.toPermissions(0777));
    for (String user : List.of(ANN, BOB)) {
      getAccount(user).run(() -> UserOwnedDirectories.create(pool.workDirectory.resolve(user)));
    }
    getAccount(ANN)
        .run(() -> Files.writeString(pool.workDirectory.resolve(ANN + "/diary"), "secret"));
  }

  @AfterEach
  void stopPool() {
    if (pool != null) {
      pool.close();
    }
  }

  private static UnixAccount getAccount(String user) {
    return UnixAccount.findByName(user).orElseThrow();
  }

  /**
   * The kernel reports the calling thread's account to the pool. A new thread is used, because
   * threads created by a JUnit thread would inherit that account in other tests.
   */
  private CommandResult runAs(String user, String... commandLine) {
    return CompletableFuture.supplyAsync(
            () -> getAccount(user).call(() -> pool.runTool(commandLine)),
            task -> Thread.ofPlatform().start(task))
        .join();
  }

  private String submitAs(String user, String description, String... options) {
    pool.writeFile("job.sub", "initialdir = %s\n%s\nqueue\n".formatted(user, description));
    List<String> arguments = new ArrayList<>(List.of("condor_submit", "-terse", "job.sub"));
    arguments.addAll(List.of(options));
    return DelimitedLists.split(runAs(user, arguments.toArray(String[]::new)).assertSuccess())
        .getFirst();
  }

  private String getFileOwner(String file) throws IOException {
    return Files.getOwner(pool.workDirectory.resolve(file)).getName();
  }

  /** Without these capabilities root is treated as under NFS's root_squash. */
  @Test
  void outputsAreDeliveredWithoutRootCapabilitiesWhereRenameIsDenied() throws IOException {
    String droppedCapabilities = "-dac_override,-dac_read_search,-fowner";
    pool.masterPrefix =
        List.of(
            "setpriv", "--bounding-set", droppedCapabilities, "--inh-caps", droppedCapabilities);
    pool.start("MOUNT_UNDER_SCRATCH = /var/tmp");
    Path home = pool.workDirectory.resolve(ANN);
    getAccount(ANN).run(() -> Files.createSymbolicLink(home.resolve("linked"), Path.of("diary")));
    for (String directory : List.of("sticky", "readonly")) {
      pool.writeFile(directory + "/" + directory, "old");
      Files.setAttribute(
          pool.workDirectory.resolve(directory + "/" + directory), "unix:mode", 0666);
      Files.setAttribute(
          pool.workDirectory.resolve(directory),
          "unix:mode",
          directory.equals("sticky") ? 01777 : 0755);
    }
    pool.writeScript(
        "job.sh",
        "for f in linked sticky readonly deep /var/tmp/scratch; do echo new > $f; done; ln -s /var/tmp/scratch private");
    String job =
        submitAs(
            ANN,
            "executable = job.sh\nshould_transfer_files = yes\ntransfer_output_remaps = \"deep = a/b/deep; sticky = ../sticky/; readonly = ../readonly/\"");
    pool.awaitJob(job, "JobStatus >= 3");
    assertThat(pool.queryJobValues(job, "JobStatus", "HoldReason")).isEqualTo("4 undefined");
    assertThat(
            List.of(
                ANN + "/diary",
                ANN + "/a/b/deep",
                ANN + "/private",
                "sticky/sticky",
                "readonly/readonly"))
        .map(pool::readFile)
        .containsOnly("new\n");
    assertThat(home.resolve("linked")).isSymbolicLink();
    assertThat(DirectoryTrees.listEntries(pool.workDirectory.resolve("sticky"))).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"should_transfer_files = yes", "should_transfer_files = no", "universe = local"})
  void aJobRunsWithItsSubmittersIdsAndOwnsItsFiles(String submitCommand) throws IOException {
    pool.start("");
    pool.writeScript(
        "a=b.sh",
        "grep -E '^(Uid|Gid|Groups|CapPrm)' /proc/self/status | xargs; printenv ODD; env | grep -c '^K[0-9]'; touch made");
    String job =
        submitAs(
            ANN,
            "executable = a=b.sh\nenvironment = \"ODD='a  $b \\c #d'\"\noutput = out\nlog = log\n"
                + submitCommand);
    pool.runSuccessfully("condor_wait", ANN + "/log", "-wait", "60");
    assertThat(pool.readFile(ANN + "/out"))
        .isEqualTo(
            "Uid: 1 1 1 1 Gid: 1 1 1 1 Groups: 1 CapPrm: 0000000000000000\na  $b \\c #d\n0\n");
    assertThat(
            List.of(
                getFileOwner(ANN + "/out"),
                getFileOwner(ANN + "/log"),
                getFileOwner(ANN + "/made"),
                pool.queryJobValues(job, "Owner")))
        .containsOnly(ANN);
    pool.waitUntil(
        "the sandbox is deleted", () -> pool.root.resolve("execute").toFile().list().length == 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"yes", "no"})
  void aJobHasPrivateTemporaryDirectoriesAndStillSeesItsOwnFiles(String transfer)
      throws IOException {
    assumeThatCode(PrivateMounts::requireSupported).doesNotThrowAnyException();
    pool.start("MOUNT_UNDER_SCRATCH = /tmp, /var/tmp, $(WORK)");
    String name = pool.root.getFileName() + "-probe";
    pool.writeScript(
        "job.sh",
        """
        set -e
        test ! -e %s/%s
        for directory in /tmp /var/tmp /dev/shm; do touch $directory/%s; done
        find "$_CONDOR_SCRATCH_DIR" -name %3$s | wc -l > "$_CONDOR_JOB_IWD/count"
        """
            .formatted(pool.workDirectory, BOB, name));
    String job = submitAs(ANN, "executable = job.sh\nshould_transfer_files = " + transfer);
    pool.awaitJob(job, "JobStatus == 4 && ExitCode == 0");
    assertThat(pool.readFile(ANN + "/count")).isEqualTo("3\n");
    for (String directory : List.of("/tmp", "/var/tmp", "/dev/shm")) {
      assertThat(Path.of(directory, name)).doesNotExist();
    }
    pool.waitUntil(
        "the sandbox is deleted", () -> pool.root.resolve("execute").toFile().list().length == 0);
  }

  @Test
  void thePoolReadsAndWritesOnlyWhatTheSubmitterMay() throws IOException {
    pool.start("");
    String privateFile = pool.workDirectory.resolve(ANN + "/diary").toString();
    String job = "executable = /bin/true\nshould_transfer_files = yes\n";
    for (String attribute : List.of("TransferInput", "In", "Out")) {
      String id = submitAs(BOB, job + "hold = true\ninput = /etc/passwd\noutput = out");
      runAs(BOB, "condor_qedit", id, attribute, '"' + privateFile + '"').assertSuccess();
      runAs(BOB, "condor_release", id).assertSuccess();
      pool.awaitJob(id, "JobStatus == 5 && HoldReasonSubCode == 13");
    }
    String urlInputJob = submitAs(BOB, job + "transfer_input_files = file://" + privateFile);
    pool.awaitJob(urlInputJob, "JobStatus == 5 && HoldReasonSubCode == 13");
    String loggingJob = submitAs(BOB, job + "hold = true");
    runAs(BOB, "condor_qedit", loggingJob, "UserLog", '"' + privateFile + '"').assertSuccess();
    runAs(BOB, "condor_rm", loggingJob).assertSuccess();
    pool.awaitJob(loggingJob, "JobStatus == 3");
    assertThat(pool.readFile(ANN + "/diary")).isEqualTo("secret");
  }

  @Test
  void aUserCannotAccessAnotherUsersJob() throws IOException {
    pool.start("");
    pool.writeScript("wait.sh", "echo secret; pwd > $WORK/where; await never");
    String job =
        submitAs(
            ANN,
            "executable = wait.sh\noutput = out\nshould_transfer_files = yes\nenvironment = \"TOKEN=hunter2\"");
    pool.waitUntil("the job runs", () -> pool.readFile("where").endsWith("\n"));
    pool.awaitJob(job, "JobStatus == 2");
    for (String tool : List.of("condor_rm", "condor_hold", "condor_vacate_job", "condor_tail")) {
      assertThat(runAs(BOB, tool, job).exitStatus()).as(tool).isNotZero();
    }
    assertThat(runAs(BOB, "condor_qedit", job, "Colour", "1").exitStatus()).isNotZero();
    assertThat(runAs(ANN, "condor_qedit", job, "Owner", "\"root\"").exitStatus()).isNotZero();
    assertThat(runAs(BOB, "condor_off", "-fast").stderr()).contains("ALLOW_ADMINISTRATOR");
    assertThat(pool.queryJobValues(job, "JobStatus", "Owner")).isEqualTo("2 " + ANN);

    String listingJob =
        submitAs(
            BOB,
            "executable = /bin/ls\ntransfer_executable = false\nerror = err\narguments = "
                + pool.readFile("where").strip());
    pool.awaitJob(listingJob, "JobStatus == 4");
    pool.waitUntil(
        "the refusal arrives", () -> pool.readFile(BOB + "/err").contains("Permission denied"));

    assertHiddenFromBob("condor_q", job);
    runAs(ANN, "condor_rm", job).assertSuccess();
    pool.waitUntil(
        "the job has left",
        () -> pool.runSuccessfully("condor_history", job, "-af", "ProcId").startsWith("0"));
    assertHiddenFromBob("condor_history", job);
  }

  private void assertHiddenFromBob(String tool, String job) {
    assertThat(runAs(ANN, tool, job, "-long").assertSuccess()).contains("hunter2");
    assertThat(runAs(BOB, tool, job, "-long").assertSuccess())
        .contains("wait.sh")
        .doesNotContain("hunter2");
    assertThat(
            runAs(BOB, tool, job, "-constraint", "regexp(\"hunter\", Environment)", "-af", "Owner")
                .assertSuccess())
        .isEmpty();
  }

  @Test
  void urlSecretsAreHiddenFromOtherUsersInAdsAndFiles() throws IOException {
    pool.start("STARTD_JOB_ATTRS = Source");
    pool.writeScript("wait.sh", "await go");
    String url = "https://ann:hunter2@127.0.0.1:1/x?signature=hunter2";
    String job =
        submitAs(
            ANN,
            "executable = wait.sh\nlog = log\nbatch_name = %1$s\narguments = %1$s\n+Source = \"%1$s\""
                .formatted(url));
    pool.awaitSlot("Source =!= undefined");
    assertThat(runAs(BOB, "condor_status", "-long").assertSuccess())
        .contains("127.0.0.1:1/x")
        .doesNotContain("hunter2");
    assertThat(runAs(BOB, "condor_q", "-allusers").assertSuccess()).doesNotContain("hunter2");
    assertThat(new RestClient(runAs(BOB, "kuntur", "web").assertSuccess()).getText("batches"))
        .doesNotContain("hunter2");
    assertHiddenFromBob("condor_q", job);
    assertThat(
            runAs(BOB, "condor_q", job, "-constraint", "regexp(\"hunter\", Source)", "-af", "Owner")
                .assertSuccess())
        .isEmpty();
    runAs(ANN, "condor_rm", "-reason", url, job).assertSuccess();
    pool.waitUntil(
        "the job has left",
        () -> pool.runSuccessfully("condor_history", job, "-af", "ProcId").startsWith("0"));
    assertHiddenFromBob("condor_history", job);
    for (String file : List.of(ANN + "/log", "../spool/history")) {
      assertThat(pool.readFile(file)).as(file).contains("127.0.0.1:1/x").doesNotContain("hunter2");
    }
  }

  @Test
  void aRestoreGivesSpooledFilesBackToTheirOwner() throws IOException {
    pool.start("");
    String job =
        submitAs(
            ANN,
            "executable = /bin/cat\narguments = diary\ntransfer_input_files = diary\noutput = out\nrequirements = MY.Go\n+Go = false",
            "-spool");
    pool.runSuccessfully("kuntur", "store", "backup", "saved");
    pool.signalAndWait(PosixSignals.QUIT);
    DirectoryTrees.delete(pool.root.resolve("spool"));
    pool.runSuccessfully("kuntur", "store", "restore", "saved");
    pool.restart();
    assertThat(getFileOwner("../spool/jobs/" + job + "/inputs/diary")).isEqualTo(ANN);
    runAs(ANN, "condor_qedit", job, "Go", "true").assertSuccess();
    pool.awaitJob(job, "JobStatus == 4");
    assertThat(runAs(ANN, "kuntur", "logs", job).assertSuccess()).isEqualTo("secret");
  }

  @Test
  void spooledFilesAndCheckpointsBelongToTheOwnerAndAreDeleted() throws IOException {
    pool.start("");
    pool.writeScript("twice.sh", "[ -e half ] || { touch half; exit 85; }; cat diary");
    String job =
        submitAs(
            ANN,
            "executable = twice.sh\ntransfer_input_files = diary\ncheckpoint_exit_code = 85\noutput = out\nshould_transfer_files = yes",
            "-spool");
    pool.awaitJob(job, "JobStatus == 4");
    assertThat(getFileOwner("../spool/jobs/" + job)).isEqualTo(ANN);
    assertThat(runAs(BOB, "condor_transfer_data", job).exitStatus()).isNotZero();
    runAs(ANN, "condor_transfer_data", job).assertSuccess();
    assertThat(pool.readFile(ANN + "/out")).isEqualTo("secret");
    runAs(ANN, "condor_rm", job).assertSuccess();
    pool.waitUntil(
        "the spool is empty", () -> Files.notExists(pool.root.resolve("spool/jobs/" + job)));
  }

  @Test
  void aRelativePriorityChangeSkipsOtherUsersJobs() throws IOException {
    pool.start("");
    String heldJob = "executable = /bin/true\nhold = true\npriority = ";
    String annsJob = submitAs(ANN, heldJob + 7);
    submitAs(BOB, heldJob + 1);
    submitAs(BOB, heldJob + 2);
    runAs(BOB, "condor_prio", "+1", "-all").assertSuccess();
    assertThat(runAs(BOB, "condor_prio", "+1", annsJob).stderr()).contains("only its owner");
    assertThat(pool.runSuccessfully("condor_q", "-allusers", "-af", "JobPrio"))
        .isEqualTo("7\n2\n3\n");
  }

  @Test
  void accessListsAreEnforcedAndNamedInErrors() throws IOException {
    pool.start("");
    String job = submitAs(ANN, "executable = /bin/true\nhold = true");
    reconfigure("ALLOW_WRITE = " + ANN + "@*/127.0.0.0/8");
    assertThat(runAs(BOB, "condor_rm", job).stderr()).contains("ALLOW_WRITE");
    runAs(BOB, "condor_q").assertSuccess();
    runAs(ANN, "condor_prio", "-p", "1", job).assertSuccess();
    reconfigure("ALLOW_READ = *\nDENY_READ = " + BOB + "@$(UID_DOMAIN)");
    assertThat(runAs(BOB, "condor_status").stderr()).contains("DENY_READ");
    reconfigure("ALLOW_ADMINISTRATOR = " + BOB + "@*");
    runAs(BOB, "condor_reconfig").assertSuccess();
    assertThat(runAs(BOB, "condor_rm", job).exitStatus()).isNotZero();
    reconfigure("QUEUE_SUPER_USERS = " + BOB);
    runAs(BOB, "condor_rm", job).assertSuccess();
  }

  private void reconfigure(String lines) {
    pool.writeConfig(lines);
    pool.runSuccessfully("condor_reconfig");
  }

  @Test
  void aFailedJobsOutputTailIsVisibleOnlyToItsOwner() throws IOException {
    pool.start("");
    pool.writeScript("fail.sh", "echo hunter2; echo hunter2 >&2; exit 1");
    String job =
        submitAs(
            ANN,
            "executable = fail.sh\noutput = out\nshould_transfer_files = yes\ntransfer_output_files = absent");
    pool.awaitJob(job, "JobStatus == 5");
    assertThat(runAs(ANN, "condor_q", job, "-af", "HoldReason").assertSuccess())
        .contains("hunter2");
    assertThat(runAs(BOB, "condor_q", job, "-long").assertSuccess())
        .contains("exited with code 1")
        .doesNotContain("hunter2");
  }

  @Test
  void aScriptWithNoInterpreterIsHeldForAnyOwner() throws IOException {
    pool.start("");
    pool.writeFile("bare.sh", "echo hello\n");
    pool.awaitJob(
        submitAs(ANN, "executable = bare.sh\nshould_transfer_files = yes"),
        "JobStatus == 5 && HoldReasonSubCode == 8");
  }
}
