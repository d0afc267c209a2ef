package kuntur.dag.parser;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import kuntur.classad.FileNames;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.SpellingSuggester;

/** Parses the DAG commands that configure declared nodes or the whole workflow. */
final class DagCommandParser {
  private static final int MAX_EXIT_CODE = 255;
  private static final int DEFAULT_STATUS_INTERVAL_SECONDS = 60;
  private static final int MAX_SUGGESTION_CANDIDATES = 10_000;
  private static final List<String> KEYWORDS =
      DelimitedLists.split(
          "JOB FINAL SERVICE PROVISIONER SUBDAG SPLICE SUBMIT-DESCRIPTION INCLUDE PARENT VARS SCRIPT RETRY PRE_SKIP "
              + "ABORT-DAG-ON PRIORITY CATEGORY MAXJOBS DONE SAVE_POINT_FILE CONFIG ENV SET_JOB_ATTR DOT NODE_STATUS_FILE JOBSTATE_LOG");

  private final Dag dag;

  /** Interns macro and category names: even a million VARS lines use few distinct names. */
  private final Map<String, String> internedNames = new HashMap<>();

  DagCommandParser(Dag dag) {
    this.dag = dag;
  }

  void applyStatement(DagStatement statement, SpliceScope scope) {
    switch (statement.keyword) {
      case "PARENT" -> parseDependency(statement, scope);
      case "VARS" -> parseVars(statement, scope);
      case "SCRIPT" -> parseScript(statement, scope);
      case "RETRY" ->
          setOnNodes(
              parseTargetNodes(statement, scope),
              parseRetry(statement),
              (node, retry) -> node.retryPolicy = retry);
      case "PRIORITY" ->
          setOnNodes(
              parseTargetNodes(statement, scope),
              statement.nextInt("a priority"),
              (node, priority) -> node.priority = priority);
      case "PRE_SKIP" ->
          setOnNodes(
              parseTargetNodes(statement, scope),
              statement.nextInt("an exit code", 1, MAX_EXIT_CODE),
              (node, exitCode) -> node.getMutableOptionalFields().preSkipCode = exitCode);
      case "ABORT_DAG_ON" ->
          setOnNodes(
              parseTargetNodes(statement, scope),
              parseAbortRule(statement),
              (node, abort) -> node.getMutableOptionalFields().abortRule = abort);
      case "CATEGORY" ->
          setOnNodes(
              parseTargetNodes(statement, scope),
              internName(scope.qualifyCategory(statement.nextToken("a category"))),
              (node, name) -> node.category = name);
      case "MAXJOBS" ->
          dag.categoryLimits.put(
              scope.qualifyCategory(statement.nextToken("a category")),
              statement.nextInt("a limit", 0, Integer.MAX_VALUE));
      case "DONE" ->
          requireOrdinaryNode(statement, scope, statement.nextToken("a node's name")).isDone = true;
      case "SAVE_POINT_FILE" -> parseSavePoint(statement, scope);
      case "PIN_IN", "PIN_OUT" -> parsePin(statement, scope);
      case "CONNECT" -> parseConnect(statement, scope);
      case "REJECT" ->
          throw statement.createException(
              "this DAG is marked as one that must not run", "remove this line to run it");
      default ->
          parseDirective(
              statement,
              scope.directory,
              scope.isSplice ? new DagDirectives() : dag.getDirectives());
    }
    statement.expectEnd();
  }

  private static <T> void setOnNodes(
      List<DagNodeDefinition> nodes, T value, BiConsumer<DagNodeDefinition, T> setter) {
    nodes.forEach(node -> setter.accept(node, value));
  }

  private String internName(String name) {
    return internedNames.computeIfAbsent(name, _ -> name);
  }

  private List<DagNodeDefinition> parseTargetNodes(DagStatement statement, SpliceScope scope) {
    return statement.acceptKeyword("ALL_NODES")
        ? scope.nodes.stream().filter(DagNodeDefinition::isOrdinary).toList()
        : List.of(requireNode(statement, scope, statement.nextToken("a node's name")));
  }

  private DagNodeDefinition requireNode(DagStatement statement, SpliceScope scope, String name) {
    DagNodeDefinition node = dag.findNode(scope.qualifyNodeName(name));
    if (node != null) {
      return node;
    } else if (scope.splices.containsKey(name)) {
      throw statement.createException(
          name + " is a splice, and " + statement.keyword + " is for nodes",
          "put this line in the splice's file, or use SUBDAG EXTERNAL");
    }
    List<String> knownNames =
        scope.nodes.stream()
            .limit(MAX_SUGGESTION_CANDIDATES)
            .map(other -> other.getName().substring(scope.prefix.length()))
            .toList();
    throw statement.createException(
        "there is no node " + name,
        SpellingSuggester.findClosest(name, knownNames)
            .map(suggestion -> "did you mean " + suggestion + "?")
            .orElse("declare it with JOB " + name + " FILE"));
  }

