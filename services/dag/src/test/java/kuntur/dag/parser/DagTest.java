package kuntur.dag.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DagTest {
  @TempDir Path directory;

  private void writeFile(String name, String text) throws IOException {
    Files.createDirectories(directory.resolve(name).getParent());
    Files.writeString(directory.resolve(name), text);
  }

  private Dag parseDag(String text) throws IOException {
    writeFile("f.dag", text);
    return Dag.read(directory, List.of("f.dag"), false);
  }

  private static List<String> formatDependencies(Dag dag) {
    return dag.getDependencies().stream()
        .map(dependency -> dependency.parents() + ">" + dependency.children())
        .toList();
  }

  @Test
  void allowsForwardReferencesAndAppliesLastDefinition() throws IOException {
    Dag dag =
        parseDag(
            """
            parent A \\
              child B
            VARS A x="own" +Tag = "\\"a\\\\b\\""
            VARS ALL_NODES APPEND X="all"\r
            Retry all_nodes 3 unless-exit 2
            RETRY B 1
            JOB A a.sub DIR "my dir" NOOP
            JOB B b.sub DONE
            FINAL F f.sub\
            """);
    assertThat(formatDependencies(dag)).containsExactly("[A]>[B]");
    DagNodeDefinition a = dag.findNode("A");
    assertThat(a.getVariables())
        .containsExactly(
            new NodeVariable("X", "all", NodeVariable.Placement.APPEND),
            new NodeVariable("My.Tag", "\"a\\b\"", NodeVariable.Placement.DEFAULT));
    assertThat(a.getDirectory()).isEqualTo(directory.resolve("my dir"));
    assertThat(dag.getNodes())
        .extracting(node -> node.getRetryPolicy().maxRetries())
        .containsExactly(3, 1, 0);
    assertThat(dag.getNodes())
        .extracting(DagNodeDefinition::isDone)
        .containsExactly(false, true, false);
  }

  @Test
  void spliceHasOwnNamespaceDirectoryAndCategories() throws IOException {
    writeFile(
        "sub/part.dag",
        "JOB x d\nJOB y own\nSUBMIT-DESCRIPTION own {\nin\n}\nJOB z outer\nPARENT x CHILD y z\nCATEGORY x c\nCATEGORY y +all\nMAXJOBS c 1\n"
            + "SUBMIT-DESCRIPTION d {\nin\n}\nPIN_OUT y 1\nPIN_IN x 1");
    writeFile(
        "more", "JOB top d\nSUBMIT-DESCRIPTION d @=e\nout\n@e\nSUBMIT-DESCRIPTION outer {\nfar\n}");
    Dag dag =
        parseDag(
            "SPLICE L part.dag DIR sub\nSPLICE R part.dag DIR sub\nINCLUDE more\nPARENT L CHILD top\nPARENT top CHILD R\nMAXJOBS L+c 7\nCONNECT L R");
    assertThat(formatDependencies(dag)).contains("[L+y, L+z]>[top]", "[top]>[R+x]", "[L+y]>[R+x]");
    assertThat(dag.findNode("R+x").getDirectory()).isEqualTo(directory.resolve("sub"));
    assertThat(List.of("L+y", "L+z", "L+x"))
        .extracting(name -> dag.findNode(name).getDescriptionSource().text())
        .containsExactly("in\n", "far\n", "out\n");
    assertThat(List.of("L+x", "R+x"))
        .extracting(name -> dag.getCategoryLimit(dag.findNode(name).getCategory()))
        .containsExactly(7, 1);
    assertThat(dag.getWarnings())
        .singleElement()
        .asString()
        .contains("more has a description d too");
    assertThat(dag.findNode("L+y").getCategory()).isEqualTo("+all");
  }

  @Test
  void storesManyToManyDependencyOnce() throws IOException {
    Function<String, String> names =
        prefix ->
            IntStream.range(0, 5000).mapToObj(i -> prefix + i).collect(Collectors.joining(" "));
    String jobs = (names.apply("p") + " " + names.apply("c")).replaceAll("(\\w+) ?", "JOB $1 s\n");
    Dag dag = parseDag(jobs + "PARENT " + names.apply("p") + " CHILD " + names.apply("c"));
    assertThat(dag.getDependencies()).hasSize(1);
    assertThat(dag.getNodes())
        .allMatch(
            node -> node.getParentDependencies().size() + node.getChildDependencies().size() == 1);
    assertThat(dag.findCycle()).isEmpty();
  }

  @Test
  void reportsCyclePath() throws IOException {
    Dag dag =
        parseDag(
            "JOB end s\nJOB A s\nJOB B s\nJOB C s\nJOB top s\nPARENT top C CHILD A\nPARENT A CHILD B\nPARENT B CHILD C end");
    assertThat(dag.findCycle().orElseThrow().cause()).endsWith(": B -> C -> A -> B");
  }

  @Test
  void rejectsBinaryFileWithOneError() {
    assertThatThrownBy(() -> parseDag("ELF\0\1x\nmore\n"))
        .hasMessage("f.dag: this is not a text file\n  fix: name a DAG file");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          PARENT alpha CHILD alpah => did you mean alpha?
          PARENT alpha => ends before CHILD
          JOB alpha b => is already in use
          JOB child b => cannot be a name
          RETYR alpha 1 => did you mean RETRY?
          RETRY alpha 99999999999 => cannot be a number of retries
          VARS alpha x=1 => not in double quotes
          VARS alpha x="1 => no closing quote
          JOB b { => is not terminated
          INCLUDE f.dag => includes itself
          SPLICE s f.dag => includes itself
          SPLICE s none.dag => cannot read
          SCRIPT SOON alpha x => PRE or POST or HOLD
          REJECT => must not run
          """)
  void reportsErrorWithLineNumber(String line, String expectedMessage) {
    assertThatThrownBy(() -> parseDag("JOB alpha a\n" + line))
        .hasMessageContaining("f.dag:2: ")
        .hasMessageContaining(expectedMessage);
  }
}
