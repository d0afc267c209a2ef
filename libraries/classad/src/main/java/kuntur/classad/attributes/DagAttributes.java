package kuntur.classad.attributes;

/** Attribute names of DAGMan's job ad and status files. */
public final class DagAttributes {
  public static final String DAG_AD_UPDATE_TIME = "DAG_AdUpdateTime";

  /** In DAGMan's job ad: the DAG files, one per line, relative to {@code Iwd}. */
  public static final String DAG_FILES = "DAG_Files";

  /** In DAGMan's job ad: the absolute path of the halt file. */
  public static final String DAG_HALT_FILE = "DAG_HaltFile";

  public static final String DAG_IN_RECOVERY = "DAG_InRecovery";
  public static final String DAG_JOBS_COMPLETED = "DAG_JobsCompleted";
  public static final String DAG_JOBS_HELD = "DAG_JobsHeld";
  public static final String DAG_JOBS_IDLE = "DAG_JobsIdle";
  public static final String DAG_JOBS_RUNNING = "DAG_JobsRunning";
  public static final String DAG_JOBS_SUBMITTED = "DAG_JobsSubmitted";
  public static final String DAG_NODES_DONE = "DAG_NodesDone";
  public static final String DAG_NODES_FAILED = "DAG_NodesFailed";
  public static final String DAG_NODES_FUTILE = "DAG_NodesFutile";
  public static final String DAG_NODES_HOLDRUN = "DAG_NodesHoldrun";

  /** In DAGMan's job ad: the absolute path of the nodes' event log. */
  public static final String DAG_NODES_LOG = "DAG_NodesLog";

  public static final String DAG_NODES_POSTRUN = "DAG_NodesPostrun";
  public static final String DAG_NODES_PRERUN = "DAG_NodesPrerun";
  public static final String DAG_NODES_QUEUED = "DAG_NodesQueued";
  public static final String DAG_NODES_READY = "DAG_NodesReady";
  public static final String DAG_NODES_TOTAL = "DAG_NodesTotal";
  public static final String DAG_NODES_UNREADY = "DAG_NodesUnready";

  /** In a started DAGMan's job ad: the absolute path of the progress file. */
  public static final String DAG_PROGRESS_FILE = "DAG_ProgressFile";

  public static final String DAG_STATUS = "DAG_Status";
  public static final String DAG_USE_DAG_DIR = "DAG_UseDagDir";

  private DagAttributes() {}
}