  private DagNodeDefinition requireOrdinaryNode(
      DagStatement statement, SpliceScope scope, String name) {
    DagNodeDefinition node = requireNode(statement, scope, name);
    if (!node.isOrdinary()) {
      throw statement.createException(
          name
              + " is a "
              + node.getType()
              + " node, which DAGMan schedules independently of other nodes",
          "remove it from this line");
    }
    return node;
  }

  private void parseDependency(DagStatement statement, SpliceScope scope) {
    List<DagNodeDefinition> parents = new ArrayList<>();
    List<DagNodeDefinition> children = new ArrayList<>();
    if (statement.acceptKeyword("CHILD")) {
      throw statement.createException("no parent comes before CHILD", "name at least one");
    }
    while (!statement.acceptKeyword("CHILD")) {
      addEndpointNodes(
          statement, scope, statement.nextToken("CHILD"), parents, splice -> splice.terminalNodes);
    }
    do {
      addEndpointNodes(
          statement,
          scope,
          statement.nextToken("a child's name"),
          children,
          splice -> splice.initialNodes);
    } while (statement.hasNext());
    addDependency(parents, children);
  }

  private void addEndpointNodes(
      DagStatement statement,
      SpliceScope scope,
      String name,
      List<DagNodeDefinition> endpointNodes,
      Function<SpliceScope, List<DagNodeDefinition>> getBoundaryNodes) {
    SpliceScope splice = scope.splices.get(name);
    if (splice == null) {
      endpointNodes.add(requireOrdinaryNode(statement, scope, name));
    } else {
      endpointNodes.addAll(getBoundaryNodes.apply(splice));
    }
  }

  private void addDependency(List<DagNodeDefinition> parents, List<DagNodeDefinition> children) {
    if (!parents.isEmpty() && !children.isEmpty()) {
      DagDependency dependency =
          new DagDependency(dag.dependencies.size(), List.copyOf(parents), List.copyOf(children));
      dag.dependencies.add(dependency);
      parents.forEach(parent -> parent.addChildDependency(dependency));
      children.forEach(child -> child.addParentDependency(dependency));
    }
  }

  private void parsePin(DagStatement statement, SpliceScope scope) {
    DagNodeDefinition node =
        requireOrdinaryNode(statement, scope, statement.nextToken("a node's name"));
    (statement.keyword.equals("PIN_IN") ? scope.pinsIn : scope.pinsOut)
        .computeIfAbsent(statement.nextInt("a pin", 1, Integer.MAX_VALUE), _ -> new ArrayList<>())
        .add(node);
  }

  private void parseConnect(DagStatement statement, SpliceScope scope) {
    SpliceScope from = scope.splices.get(statement.nextToken("a splice's name"));
    SpliceScope to = scope.splices.get(statement.nextToken("a second splice's name"));
    if (from == null || to == null || !from.pinsOut.keySet().equals(to.pinsIn.keySet())) {
      throw statement.line.createException(
          "CONNECT needs two splices with matching pins",
          "give the second a PIN_IN for each PIN_OUT of the first");
    }
    from.pinsOut.forEach(
        (pin, parents) -> addDependency(parents, requireNonNull(to.pinsIn.get(pin))));
  }

  private void parseVars(DagStatement statement, SpliceScope scope) {
    List<DagNodeDefinition> nodes = parseTargetNodes(statement, scope);
    NodeVariable.Placement placement =
        statement.acceptKeyword("PREPEND")
            ? NodeVariable.Placement.PREPEND
            : statement.acceptKeyword("APPEND")
                ? NodeVariable.Placement.APPEND
                : NodeVariable.Placement.DEFAULT;
    do {
      Map.Entry<String, String> assignment = statement.nextAssignment();
      String name =
          assignment.getKey().startsWith("+")
              ? "My." + assignment.getKey().substring(1)
              : assignment.getKey();
      if (MacroCharacterClasses.startsWithIgnoreCase(name, "queue")) {
        throw statement.createException("a macro's name cannot start with queue", "choose another");
      }
      setOnNodes(
          nodes,
          new NodeVariable(internName(name), assignment.getValue(), placement),
          DagNodeDefinition::addVariable);
    } while (statement.hasNext());
  }

  private void parseScript(DagStatement statement, SpliceScope scope) {
    NodeScript.Deferral deferral =
        statement.acceptKeyword("DEFER")
            ? new NodeScript.Deferral(
                statement.nextInt("an exit code"),
                statement.nextInt("a number of seconds", 0, Integer.MAX_VALUE))
            : null;
    NodeScript.OutputCapture capture = null;
    if (statement.acceptKeyword("DEBUG")) {
      String file = statement.nextToken("a file's name");
      String streams = statement.nextKeyword("STDOUT", "STDERR", "ALL");
      capture =
          new NodeScript.OutputCapture(file, !streams.equals("STDERR"), !streams.equals("STDOUT"));
    }
    NodeScript.ScriptType type =
        NodeScript.ScriptType.valueOf(statement.nextKeyword("PRE", "POST", "HOLD"));
    List<DagNodeDefinition> nodes = parseTargetNodes(statement, scope);
    NodeScript script =
        new NodeScript(
            type,
            List.copyOf(DelimitedLists.split(statement.consumeRemainder("a program"), " \t")),
            deferral,
            capture);
    nodes.forEach(node -> node.getMutableOptionalFields().scripts.put(type, script));
  }

