package kuntur.classad.attributes;

/** Attribute names of job and cluster ads. */
public final class JobAttributes {
  public static final String ACCOUNTING_GROUP = "AccountingGroup";
  public static final String ACCT_GROUP = "AcctGroup";
  public static final String ACCT_GROUP_USER = "AcctGroupUser";
  public static final String ACTIVATION_DURATION = "ActivationDuration";
  public static final String ACTIVATION_EXECUTION_DURATION = "ActivationExecutionDuration";
  public static final String ACTIVATION_SETUP_DURATION = "ActivationSetupDuration";
  public static final String ACTIVATION_TEARDOWN_DURATION = "ActivationTeardownDuration";
  public static final String ALLOWED_EXECUTE_DURATION = "AllowedExecuteDuration";
  public static final String ALLOWED_JOB_DURATION = "AllowedJobDuration";
  public static final String ALL_REMOTE_HOSTS = "AllRemoteHosts";
  public static final String ARGS = "Args";
  public static final String ARGUMENTS = "Arguments";
  public static final String BYTES_RECVD = "BytesRecvd";
  public static final String BYTES_SENT = "BytesSent";
  public static final String CLUSTER_ID = "ClusterId";
  public static final String CMD = "Cmd";
  public static final String COMMITTED_SLOT_TIME = "CommittedSlotTime";
  public static final String COMMITTED_TIME = "CommittedTime";
  public static final String COMPLETION_DATE = "CompletionDate";
  public static final String CONCURRENCY_LIMITS = "ConcurrencyLimits";
  public static final String CONTAINER_IMAGE = "ContainerImage";
  public static final String CONTAINER_IMAGE_FULL_PATH = "ContainerImageFullPath";
  public static final String CONTAINER_IMAGE_SOURCE = "ContainerImageSource";
  public static final String CONTAINER_SERVICE_NAMES = "ContainerServiceNames";
  public static final String CONTAINER_TARGET_DIR = "ContainerTargetDir";
  public static final String CORE_SIZE = "CoreSize";
  public static final String CPUS_PROVISIONED = "CpusProvisioned";
  public static final String CUDA_VERSION = "CUDAVersion";
  public static final String CUMULATIVE_REMOTE_SYS_CPU = "CumulativeRemoteSysCpu";
  public static final String CUMULATIVE_REMOTE_USER_CPU = "CumulativeRemoteUserCpu";
  public static final String CUMULATIVE_SLOT_TIME = "CumulativeSlotTime";
  public static final String CUMULATIVE_SUSPENSION_TIME = "CumulativeSuspensionTime";
  public static final String CURRENT_HOSTS = "CurrentHosts";
  public static final String DAGMAN_JOB_ID = "DAGManJobId";
  public static final String DAGMAN_NODES_LOG = "DAGManNodesLog";
  public static final String DAG_LIFETIME_JOB = "DAGLifetimeJob";
  public static final String DAG_NODE_NAME = "DAGNodeName";
  public static final String DEFERRAL_PREP_TIME = "DeferralPrepTime";
  public static final String DEFERRAL_TIME = "DeferralTime";
  public static final String DEFERRAL_WINDOW = "DeferralWindow";
  public static final String DISK_USAGE = "DiskUsage";
  public static final String DISK_USAGE_RAW = "DiskUsage_RAW";
  public static final String DOCKER_IMAGE = "DockerImage";
  public static final String DOCKER_NETWORK_TYPE = "DockerNetworkType";
  public static final String DOCKER_OVERRIDE_ENTRYPOINT = "DockerOverrideEntrypoint";
  public static final String DOCKER_PULL_POLICY = "DockerPullPolicy";
  public static final String DONT_ENCRYPT_INPUT_FILES = "DontEncryptInputFiles";
  public static final String DONT_ENCRYPT_OUTPUT_FILES = "DontEncryptOutputFiles";
  public static final String EC2_ACCESS_KEY_ID = "EC2AccessKeyId";
  public static final String EC2_SECRET_ACCESS_KEY = "EC2SecretAccessKey";
  public static final String ENCRYPT_EXECUTE_DIRECTORY = "EncryptExecuteDirectory";
  public static final String ENCRYPT_INPUT_FILES = "EncryptInputFiles";
  public static final String ENCRYPT_OUTPUT_FILES = "EncryptOutputFiles";
  public static final String END_TIME = "EndTime";
  public static final String ENTERED_CURRENT_STATUS = "EnteredCurrentStatus";
  public static final String ENV = "Env";
  public static final String ENVIRONMENT = "Environment";
  public static final String ENV_DELIM = "EnvDelim";
  public static final String ERR = "Err";
  public static final String EXECUTABLE_SIZE = "ExecutableSize";
  public static final String EXIT_BY_SIGNAL = "ExitBySignal";
  public static final String EXIT_CODE = "ExitCode";
  public static final String EXIT_SIGNAL = "ExitSignal";
  public static final String UNTRANSFERRED_DIRECTORIES = "FoldersLeftBehind";
  public static final String GLOBAL_JOB_ID = "GlobalJobId";
  public static final String HOLD_REASON = "HoldReason";
  public static final String HOLD_REASON_CODE = "HoldReasonCode";
  public static final String HOLD_REASON_SUB_CODE = "HoldReasonSubCode";
  public static final String IMAGE_SIZE = "ImageSize";
  public static final String IMAGE_SIZE_RAW = "ImageSize_RAW";
  public static final String IN = "In";
  public static final String INITIAL_WAIT_DURATION = "InitialWaitDuration";
  public static final String IWD = "Iwd";
  public static final String JAR_FILES = "JarFiles";
  public static final String JAVA_VM_ARGS = "JavaVMArgs";
  public static final String JAVA_VM_ARGUMENTS = "JavaVMArguments";
  public static final String JOB_BATCH_ID = "JobBatchId";
  public static final String JOB_BATCH_NAME = "JobBatchName";
  public static final String JOB_CURRENT_START_DATE = "JobCurrentStartDate";
  public static final String JOB_CURRENT_START_EXECUTING_DATE = "JobCurrentStartExecutingDate";
  public static final String JOB_DESCRIPTION = "JobDescription";
  public static final String JOB_LAST_CHECKPOINT_TIME = "JobLastCheckpointTime";
  public static final String JOB_LAST_START_DATE = "JobLastStartDate";
  public static final String JOB_LEASE_DURATION = "JobLeaseDuration";
  public static final String JOB_MACHINE_ATTRS = "JobMachineAttrs";
  public static final String JOB_MACHINE_ATTRS_HISTORY_LENGTH = "JobMachineAttrsHistoryLength";
  public static final String JOB_MATERIALIZE_LIMIT = "JobMaterializeLimit";
  public static final String JOB_MATERIALIZE_MAX_IDLE = "JobMaterializeMaxIdle";
  public static final String JOB_MAX_RETRIES = "JobMaxRetries";
  public static final String JOB_MAX_VACATE_TIME = "JobMaxVacateTime";
  public static final String JOB_NOTIFICATION = "JobNotification";
  public static final String JOB_PRIO = "JobPrio";
  public static final String JOB_REQUIRES_SANDBOX = "JobRequiresSandbox";
  public static final String JOB_RUN_COUNT = "JobRunCount";
  public static final String JOB_STARTER_DEBUG = "JobStarterDebug";
  public static final String JOB_STARTER_LOG = "JobStarterLog";
  public static final String JOB_START_DATE = "JobStartDate";
  public static final String JOB_STATUS = "JobStatus";
  public static final String JOB_SUBMIT_FILE = "JobSubmitFile";
  public static final String JOB_SUCCESS_EXIT_CODE = "JobSuccessExitCode";
  public static final String JOB_TAG_NAME = "job_tag_name";
  public static final String JOB_UNIVERSE = "JobUniverse";
  public static final String KILL_SIG = "KillSig";

