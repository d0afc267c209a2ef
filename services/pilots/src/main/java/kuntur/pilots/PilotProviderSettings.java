package kuntur.pilots;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The backend settings of one pilot type. */
public sealed interface PilotProviderSettings {
  /** Returns the backend's name, for messages. */
  String getDisplayName();

  /** The path or name of the {@code kuntur} executable where the pilot runs. */
  String program();

  /**
   * Pilots as Slurm batch jobs.
   *
   * @param outputDirectory the directory for their output
   */
  record Slurm(String program, List<String> arguments, Path outputDirectory)
      implements PilotProviderSettings {
    @Override
    public String getDisplayName() {
      return "Slurm";
    }
  }

  /**
   * Pilots as Kubernetes pods.
   *
   * @param podTemplate a file with the pod definition to start from
   */
  record Kubernetes(
      String program,
      String image,
      Optional<String> namespace,
      Optional<Path> kubeconfig,
      Optional<Path> podTemplate)
      implements PilotProviderSettings {
    @Override
    public String getDisplayName() {
      return "Kubernetes";
    }
  }
}
