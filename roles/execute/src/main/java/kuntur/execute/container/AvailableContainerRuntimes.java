package kuntur.execute.container;

import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.filetransfer.FileTransferSpec;

/** The runtime for each type of image, where a probe has shown that one works. */
public record AvailableContainerRuntimes(
    Optional<ContainerRuntime> directoryRuntime,
    Optional<ContainerRuntime> sifRuntime,
    Optional<ContainerRuntime> dockerRuntime) {
  public static final AvailableContainerRuntimes NONE =
      new AvailableContainerRuntimes(Optional.empty(), Optional.empty(), Optional.empty());

  public Optional<ContainerRuntime> findForImage(String image) {
    if (image.startsWith(ContainerCommand.DOCKER_URL_PREFIX)) {
      return dockerRuntime;
    }
    return FileTransferSpec.isUrl(image) || image.endsWith(".sif") ? sifRuntime : directoryRuntime;
  }

  /** Adds the attributes that container jobs' requirements look for. */
  public void addAttributes(ClassAd.Builder slot) {
    directoryRuntime.ifPresent(_ ->
        slot.set(MachineAttributes.HAS_SANDBOX_IMAGE, true)
            .set(MachineAttributes.HAS_SINGULARITY, true)
            .set(MachineAttributes.HAS_CONTAINER, true));
    sifRuntime.ifPresent(_ -> slot.set(MachineAttributes.HAS_SIF, true));
    dockerRuntime.ifPresent(_ ->
        slot.set(MachineAttributes.HAS_DOCKER_URL, true)
            .set(MachineAttributes.HAS_DOCKER, true)
            .set(MachineAttributes.HAS_CONTAINER, true));
  }
}
