package kuntur.cli.queue;

import java.util.List;
import java.util.Locale;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.RealFormat;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.cli.output.AdTable.Column;
import kuntur.cli.output.TextFormatting;
import kuntur.cli.output.TimeColumnFormat;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Universe;

/** The table layouts that have one line for each job. */
enum JobTableView {
  DEFAULT("true", "QDate JobPrio MemoryUsage ImageSize Cmd Args Arguments JobDescription"),
  HOLD("JobStatus == 5", "EnteredCurrentStatus HoldReasonCode HoldReasonSubCode HoldReason"),
  RUN("JobStatus == 2 || JobStatus == 6 || JobStatus == 7", "QDate RemoteHost"),
  IDLE("JobStatus == 1", "JobUniverse RequestCpus RequestMemory NumJobStarts LastRemoteHost"),
  IO("true", "NumJobStarts BytesSent BytesRecvd"),
  HISTORY("true", "QDate CompletionDate EnteredCurrentStatus Cmd Args Arguments JobDescription");

  /** What the time column shows. */
  enum TimeColumn {
    CURRENT_RUN,
    ALL_RUNS,
    CPU
  }

  private static final String COMMON_ATTRIBUTES =
      "ClusterId ProcId Owner JobStatus ServerTime ShadowBday RemoteWallClockTime RemoteUserCpu DAGManJobId DAGNodeName ";

  private final String constraint;
  private final String attributes;

  JobTableView(String constraint, String attributes) {
    this.constraint = constraint;
    this.attributes = attributes;
  }

  Expr getConstraint() {
    return Expr.parse(constraint);
  }

  List<String> getAttributes() {
    return List.of((COMMON_ATTRIBUTES + attributes).split(" ", -1));
  }

  /** With {@code showNodeNames}, a DAG's jobs show their node's name instead of their owner. */
  List<Column> createColumns(TimeColumn timeColumn, boolean showNodeNames) {
    Column id = Column.leftAligned(" ID", 8, JobTableView::formatAlignedId);
    Column owner =
        showNodeNames
            ? Column.leftAligned("OWNER/NODENAME", 17, JobTableView::formatNodeOrOwner)
            : Column.ofString("OWNER", 14, JobAttributes.OWNER);
    Column submitted =
        Column.rightAligned(
            "SUBMITTED",
            11,
            job -> TimeColumnFormat.formatDate(job.getLong(JobAttributes.Q_DATE, -1)));
    Column time =
        Column.rightAligned(
            timeColumn == TimeColumn.CPU ? "CPU_TIME" : this == HISTORY ? "RUN_TIME  " : "RUN_TIME",
            12,
            job -> TimeColumnFormat.formatDuration(getTimeSeconds(job, timeColumn)));
    Column status = Column.leftAligned("ST", 2, job -> String.valueOf(JobStatus.of(job).letter));
    Column command = Column.leftAligned("CMD", 0, JobTableView::formatCommand);
    return switch (this) {
      case DEFAULT ->
          List.of(
              id,
              owner,
              submitted,
              time,
              status,
              Column.leftAligned(
                  "PRI", 3, job -> Long.toString(job.getLong(JobAttributes.JOB_PRIO, 0))),
              Column.rightAligned(
                  "SIZE",
                  4,
                  job ->
                      RealFormat.formatFixed(
                          job.getDouble(
                              JobAttributes.MEMORY_USAGE,
                              job.getDouble(JobAttributes.IMAGE_SIZE, 0) / 1024),
                          1)),
              command);
      case HOLD ->
          List.of(
              id,
              owner,
              Column.leftAligned(
                  "HELD_SINCE",
                  11,
                  job ->
                      TimeColumnFormat.formatDate(
                          job.getLong(JobAttributes.ENTERED_CURRENT_STATUS, -1))),
              Column.leftAligned("CODE/SUB", 8, JobTableView::formatHoldCodes),
              Column.ofString("HOLD_REASON", 0, JobAttributes.HOLD_REASON));
      case RUN ->
          List.of(
              id, owner, submitted, time, Column.ofString("HOST(S)", 0, JobAttributes.REMOTE_HOST));
      case IDLE ->
          List.of(
              id,
              owner,
              Column.leftAligned("UNIVERSE", 9, JobTableView::formatUniverse),
              Column.ofInteger("CPUS", 4, JobAttributes.REQUEST_CPUS),
              Column.ofInteger("MEMORY", 6, JobAttributes.REQUEST_MEMORY),
              Column.ofInteger("STARTS", 6, JobAttributes.NUM_JOB_STARTS),
              Column.ofString("LAST_HOST", 0, JobAttributes.LAST_REMOTE_HOST));
      case IO ->
          List.of(
              id,
              owner,
              Column.ofInteger("RUNS", 4, JobAttributes.NUM_JOB_STARTS),
              status,
              Column.rightAligned(
                  "INPUT",
                  8,
                  job -> TextFormatting.formatBytes(job.getDouble(JobAttributes.BYTES_RECVD, 0))),
              Column.rightAligned(
                  "OUTPUT",
                  8,
                  job -> TextFormatting.formatBytes(job.getDouble(JobAttributes.BYTES_SENT, 0))),
              Column.rightAligned("RATE", 10, JobTableView::formatTransferRate));
      case HISTORY ->
          List.of(
              Column.leftAligned(" ID", 12, job -> JobId.of(job).toString()),
              owner,
              submitted,
              time,
              status,
              Column.rightAligned(
                  "COMPLETED", 11, job -> TimeColumnFormat.formatDate(getEndTime(job))),
              command);
    };
  }

