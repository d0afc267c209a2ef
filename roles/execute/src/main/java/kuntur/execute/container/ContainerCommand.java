package kuntur.execute.container;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;

/**
 * A command to run in an image. Its paths are those inside the container.
 *
 * @param name unique among the pool's containers
 * @param image a path on this machine, or a URL such as {@code docker://debian}
 * @param command empty, or only arguments, if the image's own program is to run
 * @param mounts container directories, by host directory
 */
public record ContainerCommand(
    String name,
    String image,
    boolean hasProgram,
    List<String> command,
    Map<String, String> environment,
    Map<Path, Path> mounts,
    Path workingDirectory,
    ClassAd job,
    ClassAd slot) {
  public static final String DOCKER_URL_PREFIX = "docker://";

  boolean isNetworkDisabled() {
    return job.getString(JobAttributes.DOCKER_NETWORK_TYPE, "").equals("none");
  }

  String getAssignedGpus() {
    return slot.getString(MachineAttributes.ASSIGNED_GPUS, "");
  }
}
