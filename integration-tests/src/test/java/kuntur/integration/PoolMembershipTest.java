package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import kuntur.cedar.PoolClient;
import kuntur.config.Config;
import kuntur.config.syntax.DelimitedLists;
import kuntur.integration.TestMachines.Machine;
import kuntur.os.DirectoryTrees;
import kuntur.os.UnixAccount;
import kuntur.pool.ErrorCode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Joining a pool, and administering its members remotely. */
@Timeout(300)
class PoolMembershipTest {
  private TestMachines machines;
  private Machine manager;
  private TestPool pool;
  private String joinCommand;

  @BeforeEach
  void createPool(@TempDir Path directory) throws IOException {
    machines = new TestMachines(directory);
    manager =
        machines.addMachine(
            "head", "DAEMON_LIST = MASTER\nuse ROLE : CentralManager\nuse ROLE : Submit");
    pool = manager.pool();
    joinCommand = manager.initPool();
  }

  @AfterEach
  void stopMachines() {
    machines.close();
  }

  private Machine joinMachine(String name, String... options) throws IOException {
    Machine machine = machines.addMachine(name, "");
    machine.joinPool(joinCommand, options).assertSuccess();
    return machine;
  }

  private void awaitSlots(String names) {
    pool.waitUntil(
        "the slots are " + names,
        () ->
            pool.runSuccessfully("condor_status", "-constraint", "PartitionableSlot", "-af", "Name")
                .strip()
                .equals(names));
  }

  @Test
  void aJobKeepsRunningThroughRestartsOfItsQueueAndManager() throws IOException {
    Machine worker = joinMachine("worker");
    pool.writeScript("job.sh", "cat in; echo ready; await go; echo made > result");
    pool.writeFile("in", "input\n");
    String job =
        pool.submitJob(
            "executable = job.sh\ntransfer_input_files = in\noutput = out\nlog = log\nqueue");
    pool.awaitJob(job, "NumJobStarts == 1");
    pool.waitUntil(
        "its output can be seen",
        () -> pool.runTool("condor_tail", job).stdout().contains("ready"));

    pool.runSuccessfully("condor_restart");
    pool.waitUntil(
        "the queue is linked again",
        () ->
            worker
                    .readLog()
                    .lines()
                    .filter(entry -> entry.contains("is connected to queue"))
                    .count()
                == 2);
    manager.killProcess();
    pool.writeFile("go", "");
    manager.startProcess();

    pool.awaitJob(job, "JobStatus == 4");
    assertThat(pool.queryJobValues(job, "NumJobStarts", "LastRemoteHost"))
        .isEqualTo("1 slot1_1@worker.test");
    pool.waitUntil("the files arrive", () -> pool.readFile("result").equals("made\n"));
    assertThat(pool.readFile("out")).isEqualTo("input\nready\n");
    worker.awaitNoSandbox();

    String missingOutputJob =
        pool.submitJob("executable = /bin/true\ntransfer_output_files = absent\nqueue");
    pool.awaitJob(missingOutputJob, "HoldReasonCode == 12 && HoldReasonSubCode == 2");
  }