  static DagNodeDefinition.RetryPolicy parseRetry(DagStatement statement) {
    int maxRetries = statement.nextInt("a number of retries", 0, Integer.MAX_VALUE);
    return new DagNodeDefinition.RetryPolicy(
        maxRetries,
        statement.acceptKeyword("UNLESS_EXIT") ? statement.nextInt("an exit code") : null);
  }

  private static DagNodeDefinition.AbortRule parseAbortRule(DagStatement statement) {
    int exitCode = statement.nextInt("an exit code");
    return new DagNodeDefinition.AbortRule(
        exitCode,
        statement.acceptKeyword("RETURN")
            ? statement.nextInt("an exit code", 0, MAX_EXIT_CODE)
            : exitCode & MAX_EXIT_CODE);
  }

  private void parseSavePoint(DagStatement statement, SpliceScope scope) {
    DagNodeDefinition node = requireNode(statement, scope, statement.nextToken("a node's name"));
    String name =
        statement.hasNext()
            ? statement.nextToken("")
            : node.getName()
                + "-"
                + FileNames.toString(FileNames.toPath(statement.line.file()).getFileName())
                + ".save";
    node.getMutableOptionalFields().saveFile = Dag.resolveSaveFile(scope.directory, name);
  }

  private static void parseDirective(
      DagStatement statement, Path directory, DagDirectives directives) {
    switch (statement.keyword) {
      case "CONFIG" -> {
        Path file =
            directory.resolve(FileNames.toPath(statement.nextToken("a file's name"))).normalize();
        if (directives.configFile != null && !directives.configFile.equals(file)) {
          throw statement.createException(
              "a workflow has one CONFIG file, and "
                  + directives.configFile
                  + " is already specified",
              "merge the two");
        }
        directives.configFile = file;
      }
      case "ENV" -> {
        if (statement.nextKeyword("GET", "SET").equals("GET")) {
          directives.inheritedVariables.addAll(
              DelimitedLists.split(statement.consumeRemainder("a variable's name")));
        } else {
          directives.environmentAssignments.add(statement.consumeRemainder("NAME=VALUE"));
        }
      }
      case "SET_JOB_ATTR" -> {
        String assignment = statement.consumeRemainder("Name = value");
        if (!assignment.matches("\\w+\\s*=.+")) {
          throw statement.createException(
              "this is not an attribute and its value", "write Name = value");
        }
        directives.jobAttributes.add(assignment);
      }
      case "JOBSTATE_LOG" ->
          directives.jobStateLog =
              requireNonNullElse(
                  directives.jobStateLog,
                  directory.resolve(FileNames.toPath(statement.nextToken("a file's name"))));
      case "NODE_STATUS_FILE" ->
          directives.statusFile =
              requireNonNullElse(
                  directives.statusFile,
                  new DagDirectives.StatusFileDirective(
                      directory.resolve(FileNames.toPath(statement.nextToken("a file's name"))),
                      statement.hasNextInt()
                          ? statement.nextInt("a number of seconds")
                          : DEFAULT_STATUS_INTERVAL_SECONDS,
                      statement.acceptKeyword("ALWAYS_UPDATE")));
      case "DOT" -> directives.dot = parseDot(statement, directory);
      default ->
          throw statement.createException(
              "this is not a command of DAG files",
              SpellingSuggester.findClosest(statement.keyword, KEYWORDS)
                  .map(suggestion -> "did you mean " + suggestion + "?")
                  .orElse("start the line with # to make it a comment"));
    }
  }

  private static DagDirectives.DotDirective parseDot(DagStatement statement, Path directory) {
    Path file = directory.resolve(FileNames.toPath(statement.nextToken("a file's name")));
    boolean updates = false;
    boolean overwrites = true;
    Path header = null;
    while (statement.hasNext()) {
      String keyword =
          statement.nextKeyword("UPDATE", "DONT_UPDATE", "OVERWRITE", "DONT_OVERWRITE", "INCLUDE");
      switch (keyword) {
        case "INCLUDE" ->
            header = directory.resolve(FileNames.toPath(statement.nextToken("a file's name")));
        case "UPDATE", "DONT_UPDATE" -> updates = keyword.equals("UPDATE");
        default -> overwrites = keyword.equals("OVERWRITE");
      }
    }
    return new DagDirectives.DotDirective(file, updates, overwrites, header);
  }
}
