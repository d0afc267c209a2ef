package kuntur.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.cedar.QueueClient;
import kuntur.cedar.Submitter;
import kuntur.cedar.security.SigningKeys;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.SinfulAddress;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.config.Config;
import kuntur.os.DirectoryTrees;
import kuntur.os.UnixAccount;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.Selector;
import kuntur.pool.log.EventType;
import kuntur.pool.log.LogReader;
import kuntur.submit.Submission;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kuntur's tools and Java client, connected to a remote pool's TCP port. */
class RemoteToolsTest {
  private TestPool pool;
  private TestPool remoteClient;
  private String address;

  @BeforeEach
  void startPool(@TempDir Path root) throws IOException {
    pool = new TestPool(Files.createDirectory(root.resolve("pool")));
    pool.start("SHARED_PORT_PORT = 0\nUID_DOMAIN = test");
    address =
        "127.0.0.1:"
            + SinfulAddress.parse(
                    pool.readFile("../log/.collector_address").lines().findFirst().orElseThrow(), 0)
                .port();
    remoteClient = new TestPool(Files.createDirectory(root.resolve("afar")));
    remoteClient.writeConfig(
        "SEC_CLIENT_AUTHENTICATION_METHODS = IDTOKENS\nSEC_TOKEN_DIRECTORY = $(WORK)/tokens");
  }

  @AfterEach
  void stopPool() {
    pool.close();
  }

  private void installToken(String... options) {
    List<String> arguments =
        new ArrayList<>(
            List.of("condor_token_create", "-identity", UnixAccount.PROCESS_ACCOUNT.name()));
    arguments.addAll(List.of(options));
    remoteClient.writeFile(
        "tokens/pool",
        "\uFEFF# for the pool\r\n\r\n"
            + pool.runSuccessfully(arguments.toArray(String[]::new)).strip()
            + " \r\n");
  }

  @Test
  void withATokenJobsAreSpooledAndFetched() {
    assertThat(remoteClient.runTool("condor_status", "-pool", address).assertFailure())
        .contains("condor_token_create");
    PoolClient anonymous =
        PoolClient.remote(address, Config.load(remoteClient.env), remoteClient.env);
    ErrorCodeTest.assertErrorCode(ErrorCode.UNAUTHENTICATED, anonymous::fetchProcessAd);
    installToken();
    remoteClient.writeFile("in", "é".repeat(400_000));
    remoteClient.writeFile(
        "job.sub",
        "executable = /bin/cat\ninput = in\noutput = out\nshould_transfer_files = yes\nqueue\n");
    remoteClient.runSuccessfully("condor_submit", "-pool", address, "-spool", "job.sub");
    pool.awaitJob("1.0", "JobStatus == 4");
    remoteClient.runSuccessfully("condor_transfer_data", "-pool", address, "1.0");
    assertThat(remoteClient.readFile("out")).isEqualTo(remoteClient.readFile("in"));
    assertThat(remoteClient.runSuccessfully("condor_token_list"))
        .contains("@test")
        .doesNotContain(remoteClient.readFile("tokens/pool").replaceFirst("(?s).*\\.", "").strip());
  }

  @Test
  void limitedRevokedAndForeignTokensAreRestricted() throws IOException {
    installToken("-authz", "WRITE");
    remoteClient.runSuccessfully("condor_ping", "-pool", address, "READ", "WRITE");
    assertThat(
            remoteClient
                .runTool("condor_userprio", "-pool", address, "-setfactor", "ann@test", "2")
                .assertFailure())
        .contains("at most WRITE");
    PoolClient writer = PoolClient.remote(address, Config.load(remoteClient.env), remoteClient.env);
    ErrorCodeTest.assertErrorCode(
        ErrorCode.PERMISSION_DENIED, () -> writer.manager().setPriorityFactor("ann@test", 2));
    assertThat(remoteClient.runTool("condor_token_fetch", "-pool", address).assertFailure())
        .contains("only an account");
    assertWebTokenIsRefused();
    pool.writeConfig(
        "SHARED_PORT_PORT = 0\nUID_DOMAIN = test\nSEC_TOKEN_REVOCATION_EXPR = scope =!= undefined");
    pool.runSuccessfully("condor_reconfig");
    remoteClient.runTool("condor_q", "-pool", address).assertFailure();
    installToken();
    remoteClient.runSuccessfully("condor_q", "-pool", address);
    DirectoryTrees.replaceFile(
        pool.root.resolve("passwords.d/POOL"), "another key".getBytes(UTF_8), 0600);
    remoteClient.runTool("condor_q", "-pool", address).assertFailure();
  }

