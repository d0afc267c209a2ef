package kuntur.dag.parser;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.FileNames;
import kuntur.config.Diagnostic;
import kuntur.config.DiagnosticException;
import org.jspecify.annotations.Nullable;

/**
 * A parsed workflow, including its splices and included files.
 *
 * <p>For example: {@code Dag.read(directory, List.of("flow.dag"), false)}.
 *
 * <p>Files with errors cause a {@link DiagnosticException}.
 */
public final class Dag {
  /** The maximum number of nodes in a DAG. */
  public static final int MAX_NODES = 10_000_000;

  final List<DagNodeDefinition> nodes = new ArrayList<>();
  final List<DagDependency> dependencies = new ArrayList<>();
  final Map<String, DagNodeDefinition> nodesByName = new HashMap<>();
  final Map<String, Integer> categoryLimits = new HashMap<>();
  final Map<DagNodeDefinition.NodeType, DagNodeDefinition> singletonNodes =
      new EnumMap<>(DagNodeDefinition.NodeType.class);
  final List<Diagnostic> warnings = new ArrayList<>();
  long remainingBytes;
  private final DagDirectives directives = new DagDirectives();

  private Dag() {}

  /**
   * Reads {@code files} as one workflow. If there are several, their nodes' names start with "0.",
   * "1." and so on.
   *
   * @param useDagDir whether relative paths in each file are resolved against that file's directory
   *     instead of {@code directory}
   */
  public static Dag read(Path directory, List<String> files, boolean useDagDir) {
    return read(directory, files, useDagDir, Long.MAX_VALUE);
  }

  /**
   * Reads a workflow of at most {@code maxBytes}, for callers such as a server that must bound
   * their memory. A file counts each time it is read.
   */
  public static Dag read(Path directory, List<String> files, boolean useDagDir, long maxBytes) {
    Dag dag = new Dag();
    dag.remainingBytes = maxBytes;
    DagParser parser = new DagParser(dag, directory.toAbsolutePath());
    for (int i = 0; i < files.size(); i++) {
      Path file = directory.toAbsolutePath().resolve(FileNames.toPath(files.get(i)));
      Path baseDirectory =
          useDagDir ? requireNonNullElse(file.getParent(), file) : directory.toAbsolutePath();
      parser.parseFile(
          file, new SpliceScope(files.size() > 1 ? i + "." : "", baseDirectory, false));
    }
    parser.throwIfErrors();
    return dag;
  }

  /** Applies a rescue or save file. A line for a node that no longer exists is only a warning. */
  public void applyRescueFile(Path file, boolean keepRetries) {
    DagParser parser = new DagParser(this, requireNonNull(file.getParent()));
    parser.parseRescueFile(file, keepRetries);
    parser.throwIfErrors();
  }

  /** Resolves a save file. A name without a slash is in the subdirectory {@code save_files}. */
  public static Path resolveSaveFile(Path directory, String name) {
    return (name.contains("/") ? directory : directory.resolve("save_files"))
        .resolve(FileNames.toPath(name));
  }

  public List<DagNodeDefinition> getNodes() {
    return Collections.unmodifiableList(nodes);
  }

  public List<DagDependency> getDependencies() {
    return Collections.unmodifiableList(dependencies);
  }

  public @Nullable DagNodeDefinition findNode(String name) {
    return nodesByName.get(name);
  }

  /** Returns the FINAL or the PROVISIONER node, or null if there is none. */
  public @Nullable DagNodeDefinition findSingletonNode(DagNodeDefinition.NodeType type) {
    return singletonNodes.get(type);
  }

  /** The category's MAXJOBS. */
  public int getCategoryLimit(String category) {
    return categoryLimits.getOrDefault(category, Integer.MAX_VALUE);
  }

  public DagDirectives getDirectives() {
    return directives;
  }

  public List<Diagnostic> getWarnings() {
    return Diagnostic.sortAndDeduplicate(warnings);
  }

  /** Returns a diagnostic with the path of a cycle, if there is one. */
  public Optional<Diagnostic> findCycle() {
    return CycleDetector.findCycle(this);
  }
}
