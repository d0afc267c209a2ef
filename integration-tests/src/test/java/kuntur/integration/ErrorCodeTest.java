package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.util.Map;
import kuntur.cedar.PoolClient;
import kuntur.config.Config;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ErrorCodeTest extends AbstractPoolTest {
  private static final String HELD_JOB = "executable = /bin/true\nhold = true\nqueue";

  static void assertErrorCode(ErrorCode expected, ThrowingCallable request) {
    assertThatExceptionOfType(Refusal.class)
        .isThrownBy(request)
        .withMessageNotContaining(expected.name())
        .extracting(Refusal::code)
        .isEqualTo(expected);
  }

  @Test
  void codesReachJavaRestAndShellClients() throws IOException {
    pool.start("MAX_JOBS_PER_OWNER = 1");
    pool.submitJob(HELD_JOB);
    PoolClient client = PoolClient.of(Config.load(pool.env), pool.env);
    assertErrorCode(ErrorCode.NOT_FOUND, () -> client.at("missing").machine().runScript("a"));
    assertErrorCode(
        ErrorCode.INVALID_ARGUMENT, () -> client.manager().setPriorityFactor("a@b", 0.5));

    RestClient rest = new RestClient(pool.runSuccessfully("kuntur", "web"));
    rest.sendExpecting(
        429,
        "POST",
        "jobs",
        Map.of("description", HELD_JOB, "folder", pool.workDirectory.toString()));
    rest.sendExpecting(404, "POST", "machines/missing/drain", "");
    assertThat(rest.getJson("openapi.json").at("/paths/~1jobs/post/responses").fieldNames())
        .toIterable()
        .contains("400", "401", "403", "404", "409", "429", "503");

    pool.writeFile("job.sub", HELD_JOB);
    pool.writeFile(
        "submit.sh",
        """
        "$1" -terse job.sub; echo $?
        KUNTUR_DETAILED_EXIT_STATUS=true "$1" -terse job.sub; echo $?
        """);
    assertThat(runShellScript("submit.sh")).isEqualTo("1\n73\n");

    pool.runSuccessfully("condor_off", "-schedd");
    pool.waitUntil(
        "the queue is off", () -> rest.send(rest.createRequest("jobs")).statusCode() == 503);
  }

  private String runShellScript(String name) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("/bin/sh", name, Installation.getProgramPath("condor_submit").toString())
            .directory(pool.workDirectory.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().putAll(pool.env);
    return builder.start().inputReader().readAllAsString();
  }
}
