package kuntur.submit.job;

/**
 * The rules, in execution order; each may read what earlier ones wrote. Simple command mappings run
 * before {@link #DEFERRAL}, and {@code +Name} lines after {@link #SITE_OVERRIDES}.
 */
enum JobBuildRule implements JobBuildStep {
  BASE_ATTRIBUTES,
  UNIVERSE,
  INITIAL_DIRECTORY,
  CONTAINER_IMAGE,
  EXECUTABLE,
  ARGUMENTS,
  JAVA_ARGUMENTS,
  PARALLEL,
  ENVIRONMENT,
  STATUS,
  INPUT,
  OUTPUT,
  ERROR,
  CREDENTIALS,
  NOTIFICATION,
  RANK,
  RETRIES,
  EVICTION_CHECKS,
  SERVICE_PORTS,
  CPUS,
  GPUS,
  DISK,
  MEMORY,
  CONCURRENCY,
  ACCOUNTING,
  DEFERRAL,
  IMAGE_SIZE,
  TRANSFER_MODE,
  TRANSFER_INPUTS,
  TRANSFER_OUTPUTS,
  LATE_DEFAULTS,
  SITE_OVERRIDES,
  STICK_TO,
  GPU_PROPERTIES,
  PLUGIN_METHODS,
  INPUT_COLLISIONS,
  OUTPUT_COLLISIONS,
  IGNORED_COMMANDS,
  REQUEST_FLAGS,
  REQUIREMENTS;

  @Override
  public void run(JobBuildContext job) {
    switch (this) {
      case BASE_ATTRIBUTES -> DefaultAttributeRules.applyBaseAttributes(job);
      case UNIVERSE -> SubmitUniverse.applyUniverse(job);
      case INITIAL_DIRECTORY -> ExecutableRules.applyInitialDirectory(job);
      case CONTAINER_IMAGE -> ContainerRules.applyImage(job);
      case EXECUTABLE -> ExecutableRules.applyExecutable(job);
      case ARGUMENTS -> ArgsEnvRules.applyArguments(job);
      case JAVA_ARGUMENTS -> ArgsEnvRules.applyJavaArguments(job);
      case PARALLEL -> SubmitUniverse.applyParallel(job);
      case ENVIRONMENT -> ArgsEnvRules.applyEnvironment(job);
      case STATUS -> SchedulingRules.applyStatus(job);
      case INPUT -> StandardStream.INPUT.apply(job);
      case OUTPUT -> StandardStream.OUTPUT.apply(job);
      case ERROR -> StandardStream.ERROR.apply(job);
      case CREDENTIALS -> CredentialRules.apply(job);
      case NOTIFICATION -> SchedulingRules.applyNotification(job);
      case RANK -> SchedulingRules.applyRank(job);
      case RETRIES -> RetryRules.applyOnExitRemove(job);
      case EVICTION_CHECKS -> EvictionTransform.applyOnEvictChecks(job);
      case SERVICE_PORTS -> ContainerRules.applyServicePorts(job);
      case CPUS -> ResourceRequestRules.applyCpus(job);
      case GPUS -> GpuRequestRules.applyRequest(job);
      case DISK -> ResourceRequestRules.applyDisk(job);
      case MEMORY -> ResourceRequestRules.applyMemory(job);
      case CONCURRENCY -> SchedulingRules.applyConcurrencyLimits(job);
      case ACCOUNTING -> SchedulingRules.applyAccountingGroup(job);
      case DEFERRAL -> DeferralRules.apply(job);
      case IMAGE_SIZE -> ExecutableRules.applySizes(job);
      case TRANSFER_MODE -> FileTransferRules.applyTransferMode(job);
      case TRANSFER_INPUTS -> FileTransferRules.applyInputs(job);
      case TRANSFER_OUTPUTS -> FileTransferRules.applyOutputs(job);
      case LATE_DEFAULTS -> DefaultAttributeRules.applyLateDefaults(job);
      case SITE_OVERRIDES -> DefaultAttributeRules.applySiteAttributes(job, true);
      case STICK_TO -> SchedulingRules.applyStickTo(job);
      case GPU_PROPERTIES -> GpuRequestRules.applyPropertyConstraints(job);
      case PLUGIN_METHODS -> FileTransferRules.applyPluginMethods(job);
      case INPUT_COLLISIONS -> InputCollisions.checkJob(job);
      case OUTPUT_COLLISIONS -> OutputCollisions.checkJob(job);
      case IGNORED_COMMANDS -> IgnoredCommandWarnings.warnAboutIgnoredCommands(job);
      case REQUEST_FLAGS -> RequirementsBuilder.recordRequestFlags(job);
      case REQUIREMENTS -> RequirementsBuilder.apply(job);
    }
  }
}
