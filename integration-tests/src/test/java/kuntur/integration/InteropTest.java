package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kuntur.os.DirectoryTrees;
import kuntur.os.UnixAccount;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * HTCondor's own tools and bindings, and programs that were written for it, against a Kuntur pool.
 */
@Timeout(300)
class InteropTest {
  /** HTCondor's tools will not submit as root. */
  private static final String USER =
      UnixAccount.canImpersonate() ? "daemon" : UnixAccount.PROCESS_ACCOUNT.name();

  private TestPool pool;
  private Path clientsDirectory;

  @BeforeEach
  void startPool(@TempDir Path root) throws IOException {
    assumeTrue(
        System.getenv("KUNTUR_PEERS") != null,
        "HTCondor's clients are not installed; .ci/run does that");
    clientsDirectory = Path.of(System.getenv("KUNTUR_PEERS"));
    pool = new TestPool(root);
    Files.setPosixFilePermissions(pool.root, DirectoryTrees.toPermissions(0755));
    Files.setPosixFilePermissions(pool.workDirectory, DirectoryTrees.toPermissions(0777));
    pool.start(
        """
        COLLECTOR_HOST = 127.0.0.1:0
        SHARED_PORT_PORT = 0
        FULL_HOSTNAME = pool.test
        SEC_TOKEN_DIRECTORY = $(WORK)/tokens
        ALLOW_ADMINISTRATOR = %s@*
        """
            .formatted(USER));
  }

  @AfterEach
  void stopPool() {
    if (pool != null) {
      pool.close();
    }
  }

  private CommandResult runInEnvironment(String environment, String... arguments) {
    Path bin = clientsDirectory.resolve(environment).resolve("bin");
    List<String> command = new ArrayList<>(List.of(arguments));
    command.set(0, bin.resolve(arguments[0]).toString());
    if (UnixAccount.canImpersonate()) {
      command.addAll(0, List.of("setpriv", "--reuid=" + USER, "--regid=" + USER, "--clear-groups"));
    }
    ProcessBuilder process = pool.createCommand("kuntur").command(command);
    process
        .environment()
        .put("PATH", bin + ":" + clientsDirectory.resolve("htcondor/bin") + ":/usr/bin:/bin");
    process.environment().put("HOME", pool.workDirectory.toString());
    return CommandResult.of(process);
  }

  private String runHtcondorTool(String... arguments) {
    return runInEnvironment("htcondor", arguments).assertSuccess();
  }

  private String runPython(String environment, String script) throws IOException {
    Files.copy(
        Installation.CHECKOUT.resolve("integration-tests/src/test/python").resolve(script),
        pool.workDirectory.resolve(script));
    return runInEnvironment(environment, "python", script).assertSuccess();
  }

  @Test
  void theToolsRunAJobThatChirps() {
    String chirp = clientsDirectory.resolve("htcondor/libexec/condor/condor_chirp").toString();
    pool.writeScript(
        "job.sh", chirp + " set_job_attr Answer 42; " + chirp + " get_job_attr Question");
    pool.writeFile(
        "job.sub",
        "executable = job.sh\noutput = out\nlog = log\nhold = true\n+WantIOProxy = true\nqueue\n");
    assertThat(runHtcondorTool("condor_submit", "job.sub"))
        .contains("1 job(s) submitted to cluster 1.");
    runHtcondorTool("condor_qedit", "1.0", "Question", "6 * 7");
    runHtcondorTool("condor_qedit", "-dry-run", "1.0", "Question", "0");
    runHtcondorTool("condor_prio", "-p", "5", "1");
    assertThat(runHtcondorTool("condor_q", "-af", "JobStatus", "JobPrio")).isEqualTo("5 5\n");
    assertThat(runInEnvironment("htcondor", "condor_release", "1").stderr()).isEmpty();
    runHtcondorTool("condor_wait", "-wait", "60", "log");
    assertThat(pool.readFile("out")).isEqualTo("6 * 7\n");
    assertThat(runHtcondorTool("condor_history", "-af", "Answer", "Owner"))
        .isEqualTo("42 " + USER + "\n");
    assertThat(runHtcondorTool("condor_status", "-direct", "slot1@pool.test", "-af", "TotalCpus"))
        .contains("4");
    assertThat(runHtcondorTool("condor_userprio", "-negotiator", "-allusers")).contains(USER + "@");
    assertThat(runHtcondorTool("condor_who", "-wait:10", "IsReady")).contains("SCHEDD = \"Alive\"");
    assertThat(runHtcondorTool("condor_ping", "WRITE")).contains("succeeded");
    assertThat(runHtcondorTool("condor_config_val", "-schedd", "FULL_HOSTNAME"))
        .isEqualTo("pool.test\n");
  }

  @Test
  void lateMaterializedJobsMatchTheSubmitFile() {
    pool.writeFile(
        "job.sub",
        """
        executable = /bin/true
        hold = true
        error = e.$(Process)
        getenv = HOME
        environment = "A=$(Process)"
        max_materialize = 5
        queue 2
        """);
    runHtcondorTool("condor_submit", "job.sub");
    assertThat(runHtcondorTool("condor_q", "1.1", "-af", "JobStatus", "Err", "Environment"))
        .startsWith("5 e.1 ")
        .contains("A=1", "HOME=" + pool.workDirectory);
  }

  @Test
  void aTokenGrantsOnlyItsScopes() {
    pool.writeFile("job.sub", "executable = /bin/true\nhold = true\nqueue\n");
    runHtcondorTool("condor_token_fetch", "-authz", "READ", "-token", "own");
    assertThat(runHtcondorTool("condor_token_list")).contains(USER + "@pool.test");
    pool.env.put("_CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS", "IDTOKENS");
    runHtcondorTool("condor_q");
    assertThat(runInEnvironment("htcondor", "condor_submit", "job.sub").assertFailure())
        .contains("DENIED");
    pool.writeFile("tokens/own", "");
    runInEnvironment("htcondor", "condor_q").assertFailure();
  }

  @Test
  void theBindingsWork() throws IOException {
    assertThat(runPython("htcondor", "bindings.py")).isEqualTo("all checks passed\n");
  }

  @Test
  void theOldBindingsWork() throws IOException {
    assertThat(runPython("htcondor24", "old_bindings.py")).isEqualTo("all checks passed\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"with_dask.py", "with_parsl.py"})
  void aFrameworkComputesOnThePool(String script) throws IOException {
    assertThat(runPython("frameworks", script)).isEqualTo("328350\n");
  }
}
