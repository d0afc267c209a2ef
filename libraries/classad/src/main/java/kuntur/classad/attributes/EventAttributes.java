package kuntur.classad.attributes;

/** Attribute names of job event ads, as the event log stores them. */
public final class EventAttributes {
  public static final String CHECKPOINTED = "Checkpointed";
  public static final String CLUSTER = "Cluster";
  public static final String COMPLETION = "Completion";
  public static final String CONDOR_SCRATCH_DIR = "CondorScratchDir";
  public static final String EVENT_TIME = "EventTime";
  public static final String EVENT_TYPE_NUMBER = "EventTypeNumber";
  public static final String EXECUTE_HOST = "ExecuteHost";
  public static final String EXECUTE_PROPS = "ExecuteProps";
  public static final String INFO = "Info";
  public static final String LOG_NOTES = "LogNotes";
  public static final String NEXT_PROC_ID = "NextProcId";
  public static final String NEXT_ROW = "NextRow";
  public static final String NUMBER_OF_PIDS = "NumberOfPIDs";
  public static final String PROC = "Proc";
  public static final String REASON = "Reason";
  public static final String REASON_CODE = "ReasonCode";
  public static final String REASON_SUB_CODE = "ReasonSubCode";
  public static final String RECEIVED_BYTES = "ReceivedBytes";
  public static final String RETURN_VALUE = "ReturnValue";
  public static final String RUN_LOCAL_USAGE = "RunLocalUsage";
  public static final String RUN_REMOTE_USAGE = "RunRemoteUsage";
  public static final String SENT_BYTES = "SentBytes";
  public static final String SIZE = "Size";
  public static final String SLOT_NAME = "SlotName";
  public static final String SUBMIT_HOST = "SubmitHost";
  public static final String SUBPROC = "Subproc";
  public static final String TERMINATED_AND_REQUEUED = "TerminatedAndRequeued";
  public static final String TERMINATED_BY_SIGNAL = "TerminatedBySignal";
  public static final String TERMINATED_NORMALLY = "TerminatedNormally";
  public static final String TOTAL_LOCAL_USAGE = "TotalLocalUsage";
  public static final String TOTAL_RECEIVED_BYTES = "TotalReceivedBytes";
  public static final String TOTAL_REMOTE_USAGE = "TotalRemoteUsage";
  public static final String TOTAL_SENT_BYTES = "TotalSentBytes";
  public static final String USER_NOTES = "UserNotes";

  private EventAttributes() {}
}
