package kuntur.dag.launch;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import kuntur.classad.Expr;
import kuntur.classad.FileNames;
import kuntur.config.Config;
import kuntur.config.Diagnostic;
import kuntur.dag.engine.RecoveredDagState;
import kuntur.dag.parser.DagDependency;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.parser.NodeVariable;
import kuntur.dag.parser.SubmitDescriptionSource;
import kuntur.submit.Submission;

/** A node's submit description, with its VARS and the other lines that DAGMan adds. */
public record NodeSubmitDescription(
    DagNodeDefinition node, Config config, Map<String, String> env) {
  private static final String ADDED_LINES_FILE_NAME = "<command line>";
  private static final int MAX_PARENT_LIST_LENGTH = 2000;

  /** Reads the description on every call, since a script may just have written it. */
  public Submission readSubmission() {
    SubmitDescriptionSource source = node.getDescriptionSource();
    return source.text() != null
        ? Submission.ofText(source.text(), config, env, node.getDirectory())
        : readSubmission(source.file());
  }

  public Submission readSubmission(String file) {
    return Submission.ofFile(file, config, env, node.getDirectory());
  }

  /** Adds the macros that identify the node, and then its VARS, which may override them. */
  public Submission addNodeMacros(Submission submission, int retryCount, Path nodeLog) {
    String name = DagSubmitPreparer.escapeMacros(node.getName());
    submission
        .requireSingleCluster()
        .prependLine("JOB = " + name)
        .prependLine("RETRY = " + retryCount);
    String parentNames = formatParentNames();
    submission
        .prependLine("DAG_PARENT_NAMES = " + DagSubmitPreparer.escapeMacros(parentNames))
        .prependLine(
            "My.DAGParentNodeNames = "
                + DagSubmitPreparer.escapeMacros(Expr.of(parentNames).toString()));
    submission
        .appendLine("dag_node_name = " + name)
        .appendLine("submit_event_notes = " + RecoveredDagState.LOG_NOTE_PREFIX + name)
        .appendLine("dagman_log = " + DagSubmitPreparer.escapeMacros(FileNames.toString(nodeLog)));
    for (NodeVariable variable : node.getVariables()) {
      boolean isAppended =
          variable.placement() == NodeVariable.Placement.APPEND
              || (variable.placement() == NodeVariable.Placement.DEFAULT
                  && config.getBoolean("DAGMAN_DEFAULT_APPEND_VARS"));
      // A trailing backslash would continue the line onto the next one.
      String line =
          variable.name()
              + " = "
              + variable.value()
              + (variable.value().endsWith("\\") ? "$(KUNTUR_NOTHING:)" : "");
      var _ = isAppended ? submission.appendLine(line) : submission.prependLine(line);
    }
    return submission;
  }

  /** Returns the comma-separated parent names, or an empty string if the list would be too long. */
  private String formatParentNames() {
    Set<String> names = new LinkedHashSet<>();
    int length = 0;
    for (DagDependency dependency : node.getParentDependencies()) {
      if (dependency.parents().size() > MAX_PARENT_LIST_LENGTH / 2) {
        return "";
      }
      for (DagNodeDefinition parent : dependency.parents()) {
        length += parent.getName().length() + 1;
        if (length > MAX_PARENT_LIST_LENGTH) {
          return "";
        }
        names.add(parent.getName());
      }
    }
    return String.join(",", names);
  }

  /** Whether {@code diagnostic} refers to one of the lines that DAGMan added. */
  public static boolean isInAddedLine(Diagnostic diagnostic) {
    return diagnostic.file().equals(ADDED_LINES_FILE_NAME);
  }

  /** Maps {@code diagnostic} to its position in the DAG file, if its line came from there. */
  public Diagnostic relocateDiagnostic(Diagnostic diagnostic) {
    SubmitDescriptionSource source = node.getDescriptionSource();
    Diagnostic location = diagnostic;
    if (isInAddedLine(diagnostic)) {
      location = node.createDiagnostic("", "");
    } else if (diagnostic.file().equals(Submission.STDIN_FILE_NAME)) {
      location = new Diagnostic(source.file(), source.line() + diagnostic.line(), 0, "", "", "");
    }
    return new Diagnostic(
        location.file(),
        location.line(),
        diagnostic.column(),
        diagnostic.source(),
        diagnostic.cause(),
        diagnostic.fix());
  }
}
