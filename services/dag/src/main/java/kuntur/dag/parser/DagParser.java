package kuntur.dag.parser;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import kuntur.classad.FileNames;
import kuntur.config.Diagnostic;
import kuntur.config.DiagnosticException;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.os.OsException;
import org.jspecify.annotations.Nullable;

/**
 * Parses a workflow's files in two passes: first the node declarations, then the commands that
 * refer to nodes. A line may therefore name a node that is declared after it.
 */
final class DagParser {
  private static final int MAX_ERRORS = 20;
  private static final int MAX_NESTING_DEPTH = 100;
  private static final Set<String> RESERVED_NAMES = Set.of("parent", "child", "all_nodes");

  private final Dag dag;
  private final Path directory;
  private final DagCommandParser commandParser;
  private final List<Diagnostic> errors = new ArrayList<>();
  private final List<Path> openFiles = new ArrayList<>();
  private final Map<String, SubmitDescriptionSource> submitFiles = new HashMap<>();

  DagParser(Dag dag, Path directory) {
    this.dag = dag;
    this.directory = directory;
    commandParser = new DagCommandParser(dag);
  }

  void parseFile(Path file, SpliceScope scope) {
    parseFile(file, scope, null);
    resolveDescriptions(scope, Map.of());
  }

  private void parseFile(Path file, SpliceScope scope, @Nullable DagStatement includingStatement) {
    if (forEachStatement(
        file, includingStatement, statement -> applyDeclaration(statement, scope))) {
      forEachStatement(file, includingStatement, statement -> applyCommand(statement, scope));
    }
  }

  /**
   * Resolves nodes' references to named descriptions. An outer file's description overrides a
   * splice's.
   */
  private void resolveDescriptions(
      SpliceScope scope, Map<String, SubmitDescriptionSource> outerDescriptions) {
    Map<String, SubmitDescriptionSource> descriptionsByName = new HashMap<>(scope.descriptions);
    outerDescriptions.forEach((name, description) -> {
      SubmitDescriptionSource overridden = descriptionsByName.put(name, description);
      if (overridden != null && !Objects.equals(overridden.text(), description.text())) {
        dag.warnings.add(
            new Diagnostic(
                overridden.file(),
                overridden.line(),
                0,
                "",
                description.file() + " has a description " + name + " too, which is the one used",
                "give this one another name"));
      }
    });
    for (DagNodeDefinition node : scope.nodes) {
      if (node.getType() != DagNodeDefinition.NodeType.SUBDAG
          && node.descriptionSource.text() == null) {
        node.descriptionSource =
            descriptionsByName.getOrDefault(node.descriptionSource.file(), node.descriptionSource);
      }
    }
    scope.splices.values().forEach(splice -> resolveDescriptions(splice, descriptionsByName));
  }

  void parseRescueFile(Path file, boolean keepRetries) {
    forEachStatement(
        file,
        null,
        statement -> {
          if (!statement.keyword.equals("DONE") && !statement.keyword.equals("RETRY")) {
            throw statement.createException(
                "a rescue file has only DONE and RETRY lines", "remove this line");
          }
          String name = statement.nextToken("a node's name");
          DagNodeDefinition node = dag.findNode(name);
          if (node == null) {
            dag.warnings.add(
                statement.createDiagnostic(
                    "the DAG no longer has a node " + name, "remove this line"));
          } else if (statement.keyword.equals("DONE")) {
            node.isDone = node.isOrdinary();
          } else if (keepRetries) {
            node.retryPolicy = DagCommandParser.parseRetry(statement);
          }
        });
  }

  void throwIfErrors() {
    if (!errors.isEmpty()) {
      throw new DiagnosticException(Diagnostic.sortAndDeduplicate(errors));
    }
  }

