package kuntur.submit.macro;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.config.syntax.MacroCharacterClasses;
import org.jspecify.annotations.Nullable;

/** The submit commands. Each may also be written as its attribute's name, or as an alias. */
public enum Command {
  NEXT_JOB_START_DELAY(ValueType.EXPRESSION, "NextJobStartDelay"),
  KEEP_CLAIM_IDLE(ValueType.EXPRESSION, "KeepClaimIdle"),
  WANT_GRACEFUL_REMOVAL(ValueType.EXPRESSION, "WantGracefulRemoval"),
  JOB_MAX_VACATE_TIME(ValueType.EXPRESSION, "JobMaxVacateTime"),
  MAX_JOB_RETIREMENT_TIME(ValueType.EXPRESSION, "MaxJobRetirementTime"),
  JOB_LEASE_DURATION(ValueType.EXPRESSION, "JobLeaseDuration"),
  ALLOWED_JOB_DURATION(ValueType.EXPRESSION, "AllowedJobDuration"),
  ALLOWED_EXECUTE_DURATION(ValueType.EXPRESSION, "AllowedExecuteDuration"),
  PERIODIC_HOLD(ValueType.EXPRESSION, "PeriodicHold"),
  PERIODIC_HOLD_REASON(ValueType.EXPRESSION, "PeriodicHoldReason"),
  PERIODIC_HOLD_SUBCODE(ValueType.EXPRESSION, "PeriodicHoldSubCode"),
  PERIODIC_RELEASE(ValueType.EXPRESSION, "PeriodicRelease"),
  PERIODIC_REMOVE(ValueType.EXPRESSION, "PeriodicRemove"),
  PERIODIC_VACATE(ValueType.EXPRESSION, "PeriodicVacate"),
  ON_EXIT_HOLD(ValueType.EXPRESSION, "OnExitHold"),
  ON_EXIT_HOLD_REASON(ValueType.EXPRESSION, "OnExitHoldReason"),
  ON_EXIT_HOLD_SUBCODE(ValueType.EXPRESSION, "OnExitHoldSubCode"),
  LEAVE_IN_QUEUE(ValueType.EXPRESSION, "LeaveJobInQueue"),
  MOVE_WHEN_UNFIT(ValueType.EXPRESSION, "MoveWhenUnfit"),
  MAX_IDLE(ValueType.EXPRESSION, "JobMaterializeMaxIdle", "materialize_max_idle"),
  MAX_TRANSFER_INPUT_MB(ValueType.EXPRESSION, "MaxTransferInputMB"),
  MAX_TRANSFER_OUTPUT_MB(ValueType.EXPRESSION, "MaxTransferOutputMB"),
  NOOP_JOB(ValueType.EXPRESSION, "IsNoopJob"),
  NOOP_JOB_EXIT_SIGNAL(ValueType.EXPRESSION, "NoopJobExitSignal"),
  NOOP_JOB_EXIT_CODE(ValueType.EXPRESSION, "NoopJobExitCode"),
  STACK_SIZE(ValueType.EXPRESSION, "StackSize"),
  FILE_REMAPS(ValueType.EXPRESSION, "FileRemaps"),
  BUFFER_FILES(ValueType.EXPRESSION, "BufferFiles"),
  BUFFER_SIZE(ValueType.EXPRESSION, "BufferSize"),
  BUFFER_BLOCK_SIZE(ValueType.EXPRESSION, "BufferBlockSize"),
  DESCRIPTION(ValueType.STRING, "JobDescription"),
  JOB_AD_INFORMATION_ATTRS(ValueType.STRING, "JobAdInformationAttrs"),
  ULOG_EXECUTE_ATTRS(ValueType.STRING, "UserLogExecuteEventAttrs"),
  JOB_MACHINE_ATTRS(ValueType.STRING, "JobMachineAttrs"),
  NOTIFY_USER(ValueType.STRING, "NotifyUser"),
  REMOTE_INITIALDIR(ValueType.STRING, "RemoteIwd"),
  DOCKER_NETWORK_TYPE(ValueType.STRING, "DockerNetworkType"),
  DOCKER_PULL_POLICY(ValueType.STRING, "DockerPullPolicy"),
  TRANSFER_PLUGINS(ValueType.STRING, "TransferPlugins"),
  OUTPUT_DESTINATION(ValueType.STRING, "OutputDestination"),
  TRANSFER_CHECKPOINT_FILES(ValueType.STRING, "TransferCheckpoint"),
  CHECKPOINT_DESTINATION(ValueType.STRING, "CheckpointDestination"),
  ENCRYPT_INPUT_FILES(ValueType.STRING, "EncryptInputFiles"),
  ENCRYPT_OUTPUT_FILES(ValueType.STRING, "EncryptOutputFiles"),
  DONT_ENCRYPT_INPUT_FILES(ValueType.STRING, "DontEncryptInputFiles"),
  DONT_ENCRYPT_OUTPUT_FILES(ValueType.STRING, "DontEncryptOutputFiles"),
  FETCH_FILES(ValueType.STRING, "FetchFiles"),
  COMPRESS_FILES(ValueType.STRING, "CompressFiles"),
  APPEND_FILES(ValueType.STRING, "AppendFiles"),
  LOCAL_FILES(ValueType.STRING, "LocalFiles"),
  PRIMARY_UNIX_GROUP(ValueType.STRING, "PrimaryUnixGroup"),
  DAG_NODE_NAME(ValueType.STRING, "DAGNodeName"),
  SUBMIT_EVENT_NOTES(ValueType.STRING, "SubmitEventNotes"),
  SUBMIT_EVENT_USER_NOTES(ValueType.STRING, "SubmitEventUserNotes"),
  JAR_FILES(ValueType.STRING, "JarFiles"),
  PARALLEL_SCRIPT_SHADOW(ValueType.STRING, "ParallelScriptShadow"),
  PARALLEL_SCRIPT_STARTER(ValueType.STRING, "ParallelScriptStarter"),
  CRON_MINUTE(ValueType.STRING, "CronMinute"),
  CRON_HOUR(ValueType.STRING, "CronHour"),
  CRON_DAY_OF_MONTH(ValueType.STRING, "CronDayOfMonth"),
  CRON_MONTH(ValueType.STRING, "CronMonth"),
  CRON_DAY_OF_WEEK(ValueType.STRING, "CronDayOfWeek"),
  MANIFEST_DIR(ValueType.STRING, "ManifestDir"),
  PROJECT_NAME(ValueType.STRING, "ProjectName"),
  CUDA_VERSION(ValueType.STRING, "CUDAVersion"),
  AWS_REGION(ValueType.STRING, "AWSRegion"),
  AWS_ACCESS_KEY_ID_FILE(
      ValueType.STRING, "EC2AccessKeyId", "s3_access_key_id_file", "gs_access_key_id_file"),
  AWS_SECRET_ACCESS_KEY_FILE(
      ValueType.STRING,
      "EC2SecretAccessKey",
      "s3_secret_access_key_file",
      "gs_secret_access_key_file"),
  BATCH_NAME(ValueType.UNQUOTED, "JobBatchName"),
  BATCH_ID(ValueType.UNQUOTED, "JobBatchId"),
  JOBSET(ValueType.UNQUOTED, "JobSetName", "jobset.name"),
  CONTAINER_TARGET_DIR(ValueType.UNQUOTED, "ContainerTargetDir"),
  MOUNT_UNDER_SCRATCH(ValueType.UNQUOTED, "MountUnderScratch"),
  STARTER_DEBUG(ValueType.UNQUOTED, "JobStarterDebug"),
  TRANSFER_OUTPUT_REMAPS(ValueType.UNQUOTED, "TransferOutputRemaps"),
  EMAIL_ATTRIBUTES(ValueType.LIST, "EmailAttributes"),
  LOG(ValueType.PATH, "UserLog"),
  DAGMAN_LOG(ValueType.PATH, "DAGManNodesLog"),
  STARTER_LOG(ValueType.PATH, "JobStarterLog"),
  OUTPUT_DIRECTORY(ValueType.PATH, "OutputDirectory"),
  LOG_XML(ValueType.BOOLEAN, "UserLogUseXML"),
  WANT_IO_PROXY(ValueType.BOOLEAN, "WantIOProxy"),
  WANT_JOB_NETWORKING(ValueType.BOOLEAN, "WantJobNetworking"),
  DOCKER_OVERRIDE_ENTRYPOINT(ValueType.BOOLEAN, "DockerOverrideEntrypoint"),
  DOCKER_SEND_CREDENTIALS(ValueType.BOOLEAN, "DockerSendCredentials"),
  TRANSFER_CONTAINER(ValueType.BOOLEAN, "TransferContainer"),
  CONTAINER_IS_COMMON(ValueType.BOOLEAN, "ContainerIsCommon"),
  ENCRYPT_EXECUTE_DIRECTORY(ValueType.BOOLEAN, "EncryptExecuteDirectory"),
  LOAD_PROFILE(ValueType.BOOLEAN, "LoadProfile"),
  RUN_AS_OWNER(ValueType.BOOLEAN, "RunAsOwner"),
  MANIFEST(ValueType.BOOLEAN, "ManifestDesired"),
  ERASE_OUTPUT_AND_ERROR_ON_RESTART(ValueType.BOOLEAN, "EraseOutputAndErrorOnRestart"),
  PRESERVE_RELATIVE_PATHS(ValueType.BOOLEAN, "PreserveRelativePaths"),
  SKIP_IF_DATAFLOW(ValueType.BOOLEAN, "SkipIfDataflow"),
  PRIORITY(ValueType.INTEGER, "JobPrio", "prio"),
  CORE_SIZE(ValueType.INTEGER, "CoreSize"),
  MATCH_LIST_LENGTH(ValueType.INTEGER, "LastMatchListLength"),
  CHECKPOINT_EXIT_CODE(ValueType.INTEGER, "SuccessCheckpointExitCode"),
  KILL_SIG_TIMEOUT(ValueType.INTEGER, "KillSigTimeout"),
  DELEGATE_JOB_GSI_CREDENTIALS_LIFETIME(ValueType.INTEGER, "DelegateJobGSICredentialsLifetime"),
  JOB_MACHINE_ATTRS_HISTORY_LENGTH(ValueType.COUNT, "JobMachineAttrsHistoryLength"),
  DAGMAN_JOB_ID(ValueType.COUNT, "DAGManJobId"),
  KILL_SIG(ValueType.SIGNAL, "KillSig"),
  REMOVE_KILL_SIG(ValueType.SIGNAL, "RemoveKillSig"),
  HOLD_KILL_SIG(ValueType.SIGNAL, "HoldKillSig"),
  UNIVERSE(ValueType.DEDICATED_RULE, "JobUniverse"),
  INITIALDIR(ValueType.DEDICATED_RULE, "Iwd", "initial_dir", "job_iwd"),
  EXECUTABLE(ValueType.DEDICATED_RULE, "Cmd"),
  TRANSFER_EXECUTABLE(ValueType.DEDICATED_RULE, "TransferExecutable"),
  SHELL(ValueType.DEDICATED_RULE, ""),
  ARGUMENTS(ValueType.DEDICATED_RULE, "Args"),
  ARGUMENTS2(ValueType.DEDICATED_RULE, ""),
  ALLOW_ARGUMENTS_V1(ValueType.DEDICATED_RULE, ""),
  JAVA_VM_ARGS(ValueType.DEDICATED_RULE, "JavaVMArgs", "java_vm_arguments"),
  JAVA_VM_ARGUMENTS2(ValueType.DEDICATED_RULE, ""),
  ENVIRONMENT(ValueType.DEDICATED_RULE, ""),
  ENV(ValueType.DEDICATED_RULE, ""),
  ENVIRONMENT2(ValueType.DEDICATED_RULE, ""),
  ALLOW_ENVIRONMENT_V1(ValueType.DEDICATED_RULE, ""),
  GETENV(ValueType.DEDICATED_RULE, "", "get_env"),
  HOLD(ValueType.DEDICATED_RULE, ""),
  NOTIFICATION(ValueType.DEDICATED_RULE, "JobNotification"),
  INPUT(ValueType.DEDICATED_RULE, "", "stdin"),
  OUTPUT(ValueType.DEDICATED_RULE, "", "stdout"),
  ERROR(ValueType.DEDICATED_RULE, "", "stderr"),
  TRANSFER_INPUT(ValueType.DEDICATED_RULE, "TransferIn"),
  TRANSFER_OUTPUT(ValueType.DEDICATED_RULE, "TransferOut"),
  TRANSFER_ERROR(ValueType.DEDICATED_RULE, "TransferErr"),
  STREAM_INPUT(ValueType.DEDICATED_RULE, "StreamIn"),
  STREAM_OUTPUT(ValueType.DEDICATED_RULE, "StreamOut"),
  STREAM_ERROR(ValueType.DEDICATED_RULE, "StreamErr"),
  SHOULD_TRANSFER_FILES(ValueType.DEDICATED_RULE, "ShouldTransferFiles"),
  WHEN_TO_TRANSFER_OUTPUT(ValueType.DEDICATED_RULE, "WhenToTransferOutput"),
  TRANSFER_INPUT_FILES(ValueType.DEDICATED_RULE, "TransferInputFiles"),
  TRANSFER_OUTPUT_FILES(ValueType.DEDICATED_RULE, "TransferOutputFiles"),
  PUBLIC_INPUT_FILES(ValueType.DEDICATED_RULE, "PublicInputFiles"),
  SKIP_FILECHECKS(ValueType.DEDICATED_RULE, ""),
  IMAGE_SIZE(ValueType.DEDICATED_RULE, "ImageSize"),
  DISK_USAGE(ValueType.DEDICATED_RULE, "DiskUsage"),
  DOCKER_IMAGE(ValueType.DEDICATED_RULE, "DockerImage"),
  CONTAINER_IMAGE(ValueType.DEDICATED_RULE, "ContainerImage"),
  CONTAINER_SERVICE_NAMES(ValueType.DEDICATED_RULE, "ContainerServiceNames"),
  MACHINE_COUNT(ValueType.DEDICATED_RULE, "MachineCount", "node_count", "NodeCount"),
  WANT_PARALLEL_SCHEDULING(ValueType.DEDICATED_RULE, "WantParallelScheduling"),
  REQUEST_CPUS(ValueType.DEDICATED_RULE, "RequestCpus"),
  REQUEST_MEMORY(ValueType.DEDICATED_RULE, "RequestMemory"),
  REQUEST_DISK(ValueType.DEDICATED_RULE, "RequestDisk"),
  REQUEST_GPUS(ValueType.DEDICATED_RULE, "RequestGPUs"),
  REQUIRE_GPUS(ValueType.DEDICATED_RULE, "RequireGPUs"),
  GPUS_MINIMUM_CAPABILITY(ValueType.DEDICATED_RULE, "GPUsMinCapability"),
  GPUS_MAXIMUM_CAPABILITY(ValueType.DEDICATED_RULE, "GPUsMaxCapability"),
  GPUS_MINIMUM_MEMORY(ValueType.DEDICATED_RULE, "GPUsMinMemory"),
  GPUS_MINIMUM_RUNTIME(ValueType.DEDICATED_RULE, "GPUsMinRuntime"),
  RETRY_REQUEST_MEMORY(ValueType.DEDICATED_RULE, ""),
  RETRY_REQUEST_MEMORY_MAX(ValueType.DEDICATED_RULE, ""),
  RETRY_REQUEST_MEMORY_INCREASE(ValueType.DEDICATED_RULE, ""),
  ON_EVICT_CHECKS(ValueType.DEDICATED_RULE, "TransformOnEvict"),
  REQUIREMENTS(ValueType.DEDICATED_RULE, ""),
  RANK(ValueType.DEDICATED_RULE, "", "preferences"),
  STICK_TO(ValueType.DEDICATED_RULE, "StickTo"),
  ON_EXIT_REMOVE(ValueType.DEDICATED_RULE, "OnExitRemove"),
  MAX_RETRIES(ValueType.DEDICATED_RULE, "JobMaxRetries"),
  SUCCESS_EXIT_CODE(ValueType.DEDICATED_RULE, "JobSuccessExitCode"),
  RETRY_UNTIL(ValueType.DEDICATED_RULE, ""),
  DEFERRAL_TIME(ValueType.DEDICATED_RULE, "DeferralTime"),
  DEFERRAL_WINDOW(ValueType.DEDICATED_RULE, "DeferralWindow", "cron_window", "CronWindow"),
  DEFERRAL_PREP_TIME(
      ValueType.DEDICATED_RULE, "DeferralPrepTime", "cron_prep_time", "CronPrepTime"),
  CONCURRENCY_LIMITS(ValueType.DEDICATED_RULE, ""),
  CONCURRENCY_LIMITS_EXPR(ValueType.DEDICATED_RULE, ""),
  ACCOUNTING_GROUP(ValueType.DEDICATED_RULE, "AccountingGroup"),
  ACCOUNTING_GROUP_USER(ValueType.DEDICATED_RULE, "AcctGroupUser"),
  NICE_USER(ValueType.DEDICATED_RULE, "NiceUser"),
  X509USERPROXY(ValueType.DEDICATED_RULE, ""),
  USE_X509USERPROXY(ValueType.DEDICATED_RULE, ""),
  USE_SCITOKENS(ValueType.DEDICATED_RULE, "", "use_scitoken"),
  SCITOKENS_FILE(ValueType.DEDICATED_RULE, "ScitokensFile"),
  USE_OAUTH_SERVICES(ValueType.DEDICATED_RULE, "UseOAuthServices"),
  SUBMIT_WARN_EMPTY_MATCHES(ValueType.DEDICATED_RULE, "SubmitWarnEmptyMatches"),
  SUBMIT_FAIL_EMPTY_MATCHES(ValueType.DEDICATED_RULE, "SubmitFailEmptyMatches"),
  SUBMIT_ALLOW_DUPLICATE_MATCHES(ValueType.DEDICATED_RULE, "SubmitAllowDuplicateMatches"),
  SUBMIT_MATCH_DIRECTORIES(ValueType.DEDICATED_RULE, "SubmitMatchDirectories"),
  MAX_MATERIALIZE(ValueType.EXPRESSION, "JobMaterializeLimit"),
  COPY_TO_SPOOL(ValueType.UNSUPPORTED, "CopyToSpool"),
  GRID_RESOURCE(ValueType.UNSUPPORTED, "GridResource"),
  TOOL_DAEMON_CMD(ValueType.UNSUPPORTED, "ToolDaemonCmd"),
  SUSPEND_JOB_AT_EXEC(ValueType.UNSUPPORTED, "SuspendJobAtExec");

