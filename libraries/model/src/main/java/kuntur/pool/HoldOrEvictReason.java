package kuntur.pool;

import java.time.Instant;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;

/** Why a job was held or evicted. The codes are HTCondor's; those from 1000 are for evictions. */
public record HoldOrEvictReason(int code, int subcode, String message) {
  // The attribute names of the stored form.
  private static final String CODE_FIELD = "Code";
  private static final String SUBCODE_FIELD = "Subcode";
  private static final String TEXT_FIELD = "Text";

  /** In a reason, the text after this prefix is visible only to the job's owner. */
  public static final String STDERR_QUOTE_PREFIX = ", and its standard error ends \"";

  public static final int UNSPECIFIED = 0;
  public static final int USER_REQUEST = 1;
  public static final int JOB_POLICY = 3;
  public static final int JOB_POLICY_UNDEFINED = 5;
  public static final int FAILED_TO_CREATE_PROCESS = 6;
  public static final int UNABLE_TO_OPEN_OUTPUT = 7;
  public static final int UNABLE_TO_OPEN_INPUT = 8;
  public static final int TRANSFER_OUTPUT_ERROR = 12;
  public static final int TRANSFER_INPUT_ERROR = 13;
  public static final int IWD_ERROR = 14;
  public static final int SPOOLING_INPUT = 16;
  public static final int MISSED_DEFERRAL = 20;
  public static final int MACHINE_POLICY = 21;
  public static final int UNABLE_TO_WRITE_LOG = 22;
  public static final int INVALID_CRON_SETTINGS = 25;
  public static final int SYSTEM_POLICY = 26;
  public static final int INPUT_TOO_LARGE = 32;
  public static final int OUTPUT_TOO_LARGE = 33;
  public static final int OUT_OF_RESOURCES = 34;
  public static final int INVALID_IMAGE = 35;
  public static final int FAILED_TO_CHECKPOINT = 36;
  public static final int PRE_SCRIPT_FAILED = 43;
  public static final int POST_SCRIPT_FAILED = 44;
  public static final int JOB_DURATION_EXCEEDED = 46;
  public static final int EXECUTE_DURATION_EXCEEDED = 47;

  public static final int JOB_POLICY_VACATE = 1000;
  public static final int SYSTEM_POLICY_VACATE = 1001;
  public static final int JOB_NOT_STARTED = 1003;
  public static final int USER_VACATE = 1004;
  public static final int JOB_SHOULD_REQUEUE = 1005;
  public static final int RECONNECT_FAILED = 1008;
  public static final int VACATE_COMMAND = 1010;
  public static final int PREEMPT_EXPRESSION = 1011;
  public static final int MACHINE_SHUTDOWN = 1013;
  public static final int DRAINING = 1014;
  public static final int PREEMPTED_BY_RANK = 1018;
  public static final int PREEMPTED_BY_PRIORITY = 1019;
  public static final int JOB_REMOVED = 1023;
  public static final int SCRATCH_ERROR = 1024;

  /**
   * {@code START} no longer accepts a job with {@code MoveWhenUnfit}. Not one of HTCondor's codes.
   */
  public static final int START_EXPRESSION = 1100;

  /** The subcode of {@link #OUT_OF_RESOURCES} for memory. */
  public static final int OUT_OF_MEMORY = 102;

  /** The subcode of {@link #JOB_REMOVED} when no person asked for it. */
  public static final int REMOVED_BY_POLICY = 1;

  public HoldOrEvictReason(int code, String message) {
    this(code, 0, message);
  }

  public static HoldOrEvictReason ofMissedDeferral(long deferralTime) {
    return new HoldOrEvictReason(
        MISSED_DEFERRAL,
        "The job missed its start time, "
            + Instant.ofEpochSecond(deferralTime)
            + ". A longer deferral_window allows for a later start");
  }

