package kuntur.dag.parser;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The workflow-level settings in a DAG's files. Those in a splice are ignored. */
public final class DagDirectives {
  /** A NODE_STATUS_FILE line. */
  public record StatusFileDirective(Path file, int intervalSeconds, boolean alwaysUpdate) {}

  /** A DOT line. */
  public record DotDirective(
      Path file, boolean isUpdated, boolean isOverwritten, @Nullable Path header) {}

  @Nullable Path configFile;
  @Nullable Path jobStateLog;
  @Nullable StatusFileDirective statusFile;
  @Nullable DotDirective dot;
  final List<String> jobAttributes = new ArrayList<>();
  final List<String> inheritedVariables = new ArrayList<>();
  final List<String> environmentAssignments = new ArrayList<>();

  DagDirectives() {}

  public Optional<Path> getConfigFile() {
    return Optional.ofNullable(configFile);
  }

  public Optional<Path> getJobStateLog() {
    return Optional.ofNullable(jobStateLog);
  }

  public Optional<StatusFileDirective> getStatusFile() {
    return Optional.ofNullable(statusFile);
  }

  public Optional<DotDirective> getDot() {
    return Optional.ofNullable(dot);
  }

  /** Returns the SET_JOB_ATTR assignments for DAGMan's own job, each as {@code Name = value}. */
  public List<String> getJobAttributes() {
    return jobAttributes;
  }

  /** Returns the variable names of all ENV GET commands. */
  public List<String> getInheritedVariables() {
    return inheritedVariables;
  }

  /** The text of each ENV SET. */
  public List<String> getEnvironmentAssignments() {
    return environmentAssignments;
  }
}