  /** A job that was removed has no completion date. */
  private static long getEndTime(ClassAd job) {
    long completed = job.getLong(JobAttributes.COMPLETION_DATE, 0);
    return completed > 0 ? completed : job.getLong(JobAttributes.ENTERED_CURRENT_STATUS, -1);
  }

  private static String formatAlignedId(ClassAd job) {
    String id = JobId.of(job).toString();
    return " ".repeat(Math.max(0, 4 - id.indexOf('.'))) + id;
  }

  private static String formatNodeOrOwner(ClassAd job) {
    return job.has(JobAttributes.DAG_NODE_NAME)
        ? " |-" + job.getString(JobAttributes.DAG_NODE_NAME, "")
        : job.getString(JobAttributes.OWNER, "");
  }

  private static long getTimeSeconds(ClassAd job, TimeColumn timeColumn) {
    long nowSeconds =
        job.getLong(ProtocolAttributes.SERVER_TIME, System.currentTimeMillis() / 1000);
    long currentRunSeconds =
        JobStatus.of(job).isActive()
            ? Math.max(0, nowSeconds - job.getLong(JobAttributes.SHADOW_BDAY, nowSeconds))
            : 0;
    return switch (timeColumn) {
      case CURRENT_RUN -> currentRunSeconds;
      case ALL_RUNS -> currentRunSeconds + job.getLong(JobAttributes.REMOTE_WALL_CLOCK_TIME, 0);
      case CPU -> job.getLong(JobAttributes.REMOTE_USER_CPU, 0);
    };
  }

  private static String formatCommand(ClassAd job) {
    String program = job.getString(JobAttributes.CMD, "");
    String name =
        job.has(JobAttributes.JOB_DESCRIPTION)
            ? "(" + job.getString(JobAttributes.JOB_DESCRIPTION, "") + ")"
            : program.substring(program.lastIndexOf('/') + 1);
    return name
        + " "
        + job.getString(JobAttributes.ARGUMENTS, job.getString(JobAttributes.ARGS, ""));
  }

  private static String formatHoldCodes(ClassAd job) {
    String code = Long.toString(job.getLong(JobAttributes.HOLD_REASON_CODE, 0));
    long subcode = job.getLong(JobAttributes.HOLD_REASON_SUB_CODE, 0);
    return " ".repeat(Math.max(0, 4 - code.length())) + code + (subcode == 0 ? "" : "/" + subcode);
  }

  private static String formatUniverse(ClassAd job) {
    String name = Universe.of(job).name();
    return name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT);
  }

  private static String formatTransferRate(ClassAd job) {
    double bytes =
        job.getDouble(JobAttributes.BYTES_SENT, 0) + job.getDouble(JobAttributes.BYTES_RECVD, 0);
    return TextFormatting.formatBytes(bytes / Math.max(1, getTimeSeconds(job, TimeColumn.ALL_RUNS)))
        + "/s";
  }
}
