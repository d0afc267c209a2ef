package kuntur.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import kuntur.os.DirectoryTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shipped manifests against a real API server. The test acts as the kubelet. */
class KubernetesPilotsTest {
  private static final String PILOT_NAMESPACE = "kuntur-pilots";

  private TestKubernetesCluster cluster;
  private TestPool pool;

  @Test
  void podsAreCreatedRunJobsAndAreDeleted(@TempDir Path root) throws IOException {
    ExternalServers.requirePrograms("etcd", "kube-apiserver", "kubectl", "openssl");
    try (ExternalServers servers = new ExternalServers(root.resolve("cluster"));
        TestMachines machines = new TestMachines(root)) {
      TestMachines.Machine head = machines.addMachine("head", "");
      pool = head.pool();
      cluster = new TestKubernetesCluster(servers, pool);
      CommandResult applied =
          cluster.runKubectl(
              "apply",
              "--validate=strict",
              "--warnings-as-errors",
              "-f",
              Installation.CHECKOUT + "/packaging/kubernetes");
      assertThat(applied.assertSuccess()).contains("statefulset.apps/manager created");
      startManager(servers);

      String job =
          pool.submitJob(
              "executable = /bin/echo\narguments = hello\noutput = out\nrequest_cpus = 2\nqueue");
      pool.submitJob("executable = /bin/true\nrequest_cpus = 2\nqueue");
      pool.submitJob("executable = /bin/true\nrequest_cpus = 3\nqueue");
      pool.waitUntil(
          "two pods are on their way",
          () ->
              pool.runSuccessfully("kuntur", "why", job)
                  .contains("is pending: Kubernetes accepted requests for 2"));
      assertThat(pool.runSuccessfully("kuntur", "why", "3.0")).contains("No kind of pilot fits it");
      List<String> names = listResourceNames("pods");
      head.killProcess();
      startManager(servers);
      pool.waitUntil(
          "they are found again",
          () -> pool.runSuccessfully("kuntur", "why", job).contains("pilot that is pending"));
      assertThat(listResourceNames("pods"))
          .hasSize(2)
          .isEqualTo(names)
          .isEqualTo(listResourceNames("secrets"));

      pool.runSuccessfully("condor_rm", "2", "3");
      pool.waitUntil("the surplus pod is deleted", () -> listResourceNames("pods").size() == 1);
      String name = listResourceNames("pods").getFirst();
      ProcessBuilder pilot =
          createPodCommand(name, Files.createDirectories(root.resolve("scratch")));
      setPodStatus(name, "{\"phase\": \"Running\"}");
      CommandResult pilotResult = CommandResult.of(pilot);
      pilotResult.assertSuccess();
      assertThat(pilotResult.stderr()).contains("has joined", "with no job to run");
      pool.awaitJob(job, "JobStatus == 4");
      assertThat(pool.readFile("out")).isEqualTo("hello\n");
      assertThat(CommandResult.of(pilot).assertFailure())
          .as("its token is spent")
          .contains("the token has expired");
      setPodStatus(name, "{\"phase\": \"Succeeded\"}");
      pool.waitUntil(
          "the pilot is no longer a member",
          () -> !pool.runSuccessfully("kuntur", "machine", "list").contains("@pilot"));
      assertThat(listResourceNames("pods")).isEqualTo(listResourceNames("secrets")).isEmpty();

      String next = pool.submitJob("executable = /bin/true\nqueue");
      pool.waitUntil("another pod comes", () -> listResourceNames("pods").size() == 1);
      setPodStatus(
          listResourceNames("pods").getFirst(),
          "{\"containerStatuses\": [{\"name\": \"pilot\", \"state\": {\"waiting\": {\"reason\": \"ImagePullBackOff\"}}}]}");
      pool.waitUntil(
          "its failure is shown",
          () -> pool.runSuccessfully("kuntur", "why", next).contains("ImagePullBackOff"));
    }
  }