  /**
   * Runs {@code action} on each statement of {@code file}. Returns whether the whole file was read.
   */
  private boolean forEachStatement(
      Path file, @Nullable DagStatement includingStatement, Consumer<DagStatement> action) {
    String name =
        FileNames.toString(
            file.startsWith(directory) && !file.normalize().equals(directory)
                ? directory.relativize(file)
                : file);
    if (includingStatement != null
        && (openFiles.contains(file.normalize()) || openFiles.size() == MAX_NESTING_DEPTH)) {
      errors.add(
          includingStatement.createDiagnostic(
              name + " includes itself recursively", "remove this line"));
      return false;
    }
    openFiles.add(file.normalize());
    try (DagStatementReader reader = new DagStatementReader(file, name)) {
      dag.remainingBytes -= Files.size(file);
      if (dag.remainingBytes < 0) {
        throw new IOException("the workflow is too large to be read here");
      }
      while (errors.size() < MAX_ERRORS) {
        DagStatement statement = reader.readStatement();
        if (statement == null) {
          return true;
        }
        runCollectingErrors(statement, action);
      }
    } catch (DiagnosticException e) {
      errors.addAll(e.getDiagnostics());
    } catch (IOException e) {
      String message = "cannot read " + OsException.of(name, e).getMessage();
      String fix = "check the file's name and its permissions";
      errors.add(
          includingStatement == null
              ? Diagnostic.of(name, message, fix)
              : includingStatement.createDiagnostic(message, fix));
    } finally {
      openFiles.removeLast();
    }
    return false;
  }

  private void runCollectingErrors(DagStatement statement, Consumer<DagStatement> action) {
    try {
      action.accept(statement);
    } catch (DiagnosticException e) {
      errors.addAll(e.getDiagnostics());
    } catch (InvalidPathException e) {
      errors.add(statement.createDiagnostic("this is not a valid file name", e.getReason()));
    }
  }

  private void applyDeclaration(DagStatement statement, SpliceScope scope) {
    switch (statement.keyword) {
      case "JOB", "NODE" -> parseNode(statement, scope, DagNodeDefinition.NodeType.JOB);
      case "FINAL", "SERVICE", "PROVISIONER" ->
          parseNode(statement, scope, DagNodeDefinition.NodeType.valueOf(statement.keyword));
      case "SUBDAG" -> {
        statement.nextKeyword("EXTERNAL");
        parseNode(statement, scope, DagNodeDefinition.NodeType.SUBDAG);
      }
      case "SPLICE" -> parseSplice(statement, scope);
      case "SUBMIT_DESCRIPTION" -> parseSubmitDescription(statement, scope);
      case "INCLUDE" ->
          parseInclude(statement, scope, included -> applyDeclaration(included, scope));
      default -> {}
    }
  }

  private void applyCommand(DagStatement statement, SpliceScope scope) {
    switch (statement.keyword) {
      case "JOB",
          "NODE",
          "FINAL",
          "SERVICE",
          "PROVISIONER",
          "SUBDAG",
          "SPLICE",
          "SUBMIT_DESCRIPTION" -> {}
      case "INCLUDE" -> parseInclude(statement, scope, included -> applyCommand(included, scope));
      default -> commandParser.applyStatement(statement, scope);
    }
  }

  private void parseInclude(
      DagStatement statement, SpliceScope scope, Consumer<DagStatement> action) {
    forEachStatement(
        scope.directory.resolve(FileNames.toPath(statement.nextToken("a file's name"))),
        statement,
        action);
    statement.expectEnd();
  }

  private String parseUniqueName(DagStatement statement, SpliceScope scope) {
    String name = statement.nextToken("a name");
    if (RESERVED_NAMES.contains(MacroCharacterClasses.toKey(name))
        || name.indexOf(' ') >= 0
        || name.indexOf('\t') >= 0) {
      throw statement.createException(
          "\"" + name + "\" cannot be a name",
          "choose a single token other than PARENT, CHILD and ALL_NODES");
    } else if (dag.nodesByName.containsKey(scope.qualifyNodeName(name))
        || scope.splices.containsKey(name)) {
      throw statement.createException(
          "the name " + name + " is already in use", "give each node and splice a unique name");
    } else if (dag.nodes.size() == Dag.MAX_NODES) {
      throw statement.createException(
          "a DAG may have at most " + Dag.MAX_NODES + " nodes", "split it with SUBDAG EXTERNAL");
    }
    return name;
  }

