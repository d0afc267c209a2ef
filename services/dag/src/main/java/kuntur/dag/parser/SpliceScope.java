package kuntur.dag.parser;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The namespace of one DAG file or splice, including the files that it includes. */
final class SpliceScope {
  final String prefix;
  final Path directory;
  final boolean isSplice;

  /** The nodes declared directly in this scope, to which ALL_NODES refers. */
  final List<DagNodeDefinition> nodes = new ArrayList<>();

  final Map<String, SubmitDescriptionSource> descriptions = new HashMap<>();
  final Map<String, SpliceScope> splices = new LinkedHashMap<>();
  final NavigableMap<Integer, List<DagNodeDefinition>> pinsIn = new TreeMap<>();
  final NavigableMap<Integer, List<DagNodeDefinition>> pinsOut = new TreeMap<>();

  /** The nodes that had no parents when the splice had been parsed. */
  List<DagNodeDefinition> initialNodes = List.of();

  /** The nodes that had no children when the splice had been parsed. */
  List<DagNodeDefinition> terminalNodes = List.of();

  SpliceScope(String prefix, Path directory, boolean isSplice) {
    this.prefix = prefix;
    this.directory = directory;
    this.isSplice = isSplice;
  }

  String qualifyNodeName(String name) {
    return prefix.isEmpty() ? name : prefix + name;
  }

  /** A category that starts with a plus is shared between splices. */
  String qualifyCategory(String name) {
    return name.startsWith("+") || !isSplice ? name : prefix + name;
  }
}
