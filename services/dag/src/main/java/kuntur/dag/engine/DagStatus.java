package kuntur.dag.engine;

import java.util.stream.Stream;

/** The overall status of a workflow. */
public enum DagStatus {
  OK(0),
  ERROR(1),
  NODE_FAILED(2),
  ABORT(3),
  RM(4),
  CYCLE(5),
  HALTED(6);

  /** The value of {@code DAG_Status}. */
  public final int code;

  DagStatus(int code) {
    this.code = code;
  }

  static DagStatus of(int code) {
    return Stream.of(values()).filter(status -> status.code == code).findFirst().orElse(ERROR);
  }
}