  /** Uses the manifest's command and configuration, and only its service account's permissions. */
  private void startManager(ExternalServers servers) throws IOException {
    JsonNode files = cluster.getResource("kuntur", "configmap/config").get("data");
    String token =
        cluster.runKubectl("create", "token", "-n", "kuntur", "manager").assertSuccess().strip();
    if (pool.readFile("../pilot.yaml").isEmpty()) {
      pool.writeFile("../pilot.yaml", files.get("pilot.yaml").asText());
      pool.writeFile(
          "../condor_config",
          files.get("condor_config").asText()
              + """
              LOCAL_DIR = $(CONFIG_ROOT)
              FULL_HOSTNAME = manager-0
              CONDOR_HOST = 127.0.0.1
              NETWORK_INTERFACE = 127.0.0.1
              SHARED_PORT_PORT = 0
              KUNTUR_MANAGER_PORT = %d
              PILOT_INTERVAL = 1
              PILOT_pod_IDLE = 10
              PILOT_pod_KUBECONFIG = %s
              PILOT_pod_CONFIG @=end
                DOCKER =
                PODMAN =
              @end
              """
                  .formatted(
                      ExternalServers.findFreePort(), cluster.writeKubeconfig("manager", token)));
    }
    ProcessBuilder manager =
        createContainerCommand(
            cluster
                .getResource("kuntur", "statefulset/manager")
                .at("/spec/template/spec/containers/0"));
    manager.environment().put("CONDOR_CONFIG", pool.env.get("CONDOR_CONFIG"));
    Process process =
        manager
            .redirectErrorStream(true)
            .redirectOutput(servers.directory.resolve("manager.out").toFile())
            .start();
    pool.waitUntil(
        "the manager answers",
        () -> {
          assertThat(process.isAlive())
              .as(() -> DirectoryTrees.readTail(servers.directory.resolve("manager.out"), 4096))
              .isTrue();
          return pool.runTool("condor_q", "-totals").exitStatus() == 0;
        });
  }

  private ProcessBuilder createPodCommand(String name, Path scratch) {
    JsonNode pod = cluster.getResource(PILOT_NAMESPACE, "pod/" + name);
    JsonNode container = pod.at("/spec/containers/0");
    assertThat(container.at("/resources/requests"))
        .hasToString("{\"cpu\":\"2\",\"memory\":\"4352Mi\"}");
    assertThat(pod.at("/spec/activeDeadlineSeconds").asInt()).isEqualTo(8 * 3600);
    assertThat(pod.at("/spec/restartPolicy").asText()).isEqualTo("Never");
    ProcessBuilder command = createContainerCommand(container);
    JsonNode secret =
        cluster.getResource(
            PILOT_NAMESPACE, "secret/" + container.at("/envFrom/0/secretRef/name").asText());
    secret
        .get("data")
        .forEachEntry((key, value) ->
            command
                .environment()
                .put(key, new String(Base64.getDecoder().decode(value.asText()), UTF_8)));
    assertThat(pod.toString()).doesNotContain(command.environment().get("KUNTUR_PILOT_TOKEN"));
    command.environment().put("TMPDIR", scratch.toString());
    return command;
  }

  private ProcessBuilder createContainerCommand(JsonNode container) {
    ProcessBuilder command =
        new ProcessBuilder("/usr/bin/env").directory(pool.workDirectory.toFile());
    container.get("command").forEach(argument -> command.command().add(argument.asText()));
    command.environment().clear();
    command.environment().put("PATH", Installation.HOME.resolve("bin") + ":/usr/bin:/bin");
    return command;
  }

  private List<String> listResourceNames(String resourceType) {
    return cluster
        .getResource(PILOT_NAMESPACE, resourceType)
        .get("items")
        .valueStream()
        .map(item -> item.at("/metadata/name").asText())
        .toList();
  }

  private void setPodStatus(String pod, String status) {
    cluster
        .runKubectl(
            "patch",
            "-n",
            PILOT_NAMESPACE,
            "pod/" + pod,
            "--subresource=status",
            "--type=merge",
            "-p",
            "{\"status\": " + status + "}")
        .assertSuccess();
  }
}
