package kuntur.pilots.kubernetes;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import kuntur.pilots.PilotBackend;
import kuntur.pilots.PilotLaunchRequest;
import kuntur.pilots.PilotName;
import kuntur.pilots.PilotProviderSettings;

/**
 * Manages one pod and one secret per pilot. It never reads a secret, so it needs no permission to.
 */
public final class KubernetesBackend implements PilotBackend {
  private final KubernetesClient client;
  private final PilotPodMapper podMapper;

  private KubernetesBackend(KubernetesClient client, PilotPodMapper podMapper) {
    this.client = client;
    this.podMapper = podMapper;
  }

  /**
   * Opens the backend; called reflectively by {@code KubernetesClassLoader}. If a kubeconfig is
   * given, no other configuration source is used.
   */
  public static PilotBackend open(PilotProviderSettings.Kubernetes provider, String poolTag)
      throws IOException {
    PilotPodMapper podMapper =
        new PilotPodMapper(loadPodTemplate(provider), provider.image(), poolTag);
    try {
      Config config =
          provider.kubeconfig().isPresent()
              ? readKubeconfig(provider.kubeconfig().get())
              : Config.autoConfigure(null);
      config.setNamespace(
          provider.namespace().orElse(requireNonNullElse(config.getNamespace(), "default")));
      // The autoscaler retries with its own backoff.
      config.setRequestRetryBackoffLimit(0);
      return new KubernetesBackend(
          new KubernetesClientBuilder()
              .withConfig(config)
              .withHttpClientFactory(new JdkHttpClientFactory())
              .build(),
          podMapper);
    } catch (RuntimeException e) {
      throw new IOException("cannot use the kubeconfig: " + getRootCauseMessage(e), e);
    }
  }

  /**
   * Rejects a file that names no server, for which the library would fall back to a default one.
   */
  private static Config readKubeconfig(Path file) throws IOException {
    Config config = Config.fromKubeconfig(file.toFile());
    NamedContext current = config.getCurrentContext();
    boolean namesServer =
        current != null
            && current.getContext() != null
            && KubeConfigUtils.parseConfig(file.toFile()).getClusters().stream()
                .anyMatch(named ->
                    named.getName().equals(current.getContext().getCluster())
                        && named.getCluster() != null
                        && named.getCluster().getServer() != null);
    if (!namesServer) {
      throw new IOException(file + " has no current-context that specifies a server");
    }
    return config;
  }

  private static Pod loadPodTemplate(PilotProviderSettings.Kubernetes provider) throws IOException {
    if (provider.podTemplate().isEmpty()) {
      return new Pod();
    }
    try {
      return PilotPodMapper.parsePod(Files.readString(provider.podTemplate().get()));
    } catch (IOException | RuntimeException e) {
      throw new IOException(
          provider.podTemplate().get() + " does not hold a pod: " + getRootCauseMessage(e), e);
    }
  }

  @Override
  public List<BackendPilotStatus> listPilots() throws IOException {
    List<Pod> found =
        callApi(
            "list pods",
            () -> client.pods().withLabels(podMapper.getPoolLabels()).list().getItems());
    return found.stream().flatMap(pod -> podMapper.toPilotStatus(pod).stream()).toList();
  }

  @Override
  public void startPilot(PilotLaunchRequest launchRequest) throws IOException {
    callApi(
        "create a secret",
        () -> client.secrets().resource(podMapper.createSecret(launchRequest)).create());
    callApi(
        "create a pod", () -> client.pods().resource(podMapper.createPod(launchRequest)).create());
  }

  @Override
  public void removePilot(PilotName name) throws IOException {
    // The pod is deleted last, since listing finds a pilot by its pod.
    callApi(
        "delete a secret",
        () -> client.secrets().withName(podMapper.getResourceName(name)).delete());
    callApi("delete a pod", () -> client.pods().withName(podMapper.getResourceName(name)).delete());
  }

  private <T> T callApi(String operation, Supplier<T> request) throws IOException {
    try {
      return request.get();
    } catch (KubernetesClientException e) {
      Status status = e.getStatus();
      String reason =
          status != null && status.getMessage() != null
              ? status.getMessage()
              : getRootCauseMessage(e);
      throw new IOException(
          "cannot " + operation + " at " + client.getMasterUrl() + ": " + reason, e);
    }
  }

  /**
   * Returns the first line of the deepest cause that has a message, since the library wraps it in
   * generic exceptions.
   */
  private static String getRootCauseMessage(Throwable exception) {
    String message = exception.getClass().getSimpleName();
    for (Throwable cause = exception; cause != null; cause = cause.getCause()) {
      if (cause instanceof java.net.ConnectException) {
        return "it cannot be reached";
      }
      message = requireNonNullElse(cause.getMessage(), "").lines().findFirst().orElse(message);
    }
    return message;
  }

  @Override
  public void close() {
    client.close();
  }
}
