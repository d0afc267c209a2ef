package kuntur.dag.report;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import kuntur.dag.engine.NodeExecution;
import kuntur.dag.engine.WorkflowEffects;
import kuntur.dag.engine.WorkflowListener;
import kuntur.dag.parser.NodeScript;
import kuntur.pool.log.JobEvent;

/** Writes the file that JOBSTATE_LOG names: one line for each node event. */
public final class JobStateLog implements WorkflowListener, Closeable {
  private final BufferedLineWriter writer;
  private final InstantSource clock;
  private final Map<String, Integer> sequenceNumbers = new HashMap<>();
  private final Map<String, String> tags = new HashMap<>();
  private int lastSequenceNumber;

  /**
   * Opens {@code path} for appending. Attempts' sequence numbers continue from those already in the
   * file.
   */
  public JobStateLog(Path path, InstantSource clock) throws IOException {
    this.clock = clock;
    writer = new BufferedLineWriter(path);
    try (Stream<String> lines = Files.lines(path, ISO_8859_1)) {
      lines
          .map(line -> line.split(" ", -1))
          .filter(fields -> fields.length == 7 && fields[6].matches("\\d{1,9}"))
          .forEach(fields -> {
            sequenceNumbers.put(fields[1], Integer.parseInt(fields[6]));
            lastSequenceNumber = Math.max(lastSequenceNumber, Integer.parseInt(fields[6]));
          });
    }
  }

  public void logInternalEvent(String text) {
    writer.append(clock.instant().getEpochSecond() + " INTERNAL *** " + text + " ***\n");
  }

  public void flush() {
    writer.flush();
  }

  private void logNodeEvent(NodeExecution node, String eventName, Object job) {
    int sequenceNumber = sequenceNumbers.computeIfAbsent(node.getName(), _ -> ++lastSequenceNumber);
    writer.append(
        clock.instant().getEpochSecond()
            + " "
            + node.getName()
            + " "
            + eventName
            + " "
            + job
            + " "
            + tags.getOrDefault(node.getName(), "-")
            + " - "
            + sequenceNumber
            + "\n");
  }

  @Override
  public void onAttemptStarting(NodeExecution node) {
    sequenceNumbers.remove(node.getName());
  }

  @Override
  public void onSubmitResult(NodeExecution node, WorkflowEffects.SubmitResult outcome) {
    switch (outcome) {
      case WorkflowEffects.Rejected _ -> logNodeEvent(node, "SUBMIT_FAILURE", "-");
      case WorkflowEffects.Queued queued ->
          tags.put(node.getName(), queued.tag().isEmpty() ? "-" : queued.tag());
    }
  }

  @Override
  public void onJobEvent(NodeExecution node, JobEvent event) {
    logNodeEvent(node, DebugLog.getEventName(event.type()), event.job());
  }

  @Override
  public void onJobsEnded(NodeExecution node) {
    logNodeEvent(node, node.getExitCode() == 0 ? "JOB_SUCCESS" : "JOB_FAILURE", node.getExitCode());
  }

  @Override
  public void onScriptStarted(NodeExecution node, NodeScript.ScriptType type) {
    logNodeEvent(node, type + "_SCRIPT_STARTED", formatJobId(node));
  }

  @Override
  public void onScriptEnded(NodeExecution node, NodeScript.ScriptType type, int exitCode) {
    if (type == NodeScript.ScriptType.POST) {
      logNodeEvent(node, "POST_SCRIPT_TERMINATED", formatJobId(node));
    }
    logNodeEvent(
        node, type + (exitCode == 0 ? "_SCRIPT_SUCCESS" : "_SCRIPT_FAILURE"), formatJobId(node));
  }

  private static String formatJobId(NodeExecution node) {
    return node.getLastJobId().cluster() <= 0 ? "-" : node.getLastJobId().toString();
  }

  @Override
  public void close() throws IOException {
    writer.close();
  }
}