  /** How a command's text becomes its attribute. */
  public enum ValueType {
    EXPRESSION,
    STRING,
    /** A string, without any enclosing double quotes. */
    UNQUOTED,
    LIST,
    /** A path, resolved against the job's initial working directory. */
    PATH,
    BOOLEAN,
    INTEGER,
    /** An integer that is not negative. */
    COUNT,
    SIGNAL,
    /** A rule reads it, usually with others. */
    DEDICATED_RULE,
    /** HTCondor supports it; Kuntur only warns. */
    UNSUPPORTED
  }

  private static final Map<String, Command> BY_KEY = new HashMap<>();

  static {
    for (Command command : values()) {
      for (String key : command.keys) {
        BY_KEY.put(key, command);
      }
    }
  }

  private final ValueType valueType;
  private final String attribute;

  @SuppressWarnings("ImmutableEnumChecker") // List.copyOf makes it immutable.
  private final List<String> keys;

  Command(ValueType valueType, String attribute, String... aliases) {
    this.valueType = valueType;
    this.attribute = attribute;
    List<String> names = new ArrayList<>();
    names.add(MacroCharacterClasses.toKey(name()));
    if (!attribute.isEmpty()) {
      names.add(MacroCharacterClasses.toKey(attribute));
    }
    for (String alias : aliases) {
      names.add(MacroCharacterClasses.toKey(alias));
    }
    this.keys = List.copyOf(names);
  }

  /** The command with this lower-case name, or null. */
  public static @Nullable Command findByKey(String key) {
    return BY_KEY.get(key);
  }

  public ValueType getValueType() {
    return valueType;
  }

  public String getAttribute() {
    return attribute;
  }

  /** Returns the command's names in lower case, in order of precedence. */
  public List<String> getKeys() {
    return keys;
  }

  @Override
  public String toString() {
    return keys.getFirst();
  }
}
