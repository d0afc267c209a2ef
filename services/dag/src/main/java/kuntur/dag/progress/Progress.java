package kuntur.dag.progress;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.DagAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.dag.parser.Dag;
import kuntur.os.FileStatus;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.pool.JobId;
import org.jspecify.annotations.Nullable;

/** Reads a workflow's progress file incrementally. Not thread-safe. */
public final class Progress {

  private static final String RUN_TAG = "#run";
  private static final String END_TAG = "#end";
  private static final String ABORT_TAG = "#abort";
  private static final int CHUNK_BYTES = 1 << 20;
  private static final int MAX_DETAIL_LENGTH = 2000;

  /**
   * The final or pending result of a workflow: DAGMan's exit code, its {@code DAG_Status}, and the
   * cause.
   */
  public record WorkflowExit(int exitCode, int status, String cause) {}

  private final Path file;
  private final Map<String, NodeProgressEntry> nodes = new LinkedHashMap<>();
  private final int[] countsByState = new int[NodeState.values().length];
  private @Nullable Object fileKey;
  private long offset;
  private int requestedRetryCount;
  private String runId = "";
  private @Nullable WorkflowExit exit;
  private @Nullable WorkflowExit abort;

  public Progress(Path file) {
    this.file = file;
  }

  /**
   * Returns a reader for the DAGMan with job ad {@code dagManAd}, if it has started. Call {@link
   * #refresh} before using it.
   */
  public static Optional<Progress> of(ClassAd dagManAd) {
    return dagManAd.has(DagAttributes.DAG_PROGRESS_FILE)
        ? Optional.of(
            new Progress(FileNames.toPath(dagManAd.getString(DagAttributes.DAG_PROGRESS_FILE, ""))))
        : Optional.empty();
  }

  /** Reads the graph of the DAGMan with this job ad, which must have started. */
  public static Dag readDag(ClassAd dagManAd, long maxBytes) {
    return Dag.read(
        FileNames.toPath(dagManAd.getString(JobAttributes.IWD, "/")),
        dagManAd.getString(DagAttributes.DAG_FILES, "").lines().toList(),
        dagManAd.getBoolean(DagAttributes.DAG_USE_DAG_DIR, false),
        maxBytes);
  }

  /** Returns an id for a DAGMan job that is unique even if the pool's job ids have been reset. */
  public static String computeRunId(ClassAd dagManAd) {
    return JobId.of(dagManAd) + "@" + dagManAd.getLong(JobAttributes.Q_DATE, 0);
  }

  /** Reads the lines appended since the last call. A missing file is treated as empty. */
  public Progress refresh() throws IOException {
    try (OpenFile content = OpenFile.openForReading(file)) {
      FileStatus status = content.readStatus();
      if (!Objects.equals(status.key(), fileKey) || status.size() < offset) {
        fileKey = status.key();
        resetState();
      }
      for (int consumedBytes = 1;
          consumedBytes > 0 && offset < status.size();
          offset += consumedBytes) {
        consumedBytes =
            parseLines(
                content.readRange(offset, (int) Math.min(CHUNK_BYTES, status.size() - offset)));
      }
    } catch (OsException e) {
      if (e.getErrno() != OsException.ENOENT) {
        throw e;
      }
      resetState();
    }
    return this;
  }

  private void resetState() {
    nodes.clear();
    Arrays.fill(countsByState, 0);
    offset = 0;
    runId = "";
    exit = null;
    abort = null;
  }

  private int parseLines(byte[] bytes) {
    int start = 0;
    for (int position = 0; position < bytes.length; position++) {
      if (bytes[position] == '\n') {
        try {
          applyRecord(Bytes.decode(bytes, start, position).split("\t", -1));
        } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
          // Ignore a line that was torn by a crash.
        }
        start = position + 1;
      }
    }
    return start;
  }

  private void applyRecord(String[] fields) {
    switch (fields[0]) {
      case RUN_TAG -> {
        runId = fields[1];
        exit = null;
        abort = null;
      }
      case END_TAG -> exit = parseExit(fields);
      case ABORT_TAG -> abort = parseExit(fields);
      default -> {
        NodeProgressEntry entry =
            new NodeProgressEntry(
                NodeState.valueOf(fields[0]),
                Integer.parseInt(fields[2]),
                Integer.parseInt(fields[3]),
                fields[4]);
        NodeProgressEntry previous = nodes.put(fields[1], entry);
        countsByState[entry.state().code]++;
        if (previous != null) {
          countsByState[previous.state().code]--;
          requestedRetryCount +=
              previous.state() == NodeState.ERROR && entry.state() != NodeState.ERROR ? 1 : 0;
        }
      }
    }
  }

  private static WorkflowExit parseExit(String[] fields) {
    return new WorkflowExit(Integer.parseInt(fields[1]), Integer.parseInt(fields[2]), fields[3]);
  }

  /**
   * Returns the run that wrote this file, as {@link #computeRunId} identifies it. A later run of
   * the same DAG replaces it.
   */
  public String getRunId() {
    return runId;
  }

  public NodeProgressEntry getNode(String name) {
    return nodes.getOrDefault(name, NodeProgressEntry.NONE);
  }

  /** Returns the nodes that have an entry, by name. All other nodes are not ready. */
  public Map<String, NodeProgressEntry> getNodes() {
    return Collections.unmodifiableMap(nodes);
  }

  /** Returns how many of {@link #getNodes} are in {@code state}. */
  public int countNodes(NodeState state) {
    return countsByState[state.code];
  }

  /** Returns how many times a node has left the ERROR state because a retry was requested. */
  public int getRequestedRetryCount() {
    return requestedRetryCount;
  }

  public Optional<WorkflowExit> getExit() {
    return Optional.ofNullable(exit);
  }

  /**
   * Returns the cause of the abort, if the workflow is being aborted. Its FINAL node may still run.
   */
  public Optional<WorkflowExit> getAbort() {
    return Optional.ofNullable(abort);
  }

  public static String formatRunLine(String runId) {
    // The leading newline terminates any line that was torn by a crash.
    return "\n" + RUN_TAG + "\t" + runId + "\n";
  }

  public static String formatNodeLine(String name, NodeProgressEntry entry) {
    return entry.state()
        + "\t"
        + name
        + "\t"
        + entry.retryCount()
        + "\t"
        + entry.cluster()
        + "\t"
        + sanitizeField(entry.detail())
        + "\n";
  }

  public static String formatEndLine(WorkflowExit exit) {
    return formatExitLine(END_TAG, exit);
  }

  public static String formatAbortLine(WorkflowExit exit) {
    return formatExitLine(ABORT_TAG, exit);
  }

  private static String formatExitLine(String tag, WorkflowExit exit) {
    return tag
        + "\t"
        + exit.exitCode()
        + "\t"
        + exit.status()
        + "\t"
        + sanitizeField(exit.cause())
        + "\n";
  }

  private static String sanitizeField(String text) {
    return text.isEmpty()
        ? text
        : text.substring(0, Math.min(text.length(), MAX_DETAIL_LENGTH))
            .replaceAll("\\s*\\p{Cntrl}\\s*", " ");
  }
}
