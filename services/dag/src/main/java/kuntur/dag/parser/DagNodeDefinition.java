package kuntur.dag.parser;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import kuntur.config.Diagnostic;
import kuntur.config.LogicalLine;
import kuntur.config.syntax.MacroCharacterClasses;
import org.jspecify.annotations.Nullable;

/** A node as its DAG's files define it. */
public final class DagNodeDefinition {
  /** The command that declared it. */
  public enum NodeType {
    JOB,
    SUBDAG,
    FINAL,
    SERVICE,
    PROVISIONER
  }

  /**
   * An ABORT-DAG-ON line: the node exit code that aborts the DAG, and DAGMan's resulting exit code.
   */
  public record AbortRule(int nodeExitCode, int dagExitCode) {}

  /**
   * A RETRY line: how many times a failed node is retried, unless it exited with {@code
   * unlessExitCode}.
   */
  public record RetryPolicy(int maxRetries, @Nullable Integer unlessExitCode) {}

  /** The fields that few nodes set. Nodes that set none of them share {@code NONE}. */
  static final class OptionalNodeFields {
    static final OptionalNodeFields NONE = new OptionalNodeFields();

    final Map<NodeScript.ScriptType, NodeScript> scripts =
        new EnumMap<>(NodeScript.ScriptType.class);
    @Nullable AbortRule abortRule;
    @Nullable Path saveFile;
    int preSkipCode;
  }

  private static final RetryPolicy NO_RETRIES = new RetryPolicy(0, null);

  private final int index;
  private final String name;
  private final NodeType type;
  private final String file;
  private final int line;
  private OptionalNodeFields optionalFields = OptionalNodeFields.NONE;
  private List<DagDependency> parentDependencies = List.of();
  private List<DagDependency> childDependencies = List.of();
  private List<NodeVariable> variables = List.of();
  SubmitDescriptionSource descriptionSource;
  Path directory;
  RetryPolicy retryPolicy = NO_RETRIES;
  String category = "";
  int priority;
  boolean isNoop;
  boolean isDone;

  DagNodeDefinition(
      int index,
      String name,
      NodeType type,
      LogicalLine declaration,
      SubmitDescriptionSource descriptionSource,
      Path directory) {
    this.index = index;
    this.name = name;
    this.type = type;
    this.file = declaration.file();
    this.line = declaration.number();
    this.descriptionSource = descriptionSource;
    this.directory = directory;
  }

  /** Returns the node's index in {@link Dag#getNodes}. */
  public int getIndex() {
    return index;
  }

  /**
   * Returns the name, prefixed by those of the enclosing splices, as in {@code outer+inner+node}.
   */
  public String getName() {
    return name;
  }

  public NodeType getType() {
    return type;
  }

  /** Whether it may have parents and children. */
  public boolean isOrdinary() {
    return type == NodeType.JOB || type == NodeType.SUBDAG;
  }

  public SubmitDescriptionSource getDescriptionSource() {
    return descriptionSource;
  }

  /** Returns the directory from which its jobs are submitted and in which its scripts run. */
  public Path getDirectory() {
    return directory;
  }

  /** Returns the dependencies in which this node is a child. */
  public List<DagDependency> getParentDependencies() {
    return parentDependencies;
  }

  /** Returns the dependencies in which this node is a parent. */
  public List<DagDependency> getChildDependencies() {
    return childDependencies;
  }

  /** Returns the VARS macros. For a repeated name, the last definition applies. */
  public Collection<NodeVariable> getVariables() {
    Map<String, NodeVariable> byName = new LinkedHashMap<>();
    variables.forEach(
        variable -> byName.put(MacroCharacterClasses.toKey(variable.name()), variable));
    return byName.values();
  }

  public @Nullable NodeScript findScript(NodeScript.ScriptType scriptType) {
    return optionalFields.scripts.get(scriptType);
  }

  public @Nullable AbortRule getAbortRule() {
    return optionalFields.abortRule;
  }

  /** The file that records the DAG's progress when this node first starts. */
  public @Nullable Path getSaveFile() {
    return optionalFields.saveFile;
  }

  /** Returns the PRE script exit code that skips the rest of the node and marks it done, or 0. */
  public int getPreSkipCode() {
    return optionalFields.preSkipCode;
  }

  public RetryPolicy getRetryPolicy() {
    return retryPolicy;
  }

  /** Returns the category, or an empty string if there is none. */
  public String getCategory() {
    return category;
  }

  public int getPriority() {
    return priority;
  }

  public boolean isNoop() {
    return isNoop;
  }

  /** Whether a DAG, rescue or save file marks the node as DONE. */
  public boolean isDone() {
    return isDone;
  }

  /** Creates a diagnostic at the line that declares this node. */
  public Diagnostic createDiagnostic(String cause, String fix) {
    return new Diagnostic(file, line, 0, "", cause, fix);
  }

  OptionalNodeFields getMutableOptionalFields() {
    if (optionalFields.equals(OptionalNodeFields.NONE)) {
      optionalFields = new OptionalNodeFields();
    }
    return optionalFields;
  }

  void addParentDependency(DagDependency dependency) {
    parentDependencies = appendCompactly(parentDependencies, dependency);
  }

  void addChildDependency(DagDependency dependency) {
    childDependencies = appendCompactly(childDependencies, dependency);
  }

  void addVariable(NodeVariable variable) {
    variables = appendCompactly(variables, variable);
  }

  /**
   * Appends {@code item}, using immutable lists for up to two items: most lists stay short, and an
   * {@code ArrayList} takes three times the memory.
   */
  private static <T> List<T> appendCompactly(List<T> list, T item) {
    if (list.size() < 2) {
      return list.isEmpty() ? List.of(item) : List.of(list.getFirst(), item);
    }
    List<T> growableList = list.size() == 2 ? new ArrayList<>(list) : list;
    growableList.add(item);
    return growableList;
  }

  @Override
  public String toString() {
    return name;
  }
}