  /** The id of the latest attempt. */
  public static final String KUNTUR_ATTEMPT = "KunturAttempt";

  public static final String KUNTUR_DELIVERY_RETRIES = "KunturDeliveryRetries";

  /** Marks a job of a factory cluster that is not materialized yet. */
  public static final String KUNTUR_UNMATERIALIZED = "KunturDormant";

  /**
   * Set if the latest attempt's eviction is logged before the attempt ends, as when its job is
   * released in the meantime.
   */
  public static final String KUNTUR_EVICTION_IS_LOGGED = "KunturEvictionIsLogged";

  /** The latest attempt's machine, or one for each node, until the attempt's result is recorded. */
  public static final String KUNTUR_MACHINE = "KunturMachine";

  /**
   * The machines that retain the sandboxes of a job whose output could not be delivered, one for
   * each node.
   */
  public static final String KUNTUR_RETAINING_MACHINES = "KunturRetainingMachines";

  /**
   * The job's output list at the time of the hold, set if the retained sandbox lacks one of those
   * outputs.
   */
  public static final String KUNTUR_UNMET_OUTPUTS = "KunturUnmetOutputs";

  public static final String LAST_BYTES_RECVD = "LastBytesRecvd";
  public static final String LAST_BYTES_SENT = "LastBytesSent";
  public static final String LAST_CKPT_TIME = "LastCkptTime";
  public static final String LAST_HOLD_REASON = "LastHoldReason";
  public static final String LAST_JOB_STATUS = "LastJobStatus";
  public static final String LAST_MATCH_TIME = "LastMatchTime";
  public static final String LAST_REMOTE_HOST = "LastRemoteHost";
  public static final String LAST_REMOTE_WALL_CLOCK_TIME = "LastRemoteWallClockTime";
  public static final String LAST_SUSPENSION_TIME = "LastSuspensionTime";
  public static final String LAST_VACATE_TIME = "LastVacateTime";
  public static final String LEAVE_JOB_IN_QUEUE = "LeaveJobInQueue";
  public static final String MACHINE_ATTR_SLOT_WEIGHT0 = "MachineAttrSlotWeight0";
  public static final String MATCH_EXP_ENV = "MATCH_EXP_Env";
  public static final String MATCH_EXP_ENVIRONMENT = "MATCH_EXP_Environment";
  public static final String MAX_HOSTS = "MaxHosts";
  public static final String MAX_TRANSFER_INPUT_MB = "MaxTransferInputMB";
  public static final String MAX_TRANSFER_OUTPUT_MB = "MaxTransferOutputMB";
  public static final String MEMORY_USAGE = "MemoryUsage";
  public static final String MIN_HOSTS = "MinHosts";
  public static final String MOVE_WHEN_UNFIT = "MoveWhenUnfit";

