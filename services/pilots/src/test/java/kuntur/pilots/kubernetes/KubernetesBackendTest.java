package kuntur.pilots.kubernetes;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import kuntur.pilots.PilotBackend;
import kuntur.pilots.PilotProviderSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KubernetesBackendTest {
  private static final String CONTEXT =
      "current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\n";

  @TempDir Path directory;

  /** Opening a backend makes no network call. */
  private PilotBackend openBackend(String kubeconfig, String pod) throws IOException {
    return KubernetesBackend.open(
        new PilotProviderSettings.Kubernetes(
            "kuntur",
            "image",
            Optional.empty(),
            Optional.of(Files.writeString(directory.resolve("kubeconfig"), kubeconfig)),
            Optional.of(Files.writeString(directory.resolve("pod"), pod))),
        "pool");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "{", "kind: Config", CONTEXT, CONTEXT + "clusters: [{name: c, cluster: {}}]"})
  void rejectsKubeconfigWithoutServer(String text) {
    assertThatThrownBy(() -> openBackend(text, "apiVersion: v1\nkind: Pod"))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("kubeconfig");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "apiVersion: v1\nkind: Secret"})
  void rejectsTemplateThatIsNotAPod(String text) {
    assertThatThrownBy(() -> openBackend("", text))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("does not hold a pod");
  }

  @Test
  void reportsAddressOfUnreachableServer() throws IOException {
    try (Socket nonListeningSocket = new Socket()) {
      nonListeningSocket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String server = "http://127.0.0.1:" + nonListeningSocket.getLocalPort();
      try (PilotBackend backend =
          openBackend(
              CONTEXT + "clusters: [{name: c, cluster: {server: '" + server + "'}}]",
              "apiVersion: v1\nkind: Pod")) {
        assertThatThrownBy(backend::listPilots)
            .hasMessage("cannot list pods at " + server + "/: it cannot be reached");
      }
    }
  }
}
