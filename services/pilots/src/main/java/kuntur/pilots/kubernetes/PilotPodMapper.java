package kuntur.pilots.kubernetes;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.pilots.PilotBackend;
import kuntur.pilots.PilotLaunchRequest;
import kuntur.pilots.PilotName;
import kuntur.pilots.PilotType;
import org.jspecify.annotations.Nullable;

/** Builds a pilot's pod and secret, and reads a pod's state. */
record PilotPodMapper(Pod template, String image, String poolTag) {
  /** A pod that is waiting for one of these reasons never starts. */
  private static final Set<String> FATAL_WAITING_REASONS =
      Set.of(
          "ImagePullBackOff",
          "InvalidImageName",
          "ErrImageNeverPull",
          "CreateContainerConfigError",
          "CreateContainerError");

  static Pod parsePod(String yaml) {
    if (new KubernetesSerialization().unmarshal(yaml) instanceof Pod pod) {
      return pod;
    }
    throw new IllegalArgumentException("write one object with apiVersion: v1 and kind: Pod");
  }

  /** Returns the labels that all of this pool's pilots have. */
  Map<String, String> getPoolLabels() {
    return Map.of("app.kubernetes.io/name", "kuntur-pilot", "kuntur/pool", poolTag);
  }

  String getResourceName(PilotName name) {
    return getNamePrefix() + name;
  }

  private String getNamePrefix() {
    return "kuntur-" + poolTag + "-";
  }

  private ObjectMeta createMetadata(ObjectMeta base, PilotName name) {
    return new ObjectMetaBuilder(base)
        .withName(getResourceName(name))
        .withNamespace(null)
        .addToLabels(getPoolLabels())
        .addToLabels("kuntur/kind", name.type())
        .build();
  }

  Secret createSecret(PilotLaunchRequest request) {
    return new SecretBuilder()
        .withMetadata(createMetadata(new ObjectMeta(), request.name()))
        .withStringData(request.getSecretEnvironment())
        .build();
  }

  Pod createPod(PilotLaunchRequest request) {
    PodSpec base = requireNonNullElse(template.getSpec(), new PodSpec());
    List<Container> containers = new ArrayList<>(base.getContainers());
    containers.addFirst(
        createContainer(
            containers.isEmpty() ? new Container() : containers.removeFirst(), request));
    PodSpec spec =
        new PodSpecBuilder(base)
            .withContainers(containers)
            .withRestartPolicy("Never")
            .withActiveDeadlineSeconds(request.type().lifetimeLimits().lifetime().toSeconds())
            // Jobs get no Kubernetes API credentials unless the template enables them.
            .withAutomountServiceAccountToken(
                requireNonNullElse(base.getAutomountServiceAccountToken(), false))
            .build();
    return new PodBuilder()
        .withMetadata(
            createMetadata(
                requireNonNullElse(template.getMetadata(), new ObjectMeta()), request.name()))
        .withSpec(spec)
        .build();
  }

  private Container createContainer(Container base, PilotLaunchRequest request) {
    PilotType.PilotResources resources = request.type().resources();
    Map<String, Quantity> limits =
        new TreeMap<>(Map.of("memory", new Quantity(resources.getTotalMemoryMib() + "Mi")));
    if (resources.gpus() > 0) {
      limits.put("nvidia.com/gpu", new Quantity(Long.toString(resources.gpus())));
    }
    Map<String, Quantity> requests = new TreeMap<>(limits);
    requests.put("cpu", new Quantity(Long.toString(resources.cpus())));
    if (resources.diskMib() > 0) {
      requests.put("ephemeral-storage", new Quantity(resources.diskMib() + "Mi"));
    }
    return new ContainerBuilder(base)
        .withName(requireNonNullElse(base.getName(), "pilot"))
        .withImage(image)
        .withCommand(request.getCommand())
        .withArgs(List.of())
        .withTerminationMessagePolicy("FallbackToLogsOnError")
        .addNewEnvFrom()
        .withNewSecretRef(getResourceName(request.name()), false)
        .endEnvFrom()
        .editOrNewResources()
        .addToRequests(requests)
        .addToLimits(limits)
        .endResources()
        .build();
  }

  Optional<PilotBackend.BackendPilotStatus> toPilotStatus(Pod pod) {
    return PilotName.parseBetween(getNamePrefix(), pod.getMetadata().getName(), "")
        .map(name -> toPilotStatus(name, pod));
  }

  private static PilotBackend.BackendPilotStatus toPilotStatus(PilotName name, Pod pod) {
    PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
    String containerName = pod.getSpec().getContainers().getFirst().getName();
    ContainerState state =
        status.getContainerStatuses().stream()
            .filter(container ->
                containerName.equals(container.getName()) && container.getState() != null)
            .map(ContainerStatus::getState)
            .findAny()
            .orElseGet(ContainerState::new);
    String phase = requireNonNullElse(status.getPhase(), "Pending");
    if (state.getTerminated() != null) {
      ContainerStateTerminated terminated = state.getTerminated();
      return new PilotBackend.BackendPilotStatus(
          name,
          PilotBackend.PilotState.ENDED,
          formatDetail(terminated.getReason(), terminated.getMessage()));
    } else if (phase.equals("Succeeded")
        || phase.equals("Failed")
        || pod.getMetadata().getDeletionTimestamp() != null) {
      return new PilotBackend.BackendPilotStatus(
          name,
          PilotBackend.PilotState.ENDED,
          formatDetail(status.getReason(), status.getMessage()));
    } else if (state.getWaiting() != null) {
      String reason = requireNonNullElse(state.getWaiting().getReason(), "");
      return new PilotBackend.BackendPilotStatus(
          name,
          FATAL_WAITING_REASONS.contains(reason)
              ? PilotBackend.PilotState.ENDED
              : PilotBackend.PilotState.WAITING,
          formatDetail(reason, state.getWaiting().getMessage()));
    } else if (!phase.equals("Pending")) {
      return new PilotBackend.BackendPilotStatus(name, PilotBackend.PilotState.RUNNING, "");
    }
    String detail =
        status.getConditions().stream()
            .filter(condition ->
                "PodScheduled".equals(condition.getType()) && "False".equals(condition.getStatus()))
            .map(condition -> formatDetail(condition.getReason(), condition.getMessage()))
            .findAny()
            .orElse("pending");
    return new PilotBackend.BackendPilotStatus(name, PilotBackend.PilotState.WAITING, detail);
  }

  private static String formatDetail(@Nullable String reason, @Nullable String message) {
    String lastLine = requireNonNullElse(message, "").strip().lines().reduce("", (_, last) -> last);
    return Stream.of(requireNonNullElse(reason, ""), lastLine)
        .filter(text -> !text.isEmpty())
        .collect(Collectors.joining(": "));
  }
}
