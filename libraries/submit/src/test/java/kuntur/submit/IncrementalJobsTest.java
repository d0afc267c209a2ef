package kuntur.submit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import kuntur.classad.ClassAd;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Running only the steps whose inputs changed must give what running them all gives. */
class IncrementalJobsTest {
  private static final List<List<String>> COMMANDS_AND_VALUES =
      List.of(
          List.of("arguments", "", "a b", "\"'c d'\""),
          List.of("output", "", "o", "/dev/null"),
          List.of("input", "", "pom.xml"),
          List.of("initialdir", "", "src"),
          List.of("log", "", "l"),
          List.of("request_cpus", "", "1", "4"),
          List.of("request_gpus", "", "0", "2"),
          List.of("gpus_minimum_memory", "", "8G"),
          List.of("request_fpga", "", "0", "1"),
          List.of("request_memory", "", "1", "2G", "1G, 2G"),
          List.of("request_disk", "", "0", "1G", "undefined"),
          List.of("transfer_input_files", "", "pom.xml", "https://example.org/a"),
          List.of("requirements", "", "Arch == \"x\"", "Cpus > 1"),
          List.of("container_image", "", "a.sif", "docker://b"),
          List.of("max_retries", "", "2"),
          List.of("cron_minute", "", "5"),
          List.of("stick_to", "", "Site"),
          List.of("hold", "true", "false"),
          List.of("MY.RequestCpus", "1", "8"));

  @Property(seed = "1", tries = 200)
  void oneStatementWithItemsEqualsOneStatementForEachJob(@ForAll long seed) {
    Random random = new Random(seed);
    List<List<String>> varied = new ArrayList<>(COMMANDS_AND_VALUES);
    varied.removeIf(_ -> random.nextBoolean());
    StringJoiner names = new StringJoiner(",", "queue ", ",last from (\n").add("first");
    varied.forEach(command -> names.add(command.getFirst()));
    StringBuilder singleStatement = new StringBuilder(names.toString());
    StringBuilder separateStatements = new StringBuilder();
    for (int job = 0; job < 6; job++) {
      StringJoiner row = new StringJoiner("\u001f", "x\u001f", "\u001fx\n");
      for (List<String> command : varied) {
        String value = command.get(random.nextInt(1, command.size()));
        row.add(value);
        separateStatements.append(command.getFirst()).append(" = ").append(value).append('\n');
      }
      singleStatement.append(row);
      separateStatements.append("queue\n");
    }

    List<ClassAd> incremental = TestSubmissions.expand(singleStatement + ")").jobs();

    assertThat(incremental)
        .hasSize(6)
        .isEqualTo(TestSubmissions.expand(separateStatements.toString()).jobs());
  }
}
