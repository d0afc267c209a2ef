package kuntur.dag.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.UnaryOperator;
import kuntur.classad.FileNames;
import kuntur.dag.engine.NodeExecution;
import kuntur.dag.engine.WorkflowStateMachine;
import kuntur.dag.parser.Dag;
import kuntur.dag.parser.DagDependency;
import kuntur.dag.parser.DagDirectives;

/** Writes the Graphviz file that the DOT command names. */
public final class DotFile {
  /** A dependency with more edges than this is drawn through a junction point. */
  private static final int MAX_DIRECT_EDGES = 100;

  private DotFile() {}

  public static void write(
      DagDirectives.DotDirective directive, Dag dag, WorkflowStateMachine workflow, Instant now)
      throws IOException {
    Path path = directive.file();
    for (int number = 0;
        !directive.isOverwritten() && (number == 0 || Files.exists(path));
        number++) {
      path = FileNames.toPath(FileNames.toString(directive.file()) + "." + number);
    }
    String header = directive.header() == null ? "" : Files.readString(directive.header());
    BufferedLineWriter.replaceAtomically(
        path,
        writer -> {
          writer.append(
              "digraph DAG {\n    label=\"DAGMan Job status at "
                  + now.truncatedTo(ChronoUnit.SECONDS)
                  + "\";\n\n"
                  + header);
          workflow
              .getNodes()
              .forEach(node ->
                  writer.append(
                      "    "
                          + quoteString(node.getName())
                          + " ["
                          + formatNodeAttributes(node)
                          + "];\n"));
          for (DagDependency dependency : dag.getDependencies()) {
            List<String> parents =
                dependency.parents().stream().map(node -> quoteString(node.getName())).toList();
            List<String> children =
                dependency.children().stream().map(node -> quoteString(node.getName())).toList();
            if ((long) parents.size() * children.size()
                > Math.max(MAX_DIRECT_EDGES, parents.size() + children.size())) {
              List<String> junction = List.of(quoteString("link " + dependency.index()));
              writer.append("    " + junction.getFirst() + " [shape=point];\n");
              writeEdges(writer, parents, junction);
              writeEdges(writer, junction, children);
            } else {
              writeEdges(writer, parents, children);
            }
          }
          writer.append("}\n");
        });
  }

  private static void writeEdges(BufferedLineWriter writer, List<String> from, List<String> to) {
    from.forEach(tail -> to.forEach(head -> writer.append("    " + tail + " -> " + head + ";\n")));
  }

  private static String formatNodeAttributes(NodeExecution node) {
    UnaryOperator<String> label =
        stateLabel -> "label=" + quoteString(node.getName() + " (" + stateLabel + ")");
    return switch (node.getState()) {
      case NOT_READY, READY, FUTILE -> "shape=ellipse " + label.apply("I");
      case PRERUN -> "shape=ellipse " + label.apply("Pre") + " style=dotted";
      case SUBMITTED -> "shape=ellipse " + label.apply("R") + " peripheries=2";
      case POSTRUN -> "shape=ellipse " + label.apply("Post") + " style=dotted";
      case DONE -> "shape=ellipse " + label.apply("Done") + " style=bold";
      case ERROR -> "shape=box " + label.apply("E");
    };
  }

  private static String quoteString(String name) {
    return '"' + name.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