  /** The node number of a parallel job, in the ad that is sent to the node's machine. */
  public static final String NODE = "Node";

  public static final String NUM_CKPTS = "NumCkpts";
  public static final String NUM_HOLDS = "NumHolds";
  public static final String NUM_JOB_COMPLETIONS = "NumJobCompletions";
  public static final String NUM_JOB_STARTS = "NumJobStarts";
  public static final String NUM_SHADOW_STARTS = "NumShadowStarts";
  public static final String NUM_SYSTEM_HOLDS = "NumSystemHolds";
  public static final String NUM_VACATES = "NumVacates";
  public static final String OAUTH_SERVICES_NEEDED = "OAuthServicesNeeded";
  public static final String ON_EXIT_HOLD = "OnExitHold";
  public static final String ON_EXIT_REMOVE = "OnExitRemove";
  public static final String OTHER_JOB_REMOVE_REQUIREMENTS = "OtherJobRemoveRequirements";
  public static final String OUT = "Out";
  public static final String OUTPUT_DESTINATION = "OutputDestination";
  public static final String OUTPUT_DIRECTORY = "OutputDirectory";
  public static final String OWNER = "Owner";
  public static final String PARALLEL_SHUTDOWN_POLICY = "ParallelShutdownPolicy";
  public static final String PERIODIC_HOLD = "PeriodicHold";
  public static final String PERIODIC_RELEASE = "PeriodicRelease";
  public static final String PERIODIC_REMOVE = "PeriodicRemove";
  public static final String PERIODIC_VACATE = "PeriodicVacate";
  public static final String PRESERVE_RELATIVE_PATHS = "PreserveRelativePaths";
  public static final String PROC_ID = "ProcId";
  public static final String PROVISIONED_RESOURCES = "ProvisionedResources";
  public static final String PROVISIONER_STATE = "ProvisionerState";
  public static final String PUBLIC_INPUT_FILES = "PublicInputFiles";
  public static final String Q_DATE = "QDate";
  public static final String RELEASE_REASON = "ReleaseReason";
  public static final String REMOTE_HOST = "RemoteHost";
  public static final String REMOTE_IWD = "RemoteIwd";
  public static final String REMOTE_SLOT_ID = "RemoteSlotID";
  public static final String REMOTE_SYS_CPU = "RemoteSysCpu";
  public static final String REMOTE_USER_CPU = "RemoteUserCpu";
  public static final String REMOTE_WALL_CLOCK_TIME = "RemoteWallClockTime";
  public static final String REMOVE_REASON = "RemoveReason";
  public static final String REQUEST_CPUS = "RequestCpus";
  public static final String REQUEST_DISK = "RequestDisk";
  public static final String REQUEST_GPUS = "RequestGPUs";
  public static final String REQUEST_MEMORY = "RequestMemory";
  public static final String REQUIRE_GPUS = "RequireGPUs";
  public static final String RESIDENT_SET_SIZE = "ResidentSetSize";
  public static final String RESIDENT_SET_SIZE_RAW = "ResidentSetSize_RAW";

