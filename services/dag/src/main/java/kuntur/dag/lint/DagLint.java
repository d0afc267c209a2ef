package kuntur.dag.lint;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kuntur.classad.FileNames;
import kuntur.config.Config;
import kuntur.config.Diagnostic;
import kuntur.config.DiagnosticException;
import kuntur.dag.engine.ScriptMacros;
import kuntur.dag.launch.DagConfig;
import kuntur.dag.launch.NodeSubmitDescription;
import kuntur.dag.parser.Dag;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.parser.NodeScript;
import kuntur.dag.parser.NodeVariable;
import kuntur.dag.parser.SubmitDescriptionSource;
import kuntur.os.Shebang;
import kuntur.submit.Submission;

/**
 * Checks a DAG, its scripts, its nodes' submit descriptions, and those of its SUBDAGs that exist.
 */
public final class DagLint {
  /** Beyond this many nodes, only those that differ in more than their VARS' values are checked. */
  private static final int MAX_FULLY_CHECKED_NODES = 2000;

  private static final int MAX_FINDINGS = 100;

  /** A diagnostic's severity, and the nodes to which it applies. */
  private static final class Finding {
    final boolean isError;
    final String firstNode;
    int nodeCount;

    Finding(boolean isError, String firstNode) {
      this.isError = isError;
      this.firstNode = firstNode;
    }
  }

  private final Map<String, String> env;
  private final Map<Diagnostic, Finding> findings = new LinkedHashMap<>();
  private final Set<Object> checkedKeys = new HashSet<>();
  private final List<Path> openFiles = new ArrayList<>();

  private DagLint(Map<String, String> env) {
    this.env = env;
  }

  /** Returns formatted error and warning messages. */
  public static List<String> checkFile(Path directory, String file, Map<String, String> env) {
    DagLint lint = new DagLint(env);
    lint.checkDag(directory, file);
    List<String> messages = new ArrayList<>();
    lint.findings.forEach((diagnostic, finding) -> {
      String moreNodesSuffix =
          finding.nodeCount > 1 ? " and " + (finding.nodeCount - 1) + " more" : "";
      messages.add(
          (finding.isError ? diagnostic.toString() : diagnostic.formatAsWarning())
              + (finding.firstNode.isEmpty()
                  ? ""
                  : "\n  in node " + finding.firstNode + moreNodesSuffix));
    });
    return messages;
  }

  private void addFinding(Diagnostic diagnostic, boolean isError, String nodeName) {
    if (findings.size() < MAX_FINDINGS || findings.containsKey(diagnostic)) {
      findings.computeIfAbsent(diagnostic, _ -> new Finding(isError, nodeName)).nodeCount++;
    }
  }

  private void checkDag(Path directory, String file) {
    openFiles.add(directory.resolve(FileNames.toPath(file)).normalize());
    try {
      Dag dag = Dag.read(directory, List.of(file), false);
      dag.getWarnings().forEach(warning -> addFinding(warning, false, ""));
      dag.findCycle().ifPresent(cycle -> addFinding(cycle, true, ""));
      Config config = DagConfig.load(env, directory, dag.getDirectives().getConfigFile());
      for (DagNodeDefinition node : dag.getNodes()) {
        if (!node.isDone()) {
          checkNode(node, config);
        }
      }
    } catch (DiagnosticException e) {
      e.getDiagnostics().forEach(diagnostic -> addFinding(diagnostic, true, ""));
    } finally {
      openFiles.removeLast();
    }
  }