  /** Reads the attribute {@code name}, if {@link #toExpr} has made it. */
  public static Optional<HoldOrEvictReason> find(ClassAd ad, String name) {
    ClassAd cause = AdLists.getAd(ad, name);
    return cause.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new HoldOrEvictReason(
                (int) cause.getLong(CODE_FIELD, 0),
                (int) cause.getLong(SUBCODE_FIELD, 0),
                cause.getString(TEXT_FIELD, "")));
  }

  public Expr toExpr() {
    return new Expr.AdExpr(
        ClassAd.builder()
            .set(CODE_FIELD, code)
            .set(SUBCODE_FIELD, subcode)
            .set(TEXT_FIELD, message)
            .build());
  }

  public boolean isHold() {
    return code < JOB_POLICY_VACATE;
  }

  /**
   * Returns whether a policy, not a person, ended the job. Its owner then needs the tails of its
   * streams.
   */
  public boolean isPolicyDecision() {
    return isHold() ? code != USER_REQUEST : code == JOB_REMOVED && subcode == REMOVED_BY_POLICY;
  }

  /** Returns the prefix of the reason of a job that is removed because {@code other} was. */
  public static String formatRemovedWithPrefix(JobId other) {
    return "removed with job " + other + ",";
  }

  /** Its name in {@code NumHoldsByReason} and {@code NumVacatesByReason}. */
  public String getLabel() {
    return switch (code) {
      case USER_REQUEST -> "UserRequest";
      case JOB_POLICY -> "JobPolicy";
      case JOB_POLICY_UNDEFINED -> "JobPolicyUndefined";
      case FAILED_TO_CREATE_PROCESS -> "FailedToCreateProcess";
      case UNABLE_TO_OPEN_OUTPUT -> "UnableToOpenOutput";
      case UNABLE_TO_OPEN_INPUT -> "UnableToOpenInput";
      case TRANSFER_OUTPUT_ERROR -> "TransferOutputError";
      case TRANSFER_INPUT_ERROR -> "TransferInputError";
      case IWD_ERROR -> "IwdError";
      case SPOOLING_INPUT -> "SpoolingInput";
      case MISSED_DEFERRAL -> "MissedDeferredExecutionTime";
      case MACHINE_POLICY -> "StartdHeldJob";
      case UNABLE_TO_WRITE_LOG -> "UnableToInitUserLog";
      case INVALID_CRON_SETTINGS -> "InvalidCronSettings";
      case SYSTEM_POLICY -> "SystemPolicy";
      case INPUT_TOO_LARGE -> "MaxTransferInputSizeExceeded";
      case OUTPUT_TOO_LARGE -> "MaxTransferOutputSizeExceeded";
      case OUT_OF_RESOURCES -> "JobOutOfResources";
      case INVALID_IMAGE -> "InvalidDockerImage";
      case FAILED_TO_CHECKPOINT -> "FailedToCheckpoint";
      case PRE_SCRIPT_FAILED -> "PreScriptFailed";
      case POST_SCRIPT_FAILED -> "PostScriptFailed";
      case JOB_DURATION_EXCEEDED -> "JobDurationExceeded";
      case EXECUTE_DURATION_EXCEEDED -> "JobExecuteExceeded";
      case JOB_POLICY_VACATE -> "JobPolicyVacate";
      case SYSTEM_POLICY_VACATE -> "SystemPolicyVacate";
      case JOB_NOT_STARTED -> "JobNotStarted";
      case USER_VACATE -> "UserVacateJob";
      case JOB_SHOULD_REQUEUE -> "JobShouldRequeue";
      case RECONNECT_FAILED -> "ReconnectFailed";
      case VACATE_COMMAND -> "StartdVacateCommand";
      case PREEMPT_EXPRESSION -> "StartdPreemptExpression";
      case START_EXPRESSION -> "StartdStartExpression";
      case MACHINE_SHUTDOWN -> "StartdShutdown";
      case DRAINING -> "StartdDraining";
      case PREEMPTED_BY_RANK -> "StartdPreemptingClaimRank";
      case PREEMPTED_BY_PRIORITY -> "StartdPreemptingClaimUserPrio";
      case JOB_REMOVED -> "JobRemoved";
      case SCRATCH_ERROR -> "ScratchDirError";
      default -> "Unspecified";
    };
  }
}
