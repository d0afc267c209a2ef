package kuntur.dag.dagman;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.DagAttributes;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.Config;
import kuntur.dag.engine.NodeExecution;
import kuntur.dag.engine.RecoveredDagState;
import kuntur.dag.launch.DagFiles;
import kuntur.pool.JobId;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;
import kuntur.pool.log.LogFormat;
import kuntur.pool.log.LogReader;
import org.jspecify.annotations.Nullable;

/** The event log that all of a workflow's jobs share. It also carries retry requests to DAGMan. */
public final class NodeLog implements Closeable {

  private static final String RETRY_REQUEST_PREFIX = "Retry " + RecoveredDagState.LOG_NOTE_PREFIX;
  private static final LogFormat FORMAT = LogFormat.from(List.of());

  final Path path;
  private final LogReader reader;
  private @Nullable WatchService watchService;

  NodeLog(Path path) throws IOException {
    this.path = path;
    appendText(path, "");
    reader = new LogReader(path);
  }

  static Path resolvePath(DagFiles files, ClassAd job, Config config) {
    Path dagFile = files.resolvePath("");
    String name =
        config
            .getString("DAGMAN_DEFAULT_NODE_LOG")
            .orElse("@(DAG_DIR)/@(DAG_FILE).nodes.log")
            .replace("@(DAG_DIR)", FileNames.toString(requireNonNull(dagFile.getParent())))
            .replace("@(DAG_FILE)", FileNames.toString(dagFile.getFileName()))
            .replace("@(CLUSTER)", Long.toString(job.getLong(JobAttributes.CLUSTER_ID, 0)))
            .replace("@(OWNER)", job.getString(JobAttributes.OWNER, ""))
            .replace("@(NODE_NAME)", job.getString(JobAttributes.DAG_NODE_NAME, ""));
    return files.directory().resolve(FileNames.toPath(name)).normalize();
  }

  /**
   * Requests that the DAGMan with job ad {@code dagManAd} retry the failed node {@code nodeName}.
   */
  public static void requestRetry(ClassAd dagManAd, String nodeName) throws IOException {
    JobEvent request =
        new JobEvent(
            EventType.GENERIC,
            JobId.of(dagManAd),
            Instant.now(),
            ClassAd.EMPTY.with(EventAttributes.INFO, RETRY_REQUEST_PREFIX + nodeName));
    appendText(
        FileNames.toPath(dagManAd.getString(DagAttributes.DAG_NODES_LOG, "")),
        FORMAT.formatEvent(request));
  }

  /**
   * Returns the name of the node to retry, if {@code event} is a retry request for {@code
   * dagManId}.
   */
  static Optional<String> parseRetryRequest(JobEvent event, JobId dagManId) {
    String info =
        event.job().equals(dagManId) ? event.details().getString(EventAttributes.INFO, "") : "";
    return info.startsWith(RETRY_REQUEST_PREFIX)
        ? Optional.of(info.substring(RETRY_REQUEST_PREFIX.length()))
        : Optional.empty();
  }

  /** Adds HTCondor's event 016, for the tools that read this log. */
  void writePostScriptEvent(NodeExecution node, int exitCode) throws IOException {
    String result =
        exitCode < 0
            ? "(0) Abnormal termination (signal " + -exitCode
            : "(1) Normal termination (return value " + exitCode;
    JobEvent event =
        new JobEvent(
            EventType.GENERIC,
            node.getLastJobId(),
            Instant.now(),
            ClassAd.EMPTY.with(EventAttributes.INFO, "POST Script terminated."));
    String header =
        FORMAT.formatEvent(event).lines().findFirst().orElseThrow().replaceFirst("008", "016");
    appendText(
        path,
        header
            + "\n\t"
            + result
            + ")\n    "
            + RecoveredDagState.LOG_NOTE_PREFIX
            + node.getName()
            + "\n...\n");
  }

  private static void appendText(Path file, String text) throws IOException {
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
      channel.write(ByteBuffer.wrap(Bytes.encode(text)));
    }
  }

  @Nullable JobEvent pollEvent() throws IOException {
    return reader.poll();
  }

  /**
   * Calls {@code onChange} on a dedicated thread whenever the log or {@code otherFile} may have
   * changed.
   */
  void watchForChanges(Path otherFile, Runnable onChange) throws IOException {
    WatchService service = path.getFileSystem().newWatchService();
    watchService = service;
    List<Path> files = List.of(path.toRealPath(), otherFile);
    for (Path file : files) {
      requireNonNull(file.getParent())
          .register(
              service,
              StandardWatchEventKinds.ENTRY_MODIFY,
              StandardWatchEventKinds.ENTRY_CREATE,
              StandardWatchEventKinds.ENTRY_DELETE);
    }
    List<Path> names = files.stream().map(Path::getFileName).toList();
    Thread.ofPlatform()
        .daemon()
        .name("node-log-watcher")
        .start(() -> {
          try {
            while (true) {
              WatchKey key = service.take();
              if (key.pollEvents().stream()
                  .anyMatch(event -> event.context() == null || names.contains(event.context()))) {
                onChange.run();
              }
              key.reset();
            }
          } catch (InterruptedException | ClosedWatchServiceException _) {
            // The workflow has ended.
          }
        });
  }

  @Override
  public void close() throws IOException {
    reader.close();
    if (watchService != null) {
      watchService.close();
    }
  }
}