  /**
   * The location of the retained sandbox, as machine:path. If it is unset, a released job runs
   * again.
   */
  public static final String RETAINED_SANDBOX = "RetainedSandbox";

  public static final String SCHEDD_INTERVAL = "ScheddInterval";
  public static final String SCITOKENS_FILE = "ScitokensFile";
  public static final String SHADOW_BDAY = "ShadowBday";
  public static final String SHOULD_TRANSFER_FILES = "ShouldTransferFiles";
  public static final String SIM_EXIT_CODE = "SimExitCode";
  public static final String SIM_LEAVING_SECONDS = "SimLeavingSeconds";
  public static final String SIM_OWNER = "SimOwner";
  public static final String SIM_SECONDS = "SimSeconds";
  public static final String SIM_SUBMIT_SECONDS = "SimSubmitSeconds";
  public static final String STACK_SIZE = "StackSize";
  public static final String STAGE_IN_FINISH = "StageInFinish";
  public static final String STAGE_IN_START = "StageInStart";
  public static final String STAGE_OUT_FINISH = "StageOutFinish";
  public static final String STAGE_OUT_START = "StageOutStart";
  public static final String STDERR_DIGEST = "StderrDigest";
  public static final String STDERR_TAIL = "StderrTail";
  public static final String STDOUT_DIGEST = "StdoutDigest";
  public static final String STDOUT_TAIL = "StdoutTail";
  public static final String STICK_TO = "StickTo";
  public static final String SUBMIT_EVENT_NOTES = "SubmitEventNotes";
  public static final String SUBMIT_EVENT_USER_NOTES = "SubmitEventUserNotes";
  public static final String SUCCESS_CHECKPOINT_EXIT_CODE = "SuccessCheckpointExitCode";
  public static final String SUCCESS_CHECKPOINT_EXIT_SIGNAL = "SuccessCheckpointExitSignal";
  public static final String TIMER_REMOVE = "TimerRemove";
  public static final String TOTAL_SUBMIT_PROCS = "TotalSubmitProcs";
  public static final String TOTAL_SUSPENSIONS = "TotalSuspensions";
  public static final String TRANSFER_CHECKPOINT = "TransferCheckpoint";
  public static final String TRANSFER_ERR = "TransferErr";
  public static final String TRANSFER_EXECUTABLE = "TransferExecutable";
  public static final String TRANSFER_IN = "TransferIn";
  public static final String TRANSFER_INPUT = "TransferInput";
  public static final String TRANSFER_INPUT_SIZE_MB = "TransferInputSizeMB";
  public static final String TRANSFER_OUT = "TransferOut";
  public static final String TRANSFER_OUTPUT = "TransferOutput";
  public static final String TRANSFER_OUTPUT_REMAPS = "TransferOutputRemaps";
  public static final String TRANSFER_PLUGINS = "TransferPlugins";
  public static final String TRANSFORM_ON_EVICT = "TransformOnEvict";
  public static final String USER = "User";
  public static final String USER_LOG = "UserLog";
  public static final String USER_LOG_USE_XML = "UserLogUseXML";
  public static final String VACATE_REASON = "VacateReason";
  public static final String VACATE_REASON_CODE = "VacateReasonCode";
  public static final String VACATE_REASON_SUB_CODE = "VacateReasonSubCode";
  public static final String WANT_CONTAINER = "WantContainer";
  public static final String WANT_DELAYED_UPDATES = "WantDelayedUpdates";
  public static final String WANT_DOCKER = "WantDocker";
  public static final String WANT_FT_ON_CHECKPOINT = "WantFTOnCheckpoint";
  public static final String WANT_IO_PROXY = "WantIOProxy";
  public static final String WANT_PARALLEL_SCHEDULING = "WantParallelScheduling";
  public static final String WANT_REMOTE_IO = "WantRemoteIO";
  public static final String WANT_REMOTE_UPDATES = "WantRemoteUpdates";
  public static final String WANT_TRANSFER_PLUGIN_METHODS = "WantTransferPluginMethods";
  public static final String WHEN_TO_TRANSFER_OUTPUT = "WhenToTransferOutput";
  public static final String X509_USER_PROXY = "x509userproxy";

  private JobAttributes() {}
}
