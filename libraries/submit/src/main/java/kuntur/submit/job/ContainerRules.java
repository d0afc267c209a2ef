package kuntur.submit.job;

import java.util.List;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.ConstantParser;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;

/** Rules for jobs that run inside a container image. */
final class ContainerRules {
  private static final int MAX_PORT = 65_535;

  private enum ImageFormat {
    DOCKER("WantDockerImage", "HasDockerURL"),
    SIF("WantSIF", "HasSIF"),
    SANDBOX("WantSandboxImage", "HasSandboxImage");

    final String jobAttribute;
    final String machineAttribute;

    ImageFormat(String jobAttribute, String machineAttribute) {
      this.jobAttribute = jobAttribute;
      this.machineAttribute = machineAttribute;
    }

    static ImageFormat of(String image) {
      return image.startsWith("docker:") ? DOCKER : image.endsWith(".sif") ? SIF : SANDBOX;
    }
  }

  private ContainerRules() {}

  static boolean usesContainer(JobBuildContext job) {
    return job.hasAttribute(SubmitUniverse.DOCKER_FLAG)
        || job.hasAttribute(SubmitUniverse.CONTAINER_FLAG);
  }

  /** Specifying an image is enough to request a container. */
  static void selectRuntime(JobBuildContext job, String universe) {
    boolean hasContainerImage = job.getCommandText(Command.CONTAINER_IMAGE) != null;
    boolean hasDockerImage = job.getCommandText(Command.DOCKER_IMAGE) != null;
    boolean isDocker = universe.equals("docker");
    if (hasContainerImage && (hasDockerImage || isDocker)) {
      throw job.createException(
          Command.CONTAINER_IMAGE,
          "container_image cannot be combined with docker_image or the docker universe",
          "keep container_image = docker://NAME, and remove the others");
    }
    if (isDocker) {
      job.setAttribute(SubmitUniverse.DOCKER_FLAG, true);
      job.setAttribute(JobAttributes.WANT_DOCKER, true);
    } else if (hasContainerImage || hasDockerImage || universe.equals("container")) {
      job.setAttribute(SubmitUniverse.CONTAINER_FLAG, true);
      job.setAttribute(JobAttributes.WANT_CONTAINER, true);
      if (hasDockerImage) {
        job.setAttribute(ImageFormat.DOCKER.jobAttribute, true);
      }
    }
  }

  static void applyImage(JobBuildContext job) {
    if (!usesContainer(job)) {
      return;
    }
    String dockerImage = getImageName(job, Command.DOCKER_IMAGE);
    String image = getImageName(job, Command.CONTAINER_IMAGE);
    if (!dockerImage.isEmpty()) {
      job.setAttribute(JobAttributes.DOCKER_IMAGE, dockerImage);
    } else if (image.isEmpty()) {
      Command requiredCommand =
          job.hasAttribute(SubmitUniverse.DOCKER_FLAG)
              ? Command.DOCKER_IMAGE
              : Command.CONTAINER_IMAGE;
      throw job.createException(
          Command.UNIVERSE, "this job names no image", "add " + requiredCommand + " = NAME");
    } else if (List.of("instance", "library", "shub").contains(JobPaths.getUrlScheme(image))) {
      throw job.createInvalidValueException(
          Command.CONTAINER_IMAGE, image, "name a .sif file, a directory or a URL");
    } else {
      job.setAttribute(JobAttributes.CONTAINER_IMAGE, image);
      job.setAttribute(ImageFormat.of(image).jobAttribute, true);
    }
  }

  /** The attribute that a machine has if it can run the job's image. */
  static String getRequiredMachineAttribute(JobBuildContext job) {
    return (job.hasAttribute(JobAttributes.DOCKER_IMAGE)
            ? ImageFormat.DOCKER
            : ImageFormat.of(job.getStringAttribute(JobAttributes.CONTAINER_IMAGE)))
        .machineAttribute;
  }

  /**
   * Sets {@code ContainerImageSource}. Returns the image if it must be transferred as an input, or
   * else "".
   */
  static String applyImageSource(JobBuildContext job) {
    if (!job.hasAttribute(SubmitUniverse.CONTAINER_FLAG)) {
      return "";
    }
    String image = job.getStringAttribute(JobAttributes.CONTAINER_IMAGE);
    String scheme = JobPaths.getUrlScheme(image);
    if (!job.getBooleanCommand(Command.TRANSFER_CONTAINER, true)
        || isOnSharedFileSystem(job, image)) {
      job.setAttribute(JobAttributes.CONTAINER_IMAGE_SOURCE, "local");
      return "";
    }
    if (image.isEmpty()) {
      return "";
    }
    job.setAttribute(JobAttributes.CONTAINER_IMAGE_SOURCE, scheme.isEmpty() ? "cedar" : scheme);
    if (scheme.equals("docker") || scheme.equals("oras")) {
      return "";
    }
    List<String> parts = DelimitedLists.split(image, "/");
    job.setAttribute(JobAttributes.CONTAINER_IMAGE, parts.isEmpty() ? image : parts.getLast());
    job.setAttribute(JobAttributes.CONTAINER_IMAGE_FULL_PATH, image);
    return image;
  }

  static void applyServicePorts(JobBuildContext job) {
    String names = usesContainer(job) ? job.getCommandText(Command.CONTAINER_SERVICE_NAMES) : null;
    if (names == null) {
      return;
    }
    job.setAttribute(JobAttributes.CONTAINER_SERVICE_NAMES, names);
    for (String service : DelimitedLists.split(names)) {
      String text =
          job.macros.getExpandedText(MacroCharacterClasses.toKey(service) + "_container_port");
      long port = text == null ? -1 : ConstantParser.parseLong(text).orElse(-1);
      if (port < 0 || port > MAX_PORT) {
        throw job.createException(
            Command.CONTAINER_SERVICE_NAMES,
            "the service " + service + " has no port",
            "add " + service + "_container_port = a number up to " + MAX_PORT);
      }
      job.setAttribute(service + "_ContainerPort", port);
    }
  }

  private static boolean isOnSharedFileSystem(JobBuildContext job, String image) {
    for (String directory : job.config.getList("CONTAINER_SHARED_FS")) {
      if (image.startsWith(directory)) {
        return true;
      }
    }
    return false;
  }

  private static String getImageName(JobBuildContext job, Command command) {
    String text = job.getCommandText(command);
    return text == null ? "" : MacroCharacterClasses.unquote(text).trim();
  }
}