  private void parseNode(
      DagStatement statement, SpliceScope scope, DagNodeDefinition.NodeType type) {
    String name = scope.qualifyNodeName(parseUniqueName(statement, scope));
    String file =
        statement.nextToken(
            type == DagNodeDefinition.NodeType.SUBDAG ? "a DAG file" : "a submit description");
    SubmitDescriptionSource description =
        statement.inlineDescription != null
            ? createInlineDescription(statement)
            : submitFiles.computeIfAbsent(file, _ -> new SubmitDescriptionSource(file, 0, null));
    DagNodeDefinition node =
        new DagNodeDefinition(
            dag.nodes.size(), name, type, statement.line, description, scope.directory);
    dag.nodes.add(node);
    dag.nodesByName.put(name, node);
    scope.nodes.add(node);
    if (type == DagNodeDefinition.NodeType.FINAL
        || type == DagNodeDefinition.NodeType.PROVISIONER) {
      if (scope.isSplice || dag.singletonNodes.putIfAbsent(type, node) != null) {
        throw statement.line.createException(
            "a workflow has one " + type + " node at most, and a splice has none",
            "make this one a JOB");
      }
    }
    while (statement.hasNext()) {
      switch (node.isOrdinary()
          ? statement.nextKeyword("DIR", "NOOP", "DONE")
          : statement.nextKeyword("DIR", "NOOP")) {
        case "DIR" ->
            node.directory =
                scope.directory.resolve(FileNames.toPath(statement.nextToken("a directory")));
        case "NOOP" -> node.isNoop = true;
        default -> node.isDone = true;
      }
    }
  }

  private static SubmitDescriptionSource createInlineDescription(DagStatement statement) {
    return new SubmitDescriptionSource(
        statement.line.file(), statement.line.number(), statement.inlineDescription);
  }

  private void parseSubmitDescription(DagStatement statement, SpliceScope scope) {
    String name = statement.nextToken("a name");
    if (statement.inlineDescription == null) {
      throw statement.createException(
          "no description follows this name", "put { after it, and } on a line below the commands");
    }
    SubmitDescriptionSource previous =
        scope.descriptions.putIfAbsent(name, createInlineDescription(statement));
    if (previous != null && !Objects.equals(previous.text(), statement.inlineDescription)) {
      dag.warnings.add(
          statement.createDiagnostic(
              "there is a description " + name + " already, which is the one used",
              "give this one another name"));
    }
  }

  private void parseSplice(DagStatement statement, SpliceScope outerScope) {
    String name = parseUniqueName(statement, outerScope);
    String file = statement.nextToken("a DAG file");
    Path baseDirectory =
        statement.acceptKeyword("DIR")
            ? outerScope.directory.resolve(FileNames.toPath(statement.nextToken("a directory")))
            : outerScope.directory;
    SpliceScope spliceScope = new SpliceScope(outerScope.prefix + name + "+", baseDirectory, true);
    outerScope.splices.put(name, spliceScope);
    statement.expectEnd();
    int firstNodeIndex = dag.nodes.size();
    parseFile(baseDirectory.resolve(file), spliceScope, statement);
    List<DagNodeDefinition> spliceNodes = dag.nodes.subList(firstNodeIndex, dag.nodes.size());
    spliceScope.initialNodes =
        spliceNodes.stream()
            .filter(node -> node.isOrdinary() && node.getParentDependencies().isEmpty())
            .toList();
    spliceScope.terminalNodes =
        spliceNodes.stream()
            .filter(node -> node.isOrdinary() && node.getChildDependencies().isEmpty())
            .toList();
  }
}
