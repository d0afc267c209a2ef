package kuntur.integration;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;

/** A real kube-apiserver and its etcd, on loopback. It has no scheduler and no kubelet. */
final class TestKubernetesCluster {
  private final ExternalServers servers;
  private final int port = ExternalServers.findFreePort();
  private final Path adminKubeconfig;

  TestKubernetesCluster(ExternalServers servers, TestPool pool) throws IOException {
    this.servers = servers;
    String clientUrl = "http://127.0.0.1:" + ExternalServers.findFreePort();
    String peerUrl = "http://127.0.0.1:" + ExternalServers.findFreePort();
    servers.startServer(
        "etcd",
        "--data-dir=etcd",
        "--unsafe-no-fsync",
        "--listen-client-urls=" + clientUrl,
        "--advertise-client-urls=" + clientUrl,
        "--listen-peer-urls=" + peerUrl,
        "--initial-advertise-peer-urls=" + peerUrl,
        "--initial-cluster=default=" + peerUrl);
    String token = UUID.randomUUID().toString();
    Files.writeString(servers.directory.resolve("tokens"), token + ",admin,1,system:masters\n");
    servers.runCommand("openssl", "genrsa", "-out", "signing.key", "2048").assertSuccess();
    servers.startServer(
        "kube-apiserver",
        "--etcd-servers=" + clientUrl,
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--secure-port=" + port,
        "--cert-dir=certificates",
        "--token-auth-file=tokens",
        "--authorization-mode=RBAC",
        "--service-cluster-ip-range=10.96.0.0/24",
        "--service-account-issuer=kuntur-test",
        "--service-account-key-file=signing.key",
        "--service-account-signing-key-file=signing.key");
    adminKubeconfig = writeKubeconfig("admin", token);
    pool.waitUntil(
        "the API server is ready", () -> runKubectl("get", "--raw=/readyz").exitStatus() == 0);
  }

  /** Writes a kubeconfig file that names only this server. */
  Path writeKubeconfig(String name, String token) throws IOException {
    return Files.writeString(
        servers.directory.resolve(name + ".yaml"),
        """
        apiVersion: v1
        kind: Config
        current-context: test
        contexts: [{name: test, context: {cluster: test, user: test}}]
        clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: certificates/apiserver.crt}}]
        users: [{name: test, user: {token: "%s"}}]
        """
            .formatted(port, token));
  }

  CommandResult runKubectl(String... arguments) {
    return servers.runCommand(
        Stream.concat(Stream.of("kubectl", "--kubeconfig=" + adminKubeconfig), Stream.of(arguments))
            .toArray(String[]::new));
  }

  JsonNode getResource(String namespace, String resource) {
    try {
      return new ObjectMapper()
          .readTree(runKubectl("get", "-n", namespace, resource, "-o", "json").assertSuccess());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