  @Test
  void aTokenWithoutADomainUsesThePoolsDomain() {
    SigningKeys keys = new SigningKeys(Config.load(pool.env));
    String job = pool.submitJob("executable = /bin/true\nhold = true\nqueue");
    for (String foreign : List.of(UnixAccount.PROCESS_ACCOUNT.name() + "@elsewhere", "@test")) {
      remoteClient.writeFile(
          "tokens/pool",
          keys.issueToken(foreign, SigningKeys.POOL_KEY_NAME, List.of(), -1).toSecretString());
      assertThat(remoteClient.runTool("condor_rm", "-pool", address, job).assertFailure())
          .contains("at most READ");
    }
    remoteClient.writeFile(
        "tokens/pool",
        keys.issueToken(
                UnixAccount.PROCESS_ACCOUNT.name(), SigningKeys.POOL_KEY_NAME, List.of(), -1)
            .toSecretString());
    assertThat(remoteClient.runSuccessfully("condor_rm", "-pool", address, job)).contains(job);
  }

  @Test
  void anonymousClientsMayReadOnlyIfEnabled() {
    pool.writeConfig("SHARED_PORT_PORT = 0\nKUNTUR_ANONYMOUS_READ = true");
    pool.runSuccessfully("condor_reconfig");
    String job =
        pool.submitJob("executable = /bin/true\nhold = true\nenvironment = A=secret\nqueue");
    assertThat(remoteClient.runSuccessfully("condor_q", "-pool", address, "-allusers", "-long"))
        .contains("JobStatus = 5")
        .doesNotContain("secret");
    assertThat(remoteClient.runTool("condor_rm", "-pool", address, job).assertFailure())
        .contains("at most READ");
    assertWebTokenIsRefused();
  }

  private void assertWebTokenIsRefused() {
    PoolClient client = PoolClient.remote(address, Config.load(remoteClient.env), remoteClient.env);
    assertThatThrownBy(
            () -> client.exchangeAds(ServiceType.MASTER, CommandCodes.WEB_LOGIN, ClassAd.EMPTY))
        .hasMessageContaining("only an account");
  }

  @Test
  void adsCanBeAdvertisedAndInvalidated() {
    installToken();
    remoteClient.writeFile(
        "ads", "MyType = \"Beacon\"\nName = \"a\"\n\nMyType = \"Beacon\"\nName = \"b\"\n");
    remoteClient.runSuccessfully("condor_advertise", "-pool", address, "UPDATE_AD_GENERIC", "ads");
    remoteClient.writeFile(
        "gone", "TargetType = \"Beacon\"\nRequirements = TARGET.Name == \"a\"\n");
    remoteClient.runSuccessfully(
        "condor_advertise", "-pool", address, "INVALIDATE_ADS_GENERIC", "gone");
    assertThat(
            pool.runSuccessfully(
                "condor_status", "-any", "-constraint", "MyType == \"Beacon\"", "-af", "Name"))
        .isEqualTo("b\n");
  }

  /** The example in docs/java.md. */
  @Test
  void aJavaProgramSubmitsFollowsQueriesAndActs() throws IOException {
    installToken();
    Config config = Config.load(remoteClient.env);
    QueueClient queue = PoolClient.remote(address, config, remoteClient.env).queue();
    String description = "executable = /bin/sleep\narguments = 600\nlog = log\nqueue 2";
    List<JobId> ids = new ArrayList<>();
    try (Submitter submitter = queue.submit()) {
      int cluster = submitter.newCluster();
      List<ClassAd> jobs =
          Submission.ofText(description, config, remoteClient.env, remoteClient.workDirectory)
              .expand(cluster)
              .jobs();
      submitter.jobs(jobs).commit();
      jobs.forEach(job -> ids.add(JobId.of(job)));
    }
    try (LogReader log = new LogReader(remoteClient.workDirectory.resolve("log"))) {
      while (log.next(Duration.ofMinutes(1)).type() != EventType.EXECUTE) {}
    }
    List<JobId> found = new ArrayList<>();
    queue.query(Query.where(Expr.parse("Args == \"600\"")), true, job -> found.add(JobId.of(job)));
    assertThat(found).hasSize(2).isEqualTo(ids);
    assertThat(queue.act(JobAction.REMOVE, Selector.of(ids), "enough", 0).values())
        .containsOnly(JobAction.Outcome.DONE);
  }
}
