package kuntur.cli.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One line of a {@code .jsonl} file of cases. */
public record RecordedCase(JsonNode json) {
  /** Reads files under {@code kuntur/cli}, such as {@code submit/traps.jsonl}. */
  public static List<RecordedCase> load(String directory, String... files) throws IOException {
    List<RecordedCase> cases = new ArrayList<>();
    for (String file : files) {
      try (InputStream in =
          RecordedCase.class.getResourceAsStream("/kuntur/cli/" + directory + "/" + file)) {
        new ObjectMapper()
            .readerFor(JsonNode.class)
            .<JsonNode>readValues(in)
            .forEachRemaining(json -> cases.add(new RecordedCase(json)));
      }
    }
    return cases;
  }

  /** Creates a workspace with the case's files, environment and standard input. */
  public TestWorkspace createWorkspace(Path directory) throws IOException {
    TestWorkspace workspace = new TestWorkspace(directory);
    for (Map.Entry<String, JsonNode> file : json.path("files").properties()) {
      workspace.writeFile(
          file.getKey(), file.getValue().asText().replace("{DIR}", directory.toString()));
    }
    json.path("env")
        .properties()
        .forEach(entry -> workspace.env.put(entry.getKey(), entry.getValue().asText()));
    workspace.input = json.path("stdin").asText();
    return workspace;
  }

  public List<String> operands(String field) {
    return json.path(field).valueStream().map(JsonNode::asText).toList();
  }

  public boolean expectsRejection() {
    return json.has("refused");
  }

  @Override
  public String toString() {
    return json.get("name").asText();
  }
}
