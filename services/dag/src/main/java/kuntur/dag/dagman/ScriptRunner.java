package kuntur.dag.dagman;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import kuntur.classad.Bytes;
import kuntur.classad.FileNames;
import kuntur.dag.engine.NodeExecution;
import kuntur.dag.engine.WorkflowEffects;
import kuntur.dag.parser.NodeScript;
import kuntur.dag.report.BufferedLineWriter;
import kuntur.os.NativeFileDescriptor;
import kuntur.os.OsException;
import kuntur.os.PipeTailBuffer;
import kuntur.os.ProcessExit;
import kuntur.os.ProcessFamily;
import kuntur.os.ProcessManager;
import kuntur.os.Shebang;
import kuntur.os.SpawnRequest;

/** Runs PRE, POST and HOLD scripts as processes. */
final class ScriptRunner {
  private static final int SPAWN_FAILURE_EXIT_CODE = 127;
  private static final int MAX_CAPTURED_BYTES = 1 << 20;
  private static final int STDERR_TAIL_BYTES = 1024;
  private static final Path DEV_NULL = Path.of("/dev/null");

  private final DagManContext context;
  private final Executor workflowExecutor;
  private final String processTag;
  private final Set<ProcessFamily> runningFamilies = ConcurrentHashMap.newKeySet();

  ScriptRunner(DagManContext context, Executor workflowExecutor) {
    this.context = context;
    this.workflowExecutor = workflowExecutor;
    processTag =
        "dag-"
            + UUID.nameUUIDFromBytes(
                Bytes.encode(FileNames.toString(context.files().resolvePath("").normalize())));
  }

  /** Kills the scripts that a killed DAGMan left running, since they are about to be run again. */
  void killOrphanedScripts() {
    ProcessManager.killTaggedProcesses(processTag);
  }

  void startScript(
      NodeExecution node,
      NodeScript script,
      List<String> commandLine,
      WorkflowEffects.ScriptExitHandler exitHandler) {
    NodeScript.OutputCapture capture = script.capture();
    Path directory = node.getDefinition().getDirectory();
    List<PipeTailBuffer> outputTails = new ArrayList<>();
    try (NativeFileDescriptor stdin = NativeFileDescriptor.openForReading(DEV_NULL)) {
      ProcessManager processes = ProcessManager.getInstance();
      outputTails.add(processes.createTailBuffer(capture == null ? 0 : MAX_CAPTURED_BYTES));
      outputTails.add(
          processes.createTailBuffer(capture == null ? STDERR_TAIL_BYTES : MAX_CAPTURED_BYTES));
      SpawnRequest launch =
          new SpawnRequest(
              directory.resolve(FileNames.toPath(commandLine.getFirst())),
              commandLine,
              context.env(),
              directory,
              stdin,
              outputTails.getFirst().getWriter(),
              outputTails.getLast().getWriter());
      CompletableFuture<ProcessExit> exit = new CompletableFuture<>();
      ProcessFamily family = processes.startProcess(launch, processTag, exit::complete);
      runningFamilies.add(family);
      var _ =
          exit.thenAccept(result ->
              workflowExecutor.execute(() -> {
                runningFamilies.remove(family);
                int exitCode = result.isSignaled() ? -result.codeOrSignal() : result.codeOrSignal();
                String stderrText = outputTails.getLast().readText();
                if (capture != null) {
                  String banner =
                      "*** Node=%s Type=%s Status=%d Completion=%d Cmd='%s'\n"
                          .formatted(
                              node.getName(),
                              script.type(),
                              exitCode,
                              Instant.now().getEpochSecond(),
                              String.join(" ", commandLine));
                  appendDebugOutput(
                      directory,
                      capture.file(),
                      banner
                          + (capture.includesStdout() ? outputTails.getFirst().readText() : "")
                          + (capture.includesStderr() ? stderrText : ""));
                }
                outputTails.forEach(PipeTailBuffer::close);
                exitHandler.onExit(
                    exitCode, stderrText.strip().lines().reduce("", (_, last) -> last));
              }));
    } catch (OsException | InvalidPathException e) {
      outputTails.forEach(PipeTailBuffer::close);
      String hint =
          e instanceof OsException
              ? Shebang.diagnoseMissingInterpreter(
                      directory.resolve(FileNames.toPath(commandLine.getFirst())), directory)
                  .map(cause -> ". " + cause)
                  .orElse("")
              : "";
      workflowExecutor.execute(
          () -> exitHandler.onExit(SPAWN_FAILURE_EXIT_CODE, "cannot run " + e.getMessage() + hint));
    }
  }

  private void appendDebugOutput(Path directory, String fileName, String text) {
    try (BufferedLineWriter file =
        new BufferedLineWriter(directory.resolve(FileNames.toPath(fileName)))) {
      file.append(text.endsWith("\n") ? text : text + "\n");
    } catch (IOException | UncheckedIOException | InvalidPathException e) {
      context.log().logMessage("Warning: cannot write the script's DEBUG file " + e.getMessage());
    }
  }

  /** Kills all running scripts. Thread-safe. */
  void killAll() {
    runningFamilies.forEach(ProcessFamily::kill);
  }
}
