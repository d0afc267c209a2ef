package kuntur.dag.report;

import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.stream.Stream;
import kuntur.classad.attributes.JobAttributes;
import kuntur.dag.engine.DagStateCounts;
import kuntur.dag.engine.NodeExecution;
import kuntur.dag.engine.WorkflowEffects;
import kuntur.dag.engine.WorkflowListener;
import kuntur.dag.engine.WorkflowStateMachine;
import kuntur.dag.parser.NodeScript;
import kuntur.dag.progress.NodeState;
import kuntur.dag.progress.Progress;
import kuntur.pool.CondorVersion;
import kuntur.pool.JobId;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;

/** The {@code dagman.out} file. */
public final class DebugLog implements WorkflowListener {
  private static final DateTimeFormatter TIMESTAMP_FORMAT =
      DateTimeFormatter.ofPattern("MM/dd/yy HH:mm:ss", Locale.ROOT)
          .withZone(ZoneId.systemDefault());
  private static final String BANNER_RULE = "*".repeat(54);

  private final BufferedLineWriter writer;
  private final InstantSource clock;
  private boolean isEventLoggingEnabled = true;
  private long cachedEpochSecond;
  private String cachedTimestamp = "";

  public DebugLog(BufferedLineWriter writer, InstantSource clock) {
    this.writer = writer;
    this.clock = clock;
  }

  public void setEventLoggingEnabled(boolean enabled) {
    isEventLoggingEnabled = enabled;
  }

  public void logMessage(String text) {
    for (String line : text.split("\n", -1)) {
      writer.append(formatTimestamp(clock.instant()) + " " + line + "\n");
    }
  }

  public void flush() {
    writer.flush();
  }

  private String formatTimestamp(Instant time) {
    if (time.getEpochSecond() != cachedEpochSecond) {
      cachedEpochSecond = time.getEpochSecond();
      cachedTimestamp = TIMESTAMP_FORMAT.format(time);
    }
    return cachedTimestamp;
  }

  public void logStartup(JobId id) {
    logMessage(
        BANNER_RULE
            + "\n** "
            + formatProgramName(id)
            + " (CONDOR_DAGMAN) STARTING UP\n** "
            + CondorVersion.CONDOR
            + "\n** "
            + CondorVersion.PLATFORM
            + "\n** PID = "
            + ProcessHandle.current().pid()
            + "\n"
            + BANNER_RULE);
  }

  public void logExit(JobId id, int exitCode) {
    logMessage(
        "**** "
            + formatProgramName(id)
            + " (condor_DAGMAN) pid "
            + ProcessHandle.current().pid()
            + " EXITING WITH STATUS "
            + exitCode);
  }

  private static String formatProgramName(JobId id) {
    return "condor_scheduniv_exec." + id;
  }

  public void logStateCounts(WorkflowStateMachine workflow) {
    DagStateCounts stateCounts = workflow.getStateCounts();
    logMessage(
        "DAG status: "
            + workflow.getStatus().code
            + " (DAG_STATUS_"
            + workflow.getStatus()
            + ")\nOf "
            + stateCounts.getTotalNodeCount()
            + " nodes total:");
    logMessage(
        " Done     Pre   Queued    Post   Ready   Un-Ready   Failed   Futile\n  ===     ===      ===     ===     ===        ===      ===      ===");
    logMessage(
        "%5d   %5d    %5d   %5d   %5d      %5d    %5d    %5d"
            .formatted(
                Stream.of(
                        NodeState.DONE,
                        NodeState.PRERUN,
                        NodeState.SUBMITTED,
                        NodeState.POSTRUN,
                        NodeState.READY,
                        NodeState.NOT_READY,
                        NodeState.ERROR,
                        NodeState.FUTILE)
                    .map(stateCounts::countNodes)
                    .toArray()));
    logMessage(stateCounts.getHeldJobCount() + " job proc(s) currently held");
  }

  @Override
  public void onNodeStateChanged(NodeExecution node) {
    if (node.getState() == NodeState.ERROR) {
      logMessage("ERROR: " + node.getFailureDetail() + " (node " + node.getName() + " has failed)");
    }
  }

  @Override
  public void onAttemptStarting(NodeExecution node) {
    if (node.getRetryCount() > 0) {
      logMessage(
          "Retrying node "
              + node.getName()
              + " (retry #"
              + node.getRetryCount()
              + " of "
              + node.getDefinition().getRetryPolicy().maxRetries()
              + ")...");
    }
  }

  @Override
  public void onSubmitResult(NodeExecution node, WorkflowEffects.SubmitResult outcome) {
    logMessage("Submitting HTCondor Node " + node.getName() + " job(s)...");
    logMessage(
        switch (outcome) {
          case WorkflowEffects.Queued queued ->
              "\tassigned HTCondor ID (" + queued.cluster() + ".0.0)";
          case WorkflowEffects.Rejected rejected ->
              rejected.cause() + "\nERROR: submit attempt failed";
        });
  }

  @Override
  public void onJobEvent(NodeExecution node, JobEvent event) {
    logEvent(getEventName(event.type()), node, event.job(), event.time());
    if (event.type() == EventType.HELD) {
      logMessage(
          "  Hold reason: " + event.details().getString(JobAttributes.HOLD_REASON, "(unknown)"));
    } else if (event.type() == EventType.TERMINATED) {
      logMessage(
          "Node "
              + node.getName()
              + " job proc "
              + formatJobId(event.job())
              + " "
              + formatResult(NodeExecution.getExitCodeFromEvent(event))
              + ".");
    }
  }

  private void logEvent(String name, NodeExecution node, JobId job, Instant time) {
    if (isEventLoggingEnabled) {
      logMessage(
          "Event: ULOG_"
              + name
              + " for HTCondor Node "
              + node.getName()
              + " "
              + formatJobId(job)
              + " {"
              + formatTimestamp(time)
              + "}");
    }
  }

  static String getEventName(EventType type) {
    return switch (type) {
      case SUBMIT, EXECUTE, IMAGE_SIZE, GENERIC, CLUSTER_SUBMIT, CLUSTER_REMOVE -> type.name();
      case EVICTED, TERMINATED, ABORTED, SUSPENDED, UNSUSPENDED, HELD, RELEASED ->
          "JOB_" + type.name();
    };
  }

  @Override
  public void onScriptStarted(NodeExecution node, NodeScript.ScriptType type) {
    logMessage("Running " + type + " script of Node " + node.getName() + "...");
  }

  @Override
  public void onScriptEnded(NodeExecution node, NodeScript.ScriptType type, int exitCode) {
    if (type == NodeScript.ScriptType.POST) {
      logEvent("POST_SCRIPT_TERMINATED", node, node.getLastJobId(), clock.instant());
    }
    logMessage(
        type
            + " Script of node "
            + node.getName()
            + " "
            + formatResult(exitCode)
            + (exitCode == 0 ? "." : ""));
  }

  @Override
  public void onAborted(Progress.WorkflowExit exit) {
    logMessage("Aborting DAG: " + exit.cause());
  }

  private static String formatJobId(JobId job) {
    return "(" + job.cluster() + "." + job.proc() + ".0)";
  }

  private static String formatResult(int exitCode) {
    return exitCode == 0
        ? "completed successfully"
        : exitCode < 0 ? "failed with signal " + -exitCode : "failed with status " + exitCode;
  }
}