  @Test
  void theManagerAdministersMembersAndMembersHaveReadAccess() throws IOException {
    // Its directories do not exist yet.
    Machine joined =
        machines.addMachine(
            "worker",
            "KUNTUR_CREDENTIALS = $(LOCAL_DIR)/new/keys\nEXECUTE = $(LOCAL_DIR)/new/execute");
    joined.joinPool(joinCommand).assertSuccess();
    TestPool worker = joined.pool();
    TestPool second = joinMachine("second", "-queue").pool();
    String job = second.submitJob("executable = /bin/true\nhold = true\nqueue");

    String owner =
        UnixAccount.PROCESS_ACCOUNT.uid() == 0 ? "" : UnixAccount.PROCESS_ACCOUNT.name() + "@";
    assertThat(worker.runSuccessfully("condor_status", "-schedd", "-af", "Name").lines())
        .containsExactlyInAnyOrder(owner + "head.test", owner + "second.test");
    assertThat(pool.runSuccessfully("condor_q", "-global", "-allusers", "-af", "GlobalJobId"))
        .contains("second");
    assertThat(
            worker.runSuccessfully("condor_q", "-name", "second", "-allusers", "-af", "JobStatus"))
        .isEqualTo("5\n");
    assertThat(worker.runTool("condor_rm", "-name", "second", job).assertFailure())
        .contains("manager's machine");
    assertThat(worker.runTool("kuntur", "token", "create").assertFailure())
        .contains("manager's machine");
    second.runTool("condor_off", "worker").assertFailure();
    assertThat(pool.runTool("condor_off", "absent").assertFailure())
        .contains("no queue or machine \"absent\"");

    pool.runSuccessfully("condor_release", "-name", "second.test", job);
    second.awaitJob(job, "JobStatus == 4");
    pool.writeFile("far.sub", "executable = /bin/cat\ninput = far.sub\noutput = far.out\nqueue\n");
    String remoteJob =
        DelimitedLists.split(
                pool.runSuccessfully("condor_submit", "-terse", "-remote", "second", "far.sub"))
            .getFirst();
    second.awaitJob(remoteJob, "JobStatus == 4");
    pool.runSuccessfully("condor_transfer_data", "-name", "second", remoteJob);
    assertThat(pool.readFile("far.out")).isEqualTo(pool.readFile("far.sub"));
    PoolClient relayed =
        PoolClient.forLocalPool(Config.load(pool.env, pool.workDirectory)).at("worker.test");
    ErrorCodeTest.assertErrorCode(ErrorCode.NOT_FOUND, () -> relayed.machine().runScript("a"));
    pool.runSuccessfully("condor_drain", "slot1@worker.test");
    pool.awaitSlot("State == \"Drained\"");
    pool.runSuccessfully("condor_off", "-fast", "worker");
    awaitSlots("");
    worker.writeFile("../condor_config", worker.readFile("../condor_config") + "NUM_CPUS = 7\n");
    pool.runSuccessfully("condor_on", "worker");
    pool.awaitSlot("Cpus == 7");
    worker.writeFile(
        "../condor_config",
        worker.readFile("../condor_config") + "Colour = 3\nSTARTD_ATTRS = Colour\n");
    assertThat(pool.runSuccessfully("condor_reconfig", "-all").lines()).hasSize(3);
    pool.awaitSlot("Colour == 3");
    pool.runSuccessfully("condor_off", "-master", "worker");
    pool.waitUntil(
        "its process has stopped", () -> worker.readFile("../log/MasterLog").contains("stopped\n"));
  }

  @Test
  void aFailedJoinReportsWhatToCheck() throws IOException {
    Machine worker = machines.addMachine("worker", "");
    String token = DelimitedLists.split(joinCommand).getLast();
    String closedAddress = "127.0.0.1:" + ExternalServers.findFreePort();
    // A token with a byte order mark and CRLF is parsed, so the error is about the address.
    assertThat(worker.runKuntur("join", closedAddress, "\uFEFF" + token + "\r\n").assertFailure())
        .contains("cannot join the pool at " + closedAddress, "Check the address and port")
        .hasLineCount(1);
    assertThat(worker.joinPool(joinCommand.substring(0, joinCommand.length() - 1)).assertFailure())
        .contains("not a complete token");
    assertThat(manager.joinPool(joinCommand).assertFailure())
        .contains("this machine is a pool's manager");
  }

  @Test
  void tokensAndMachinesCanBeRevoked() throws IOException {
    Machine worker = joinMachine("worker", "-name", "one");
    Machine other = machines.addMachine("other", "");
    String token = DelimitedLists.split(joinCommand).getLast();
    assertThat(other.joinPool(joinCommand, "-name", "one@worker.test").assertFailure())
        .contains("is in use");
    assertThat(
            other
                .joinPool(joinCommand.substring(0, joinCommand.length() - 8) + "00000000")
                .assertFailure())
        .contains("another pool");
    assertThat(
            other
                .joinPool(
                    pool.runSuccessfully("kuntur", "token", "create", "-execute-only"), "-queue")
                .assertFailure())
        .contains("only execute machines");

    pool.runSuccessfully("kuntur", "token", "revoke", token);
    assertThat(other.joinPool(joinCommand).assertFailure())
        .contains("revoked", "kuntur token create");
    assertThat(pool.runSuccessfully("kuntur", "token", "list").lines()).hasSize(2);
    assertThat(pool.runSuccessfully("kuntur", "machine", "list"))
        .contains("one@worker.test  execute        127.0.0.1");

    pool.runSuccessfully("kuntur", "machine", "revoke", "one@worker.test");
    awaitSlots("");
    pool.waitUntil(
        "the worker reports its revocation",
        () -> worker.pool().runTool("condor_status").stderr().contains("was revoked"));
    assertThat(manager.readLog() + worker.readLog()).doesNotContain(token.substring(9, 41));
    for (Path secret : DirectoryTrees.listEntries(pool.root.resolve("credentials"))) {
      assertThat(DirectoryTrees.toMode(Files.getPosixFilePermissions(secret))).isEqualTo(0600);
    }
  }
}