  private void checkNode(DagNodeDefinition node, Config config) {
    for (NodeScript.ScriptType type : NodeScript.ScriptType.values()) {
      NodeScript script = node.findScript(type);
      if (script != null && checkedKeys.add(List.of(script, node.getDirectory()))) {
        checkScript(node, script);
      }
    }
    SubmitDescriptionSource source = node.getDescriptionSource();
    List<String> variableNames = node.getVariables().stream().map(NodeVariable::name).toList();
    if (node.isNoop()
        || (!checkedKeys.add(List.of(source, node.getDirectory(), variableNames))
            && node.getIndex() >= MAX_FULLY_CHECKED_NODES)) {
      return;
    }
    boolean hasPrecedingSteps =
        !node.getParentDependencies().isEmpty()
            || node.findScript(NodeScript.ScriptType.PRE) != null
            || node.getType() == DagNodeDefinition.NodeType.FINAL;
    if (!Files.isDirectory(node.getDirectory())) {
      addFinding(
          node.createDiagnostic(
              "the directory " + node.getDirectory() + " does not exist",
              "create it, or correct DIR"),
          !hasPrecedingSteps,
          "");
    } else if (source.text() == null
        && !Files.exists(node.getDirectory().resolve(FileNames.toPath(source.file())))) {
      // Earlier nodes often generate a SUBDAG's file.
      if ((node.getType() != DagNodeDefinition.NodeType.SUBDAG || !hasPrecedingSteps)
          && checkedKeys.add(List.of(source, node.getDirectory()))) {
        addFinding(
            node.createDiagnostic(
                source.file() + " does not exist",
                hasPrecedingSteps
                    ? "correct its name, unless an earlier step writes it"
                    : "correct its name"),
            !hasPrecedingSteps,
            "");
      }
    } else if (node.getType() != DagNodeDefinition.NodeType.SUBDAG) {
      checkDescription(new NodeSubmitDescription(node, config, env), hasPrecedingSteps);
    } else if (openFiles.contains(
        node.getDirectory().resolve(FileNames.toPath(source.file())).normalize())) {
      addFinding(
          node.createDiagnostic(source.file() + " is a SUBDAG of itself", "name another file"),
          true,
          "");
    } else if (checkedKeys.add(List.of(source, node.getDirectory()))) {
      checkDag(node.getDirectory(), source.file());
    }
  }

  private void checkScript(DagNodeDefinition node, NodeScript script) {
    String program = script.commandLine().getFirst();
    Path file = node.getDirectory().resolve(FileNames.toPath(program));
    if (!Files.isRegularFile(file) || !Files.isExecutable(file)) {
      addFinding(
          node.createDiagnostic(
              "the "
                  + script.type()
                  + " script "
                  + program
                  + (Files.isRegularFile(file) ? " is not executable" : " does not exist"),
              Files.isRegularFile(file)
                  ? "chmod +x " + program
                  : "give its path relative to the node's directory; PATH is not searched"),
          false,
          "");
    } else if (Shebang.endsInCrlf(file)) {
      addFinding(
          node.createDiagnostic(
              "the "
                  + script.type()
                  + " script "
                  + program
                  + " has Windows line endings, which prevent most scripts from starting",
              "convert it with dos2unix"),
          true,
          "");
    }
    for (String argument : script.commandLine()) {
      if (argument.matches(".*\\$\\(?[A-Za-z].*")
          && !ScriptMacros.isMacro(argument, script.type())) {
        addFinding(
            node.createDiagnostic(
                argument
                    + " is not a macro of "
                    + script.type()
                    + " scripts, so it is passed unexpanded",
                "write a macro such as $NODE as a separate argument"),
            false,
            "");
      }
    }
  }

  private void checkDescription(NodeSubmitDescription description, boolean hasPrecedingSteps) {
    DagNodeDefinition node = description.node();
    List<Diagnostic> warnings = new ArrayList<>();
    try {
      Submission submission =
          description.addNodeMacros(
              description.readSubmission(), 0, node.getDirectory().resolve("nodes.log"));
      try {
        // Earlier steps may create its input files.
        (hasPrecedingSteps ? submission.prependLine("skip_filechecks = true") : submission)
            .validate();
      } finally {
        warnings.addAll(submission.getWarnings());
      }
    } catch (DiagnosticException e) {
      e.getDiagnostics()
          .forEach(diagnostic ->
              addFinding(description.relocateDiagnostic(diagnostic), true, node.getName()));
    }
    for (Diagnostic warning : warnings) {
      // A description in a DAG file needs no queue statement, and VARS may be meant for other
      // nodes.
      boolean isExpected =
          NodeSubmitDescription.isInAddedLine(warning)
              ? warning.cause().contains("uses it") || warning.cause().startsWith("skip_filechecks")
              : warning.file().equals(Submission.STDIN_FILE_NAME) && warning.line() == 0;
      if (!isExpected) {
        Diagnostic relocated = description.relocateDiagnostic(warning);
        addFinding(
            new Diagnostic(
                relocated.file(),
                relocated.line(),
                relocated.column(),
                relocated.source(),
                relocated.cause(),
                relocated.fix().replace("define it,", "set it in a VARS line,")),
            false,
            node.getName());
      }
    }
  }
}
