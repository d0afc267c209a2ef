package kuntur.submit.job;

import kuntur.classad.attributes.JobAttributes;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;

/** Where and how a job runs. */
enum SubmitUniverse {
  VANILLA(5),
  SCHEDULER(7),
  JAVA(10),
  PARALLEL(11),
  LOCAL(12);

  /** The expansion of {@code $(Node)} in a parallel job, later replaced by each node's number. */
  static final String NODE_PLACEHOLDER = "#pArAlLeLnOdE#";

  /**
   * The internal attribute that marks a Docker job. {@link #CONTAINER_FLAG} marks a job for any
   * container runtime.
   */
  static final String DOCKER_FLAG = JobBuildContext.INTERNAL_PREFIX + "docker";

  static final String CONTAINER_FLAG = JobBuildContext.INTERNAL_PREFIX + "container";

  private static final String UNIVERSE_ATTRIBUTE = JobBuildContext.INTERNAL_PREFIX + "universe";

  final int code;

  SubmitUniverse(int code) {
    this.code = code;
  }

  static SubmitUniverse of(JobBuildContext job) {
    return valueOf(job.getStringAttribute(UNIVERSE_ATTRIBUTE));
  }

  boolean runsOnSlot() {
    return this != SCHEDULER && this != LOCAL;
  }

  static void applyUniverse(JobBuildContext job) {
    String text = job.getCommandText(Command.UNIVERSE, "DEFAULT_UNIVERSE");
    String name = text == null ? "vanilla" : MacroCharacterClasses.toKey(text);
    SubmitUniverse universe = parseUniverse(job, name);
    job.setAttribute(UNIVERSE_ATTRIBUTE, universe.name());
    job.setAttribute(JobAttributes.JOB_UNIVERSE, universe.code);
    job.macros.setNodePlaceholder(universe == PARALLEL ? NODE_PLACEHOLDER : "");
    if (universe == VANILLA || universe == LOCAL) {
      ContainerRules.selectRuntime(job, name);
    }
  }

  private static SubmitUniverse parseUniverse(JobBuildContext job, String name) {
    return switch (name) {
      case "vanilla", "docker", "container", "5" -> VANILLA;
      case "scheduler", "7" -> SCHEDULER;
      case "java", "10" -> JAVA;
      case "parallel", "11" -> PARALLEL;
      case "local", "12" -> LOCAL;
      case "grid", "globus", "9" ->
          throw createUnsupportedException(job, "grid", "submit to that system directly");
      case "vm", "13" ->
          throw createUnsupportedException(job, "vm", "run a container, with container_image");
      case "standard", "1" ->
          throw createUnsupportedException(
              job, "standard", "use vanilla, with checkpoint_exit_code");
      case "mpi", "pvm", "8", "4" ->
          throw createUnsupportedException(job, name, "use the parallel universe");
      default ->
          throw job.createInvalidChoiceException(
              Command.UNIVERSE,
              name,
              "vanilla",
              "container",
              "docker",
              "parallel",
              "local",
              "scheduler",
              "java");
    };
  }

  private static RuntimeException createUnsupportedException(
      JobBuildContext job, String name, String fix) {
    return job.createException(Command.UNIVERSE, "Kuntur has no " + name + " universe", fix);
  }

  static void applyParallel(JobBuildContext job) {
    boolean isParallel = of(job) == PARALLEL;
    if (job.getBooleanCommand(Command.WANT_PARALLEL_SCHEDULING, false)) {
      job.setAttribute(JobAttributes.WANT_PARALLEL_SCHEDULING, true);
    } else if (!isParallel) {
      return;
    }
    String text = job.getCommandText(Command.MACHINE_COUNT);
    if (text == null) {
      throw job.createException(
          Command.UNIVERSE,
          "a parallel job must specify how many nodes it needs",
          "add machine_count = N");
    }
    long nodeCount = job.parseInteger(Command.MACHINE_COUNT, text);
    job.setAttribute(JobAttributes.MIN_HOSTS, nodeCount);
    job.setAttribute(JobAttributes.MAX_HOSTS, nodeCount);
    job.setAttribute(JobAttributes.REQUEST_CPUS, 1);
    if (isParallel) {
      job.setAttribute(JobAttributes.WANT_IO_PROXY, true);
      job.setAttribute(JobAttributes.JOB_REQUIRES_SANDBOX, true);
    }
  }
}
