package kuntur.dag.progress;

/** The lifecycle state of a node. */
public enum NodeState {
  /** Some parent is not done. */
  NOT_READY(0),
  READY(1),
  /** Its PRE script is running or queued. */
  PRERUN(2),
  /** Its jobs are in the queue; their ads have the details. */
  SUBMITTED(3),
  POSTRUN(4),
  DONE(5),
  ERROR(6),
  /** It cannot run, because an ancestor has failed. */
  FUTILE(7);

  /** The numeric value in the node status file. */
  public final int code;

  NodeState(int code) {
    this.code = code;
  }
}
