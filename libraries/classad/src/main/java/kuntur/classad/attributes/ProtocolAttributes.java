package kuntur.classad.attributes;

/** Attribute names of request and response ads. */
public final class ProtocolAttributes {
  public static final String ACTION = "Action";
  public static final String ACTION_CONSTRAINT = "ActionConstraint";
  public static final String ACTION_IDS = "ActionIds";
  public static final String ACTION_RESULT = "ActionResult";
  public static final String ACTION_RESULT_TYPE = "ActionResultType";
  public static final String ADDRESS = "Address";
  public static final String ADMITS_QUEUES = "AdmitsQueues";
  public static final String ADVICE = "Advice";
  public static final String AD_COUNT = "AdCount";
  public static final String ALLUSERS_JOBS = "AllusersJobs";
  public static final String AMONG = "Among";
  public static final String AVAILABLE = "Available";
  public static final String CHECK_EXPR = "CheckExpr";
  public static final String CLAUSES = "Clauses";
  public static final String COMMAND = "Command";
  public static final String COMPLETED = "Completed";
  public static final String CURSOR = "Cursor";
  public static final String DAG_COMMAND = "DagCommand";
  public static final String DONE = "Done";
  public static final String ERROR_CODE = "ErrorCode";
  public static final String ERROR_REASON = "ErrorReason";
  public static final String ERROR_STRING = "ErrorString";
  public static final String EXECUTE = "Execute";
  public static final String EXPIRES = "Expires";
  public static final String FIRST_CLUSTER = "FirstCluster";
  public static final String HELD = "Held";
  public static final String HISTORY_READ_FORWARDS = "HistoryReadForwards";
  public static final String HISTORY_RECORD_SOURCE = "HistoryRecordSource";
  public static final String HOW_FAST = "HowFast";
  public static final String IDLE = "Idle";
  public static final String IS_OWN = "IsOwn";
  public static final String IS_PAUSE = "IsPause";
  public static final String JOBS = "Jobs";
  public static final String JOB_ACTION = "JobAction";
  public static final String JOB_IDS = "JobIds";
  public static final String KUNTUR_ERROR_CODE = "KunturErrorCode";
  public static final String LAST_CLUSTER = "LastCluster";
  public static final String LATE_MATERIALIZE = "LateMaterialize";
  public static final String LATE_MATERIALIZE_VERSION = "LateMaterializeVersion";
  public static final String LIFETIME = "Lifetime";
  public static final String LIMIT_AUTHORIZATION = "LimitAuthorization";
  public static final String LIMIT_RESULTS = "LimitResults";
  public static final String LOCAL_FILE_NAME = "LocalFileName";
  public static final String MALFORMED_ADS = "MalformedAds";
  public static final String MATCH_AVAILABILITY = "Outlook";
  public static final String ME = "Me";
  public static final String MULTIPLE_FILE_SUPPORT = "MultipleFileSupport";
  public static final String MY_JOBS = "MyJobs";
  public static final String MY_NAME = "MyName";
  public static final String NUM_JOB_MATCHES = "NumJobMatches";
  public static final String ONLY_FOR = "OnlyFor";
  public static final String PROBLEMS = "Problems";
  public static final String PROJECTION = "Projection";
  public static final String QUEUE = "Queue";
  public static final String READS = "Reads";
  public static final String READ_ONLY = "ReadOnly";
  public static final String REJECTED = "Rejected";
  public static final String REJECTING = "Rejecting";
  public static final String REJECTS = "Rejects";
  public static final String REQUESTED_KEY = "RequestedKey";
  public static final String REQUEST_ID = "RequestID";
  public static final String RESULT = "Result";
  public static final String RESULT_TOTAL_0 = "result_total_0";
  public static final String RESUME_ON_COMPLETION = "ResumeOnCompletion";
  public static final String REVOKED = "Revoked";
  public static final String RUNNING = "Running";
  public static final String SANDBOX_SIZE = "SandboxSize";
  public static final String SCAN_LIMIT = "ScanLimit";

  /**
   * The value that a client sends back with each DAG command. It only identifies the workflow,
   * because the caller is already authenticated.
   */
  public static final String SECRET = "Secret";

  public static final String SEND_SERVER_TIME = "SendServerTime";
  public static final String ANALYSIS_SUMMARY = "Sentence";
  public static final String SERVER_TIME = "ServerTime";
  public static final String SHARES_CLUSTER = "SharesCluster";
  public static final String SINCE = "Since";
  public static final String START_EXPR = "StartExpr";
  public static final String STREAM_RESULTS = "StreamResults";
  public static final String SUMMARY_ONLY = "SummaryOnly";
  public static final String SUPPORTED_METHODS = "SupportedMethods";
  public static final String SUSPENDED = "Suspended";
  public static final String TEXT = "Text";
  public static final String TOKEN = "Token";
  public static final String TOKEN_LIFETIME = "TokenLifetime";
  public static final String TOTAL = "Total";
  public static final String TRANSFER_ERROR = "TransferError";
  public static final String TRANSFER_SUCCESS = "TransferSuccess";
  public static final String TRANSFER_URL = "TransferUrl";
  public static final String TRUSTED = "Trusted";
  public static final String URL = "Url";
  public static final String USE_JOBSETS = "UseJobsets";
  public static final String VACATE_MODE = "Haste";
  public static final String WARNING_REASON = "WarningReason";

  private ProtocolAttributes() {}
}
