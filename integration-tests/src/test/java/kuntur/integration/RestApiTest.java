package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RestApiTest extends AbstractPoolTest {
  private static final String HELD_JOB = "executable = /bin/true\nhold = true\n";

  private RestClient startPoolAndLogIn(String configuration) throws IOException {
    pool.start(configuration);
    return new RestClient(pool.runSuccessfully("kuntur", "web"));
  }

  @Test
  void aJobIsSubmittedExplainedEditedAndFollowedToItsEnd() throws IOException {
    RestClient rest = startPoolAndLogIn("");
    pool.writeScript("talk.sh", "echo early; await go; echo late; echo oops >&2; echo 42 > result");
    String job =
        rest.submitJob(
            pool.workDirectory,
            "executable = talk.sh\noutput = out\nshould_transfer_files = yes\nrequest_memory = 1TB\nqueue");
    assertThat(rest.getJson("jobs/" + job + "/why").at("/explanation/outlook").asText())
        .isEqualTo("NEVER");

    rest.sendExpecting(
        200, "PATCH", "jobs/" + job, Map.of("attributes", Map.of("RequestMemory", "32 * 4")));
    assertThat(rest.getJson("jobs/" + job).get("RequestMemory").asText())
        .isEqualTo("/Expr(32 * 4)/");
    assertThat(rest.getText("jobs/" + job + "?attributes=RequestMemory&evaluate=true"))
        .isEqualToIgnoringWhitespace("{\"RequestMemory\":128}");
    pool.waitUntil("output shows", () -> rest.getText("jobs/" + job + "/output").equals("early\n"));
    assertThat(rest.getJson("jobs/" + job + "/attempts").findValuesAsText("outcome"))
        .containsExactly("is running");

    rest.sendExpecting(200, "POST", "jobs/" + job + "/vacate", "");
    pool.awaitJob(job, "NumJobStarts == 2");
    pool.writeFile("go", "");
    pool.waitUntil("it has left", () -> rest.getJson("history").get("jobs").size() == 1);
    assertThat(rest.getText("jobs/" + job + "/output?offset=6")).isEqualTo("late\n");
    assertThat(rest.getText("jobs/" + job + "/output?file=result")).isEqualTo("42\n");
    JsonNode attempts = rest.getJson("jobs/" + job + "/attempts");
    assertThat(attempts.findValuesAsText("succeeded")).containsExactly("false", "true");
    assertThat(attempts.findValuesAsText("outcome").getFirst()).startsWith("was stopped");
  }

  @Test
  void numericConstraintsAreJobIdsAndASelectionIsASnapshot() throws IOException {
    RestClient rest = startPoolAndLogIn("");
    pool.submitJob(HELD_JOB + "batch_name = first\nqueue 2\nbatch_name = second\nqueue 3");
    pool.submitJob(HELD_JOB + "max_materialize = 2\nqueue 450");
    assertThat(rest.collectAllPages("jobs?constraint=1.3", "jobs", "ProcId")).containsExactly("3");
    assertThat(rest.collectAllPages("jobs?constraint=1.0,1.2-3 2", "jobs", "ProcId"))
        .containsExactly("0", "2", "3", "0", "1");
    for (String constraint : List.of("(1.3)", "1.3 || 1.4", "-1", "2 * 3", "ProcId == 0 || 1")) {
      assertThat(rest.sendExpecting(400, "POST", "jobs/remove", Map.of("constraint", constraint)))
          .contains("as a condition");
    }
    rest.sendExpecting(400, "GET", "slots?constraint=1", "");
    JsonNode batches = rest.getJson("batches").get("batches");
    assertThat(batches.findValuesAsText("name")).containsExactly("ID: 2", "second", "first");
    assertThat(
            pool.runSuccessfully(
                "condor_q", "-constraint", batches.at("/1/constraint").asText(), "-af", "ProcId"))
        .isEqualTo("2\n3\n4\n");

    JsonNode group = rest.getJson("selection?constraint=ProcId != 1").at("/groups/0");
    assertThat(group.toString())
        .contains("\"count\":453", "[\"1.0\",\"1.2-4\",\"2.0\",\"2.2-449\"]");
    pool.submitJob(HELD_JOB + "queue");
    assertThat(
            rest.sendExpecting(
                200,
                "PATCH",
                "jobs",
                Map.of("jobs", group.get("jobs"), "attributes", Map.of("A", "1", "B", "2"))))
        .contains("453");
    assertThat(rest.sendExpecting(200, "POST", "jobs/remove", Map.of("jobs", group.get("jobs"))))
        .contains("\"done\":453");
    assertThat(
            pool.runSuccessfully(
                "condor_q", "-constraint", "JobStatus == 5", "-af", "ClusterId", "ProcId"))
        .isEqualTo("1 1\n2 1\n3 0\n");
    for (List<String> jobs : List.of(List.<String>of(), List.of("1"), List.of("1.0-99999999"))) {
      rest.sendExpecting(400, "POST", "jobs/remove", Map.of("jobs", jobs));
    }
  }

  @Test
  void paginationReturnsEachItemOnceAndBatchesMatchTheQueue() throws IOException {
    RestClient rest = startPoolAndLogIn("NUM_SLOTS = 4");
    pool.submitJob(HELD_JOB + "batch_name = both\nqueue 5");
    pool.submitJob(HELD_JOB + "batch_name = both\nqueue 2");
    pool.submitJob(HELD_JOB + "max_materialize = 2\nqueue 9");
    assertThat(rest.collectAllPages("jobs?limit=2&constraint=ProcId != 1", "jobs", "ProcId"))
        .containsExactly("0", "2", "3", "4", "0", "0");
    assertThat(rest.collectAllPages("slots?limit=3", "slots", "SlotID"))
        .containsExactly("1", "2", "3", "4");

    assertThat(
            rest.sendExpecting(
                200, "POST", "jobs/remove", Map.of("constraint", "ClusterId == 1 && ProcId < 3")))
        .contains("\"done\":3");
    pool.waitUntil("they have left", () -> rest.getJson("history").get("jobs").size() == 3);
    assertThat(rest.collectAllPages("history?limit=1", "jobs", "ProcId"))
        .containsExactlyInAnyOrder("0", "1", "2");
    assertThat(rest.collectAllPages("batches?limit=1", "batches", "name"))
        .containsExactly("ID: 3", "both");
    JsonNode batches = rest.getJson("batches").get("batches");
    assertThat(batches)
        .extracting(batch ->
            batch.get("done") + " of " + batch.get("total") + ", held " + batch.at("/jobs/held"))
        .containsExactly("0 of 9, held 2", "3 of 7, held 4");
    assertThat(
            pool.runSuccessfully(
                "condor_q",
                "-constraint",
                batches.at("/1/constraint").asText(),
                "-af",
                "ClusterId"))
        .isEqualTo("1\n1\n2\n2\n");
  }

  @Test
  void invalidRequestsGetSpecificErrors() throws IOException {
    RestClient rest = startPoolAndLogIn("");
    String job = pool.submitJob("executable = /bin/true\nrequirements = false\nqueue");
    assertThat(
            rest.sendExpecting(
                400,
                "POST",
                "jobs",
                Map.of("description", "executable = /bin/true\nrequest_memory = 4 +\nqueue")))
        .contains("<stdin>:2");
    assertThat(
            rest.sendExpecting(
                400, "POST", "jobs", Map.of("description", "queue", "folder", "/no/such")))
        .contains("no directory");
    assertThat(rest.sendExpecting(400, "GET", "jobs?constraint=a ==", ""))
        .contains("not a ClassAd expression");
    assertThat(rest.sendExpecting(400, "GET", "jobs?constrain=true", ""))
        .contains("it takes constraint");
    assertThat(rest.sendExpecting(400, "GET", "jobs?limit=0", "")).contains("from 1 to 10000");
    assertThat(rest.sendExpecting(400, "POST", "jobs/remove", "")).contains("a constraint");
    assertThat(rest.sendExpecting(400, "POST", "jobs/remove", Map.of("constrain", "true")))
        .contains("no field");
    assertThat(rest.sendExpecting(400, "PATCH", "jobs/" + job, "{")).contains("not the JSON");
    assertThat(rest.sendExpecting(400, "GET", "jobs/" + job + "/output?file=../x", ""))
        .contains("outside");
    assertThat(
            rest.sendExpecting(
                400, "PATCH", "jobs/" + job, Map.of("attributes", Map.of("Owner", "\"x\""))))
        .contains("Owner");
    assertThat(rest.sendExpecting(404, "POST", "jobs/9.0/hold", "")).contains("no job 9.0");
    assertThat(rest.sendExpecting(404, "GET", "nothing", "")).contains("openapi.json");
    assertThat(rest.sendExpecting(409, "POST", "jobs/" + job + "/suspend", ""))
        .contains("does not apply");
    assertThat(rest.sendExpecting(413, "POST", "jobs", " ".repeat((4 << 20) + 1)))
        .contains("error");
    assertThat(pool.queryJobValues(job, "JobStatus")).isEqualTo("1");
  }

  @Test
  void eventsResumeAfterAnIdAndReportAGap() throws IOException {
    RestClient rest = startPoolAndLogIn("");
    String lastSeen;
    try (Stream<String> stream = rest.streamLines(rest.createRequest("events"))) {
      pool.submitJob(HELD_JOB + "queue");
      List<String> lines = stream.filter(line -> line.matches("(id|data): .*")).limit(4).toList();
      assertThat(lines.getLast()).contains("\"job\":\"1.0\"", "\"state\":\"held\"");
      lastSeen = lines.get(2).replace("id: ", "");
    }
    pool.runSuccessfully("condor_release", "1.0");
    try (Stream<String> stream =
        rest.streamLines(rest.createRequest("events").header("Last-Event-ID", lastSeen))) {
      assertThat(
              stream
                  .filter(line -> line.startsWith("data: "))
                  .limit(3)
                  .collect(Collectors.joining()))
          .containsSubsequence("\"idle\"", "\"running\"", "\"completed\",\"left\":true");
    }
    try (Stream<String> stream =
        rest.streamLines(rest.createRequest("events?after=of-another-run"))) {
      assertThat(stream.findFirst()).contains("event: gap");
    }
  }

  @Test
  void aWorkflowIsAGraphWithItsNodesStates() throws IOException {
    RestClient rest = startPoolAndLogIn("");
    pool.writeScript("node.sh", "await $1; test $1 != bad");
    pool.writeFile("node.sub", "executable = node.sh\narguments = $(JOB)\nqueue");
    pool.writeFile(
        "flow.dag",
        "JOB last node.sub\nJOB first node.sub\nJOB good node.sub\nJOB bad node.sub\nPARENT first CHILD good bad last\nPARENT good bad CHILD last\n");
    CommandResult.of(pool.createCommand("condor_submit_dag", "flow.dag")).assertSuccess();
    pool.writeFile("first", "");
    pool.waitUntil(
        "two nodes run",
        () ->
            rest.getJson("workflows/1.0")
                .findValuesAsText("state")
                .equals(List.of("waiting", "done", "running", "running")));
    assertThat(rest.getJson("workflows/1.0").findValuesAsText("depth"))
        .containsExactly("2", "0", "1", "1");
    assertThat(rest.getJson("workflows/1.0").at("/links/1").toString())
        .isEqualTo("{\"parents\":[2,3],\"children\":[0]}");
    assertThat(rest.getJson("workflows").at("/running/batches/0/workflow").asText())
        .isEqualTo("1.0");

    pool.writeFile("good", "");
    pool.writeFile("bad", "");
    pool.waitUntil(
        "it has ended", () -> rest.getJson("workflows").at("/ended/0/failed").asInt() == 1);
    assertThat(rest.getJson("workflows/1.0").findValuesAsText("state"))
        .containsExactly("futile", "done", "done", "failed");

    pool.writeFile("flow.dag", "# padding\n".repeat(1 << 20));
    assertThat(rest.getJson("workflows/1.0").get("note").asText()).contains("too large");
  }

  @Test
  void aMachineShowsItsPolicyAndDrains() throws IOException {
    RestClient rest = startPoolAndLogIn("START = Cpus > 2");
    String name = rest.getJson("machines").at("/machines/0/name").asText();
    assertThat(rest.getJson("slots/slot1@" + name + "/policy").at("/rules/0").toString())
        .isEqualTo(
            "{\"name\":\"Start\",\"expression\":\"Cpus > 2\",\"value\":\"true\",\"reads\":{\"Cpus\":\"4\"}}");
    rest.sendExpecting(200, "POST", "machines/" + name + "/drain", Map.of("reason", "new disk"));
    pool.waitUntil(
        "the drain reason is reported",
        () ->
            rest.getJson("machines/" + name)
                .at("/machine/drainReason")
                .asText()
                .equals("new disk"));
    rest.sendExpecting(200, "DELETE", "machines/" + name + "/drain", "");
    pool.awaitSlot("State == \"Unclaimed\"");
  }

  @Test
  void alertRulesUseExistingMetricsAndHealthReflectsTheRoles() throws IOException {
    RestClient rest = startPoolAndLogIn("");
    pool.submitJob(HELD_JOB + "queue 3");
    pool.waitUntil(
        "the jobs are counted",
        () ->
            rest.getText("/metrics")
                .matches("(?s).*kuntur_submitter_jobs\\{state=\"held\"\\S* 3.0.*"));
    String metrics = rest.getText("/metrics");
    assertThat(metrics)
        .contains("kuntur_jobs{state=\"held\"} 3.0", "kuntur_cores{state=\"free\"} 4.0");
    String rules = Files.readString(Installation.HOME.resolve("examples/prometheus/alerts.yml"));
    assertThat(Pattern.compile("kuntur_\\w+").matcher(rules).results())
        .isNotEmpty()
        .allSatisfy(name -> assertThat(metrics).contains("# TYPE " + name.group() + " gauge"));

    assertThat(rest.send(rest.createAnonymousRequest("/healthz")).statusCode()).isEqualTo(200);
    pool.runSuccessfully("condor_off", "-schedd");
    pool.waitUntil(
        "the health check fails",
        () -> rest.send(rest.createAnonymousRequest("/healthz")).statusCode() == 503);
    assertThat(rest.getText("/metrics")).contains("kuntur_roles_silent 1.0");
  }

  @Test
  void theDocumentDescribesEveryEndpointAndEachNeedsAToken() throws IOException {
    RestClient rest = startPoolAndLogIn("");
    JsonNode document = rest.getJson("openapi.json");
    assertThat(document.findValuesAsText("$ref"))
        .isNotEmpty()
        .allMatch(ref -> document.at(ref.substring(1)).has("properties"));
    assertThat(document.get("paths").properties())
        .hasSizeGreaterThan(20)
        .allSatisfy(path ->
            path.getValue()
                .fieldNames()
                .forEachRemaining(method ->
                    assertThat(
                            rest.send(
                                    rest.createAnonymousRequest(
                                            "/api/v1" + path.getKey().replaceAll("\\{\\w+}", "1"))
                                        .method(
                                            method.toUpperCase(Locale.ROOT),
                                            HttpRequest.BodyPublishers.noBody()))
                                .statusCode())
                        .isEqualTo(401)));
  }
}
