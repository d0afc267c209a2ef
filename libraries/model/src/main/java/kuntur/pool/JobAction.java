package kuntur.pool;

import java.util.Optional;
import java.util.stream.Stream;

/** What a user can do to a job, under the numbers of HTCondor's protocol. */
public enum JobAction {
  HOLD(1, "HoldReason"),
  RELEASE(2, "ReleaseReason"),
  REMOVE(3, "RemoveReason"),
  FORCE_REMOVE(4, "RemoveReason"),
  VACATE(5, "VacateReason"),
  VACATE_FAST(6, "VacateReason"),
  SUSPEND(8, "SuspendReason"),
  CONTINUE(9, "ContinueReason");

  /** The result of an action on one job. */
  public enum Outcome {
    DONE(1),
    NOT_FOUND(2),
    WRONG_STATUS(3),
    ALREADY_DONE(4),
    DENIED(5);

    public final int code;

    Outcome(int code) {
      this.code = code;
    }

    public static Outcome of(long code) {
      return Stream.of(values())
          .filter(outcome -> outcome.code == code)
          .findAny()
          .orElse(NOT_FOUND);
    }
  }

  public final int code;
  public final String reasonAttribute;

  JobAction(int code, String reasonAttribute) {
    this.code = code;
    this.reasonAttribute = reasonAttribute;
  }

  public static Optional<JobAction> of(long code) {
    return Stream.of(values()).filter(action -> action.code == code).findAny();
  }
}
