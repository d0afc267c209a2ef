package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Calls a pool's REST API with the token of a URL that {@code kuntur web} printed. */
record RestClient(URI loginUrl, HttpClient client) {
  static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient DEFAULT_CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  RestClient(String loginUrl) {
    this(URI.create(loginUrl.strip()), DEFAULT_CLIENT);
  }

  HttpRequest.Builder createAnonymousRequest(String path) {
    return HttpRequest.newBuilder(loginUrl.resolve(path.replace(" ", "%20")));
  }

  HttpRequest.Builder createRequest(String path) {
    return createAnonymousRequest(path.startsWith("/") ? path : "/api/v1/" + path)
        .header("Authorization", "Bearer " + loginUrl.getQuery().replace("token=", ""));
  }

  HttpResponse<String> send(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  Stream<String> streamLines(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofLines()).join().body();
  }

  /**
   * Asserts {@code expectedStatus} and returns the response body. A {@code body} that is not a
   * string is sent as JSON.
   */
  String sendExpecting(int expectedStatus, String method, String path, Object body) {
    String text = body instanceof String string ? string : JSON.valueToTree(body).toString();
    HttpResponse<String> response =
        send(createRequest(path).method(method, HttpRequest.BodyPublishers.ofString(text)));
    assertThat(response.statusCode())
        .as("%s %s: %s", method, path, response.body())
        .isEqualTo(expectedStatus);
    return response.body();
  }

  String getText(String path) {
    return sendExpecting(200, "GET", path, "");
  }

  JsonNode getJson(String path) {
    return parseJson(getText(path));
  }

  /** Returns the first job's id. */
  String submitJob(Path directory, String description) {
    return parseJson(
                sendExpecting(
                    201,
                    "POST",
                    "jobs",
                    Map.of("description", description, "folder", directory.toString())))
            .at("/clusters/0/cluster")
        + ".0";
  }

  /** Returns {@code field} of every item on every page. {@code path} must have a query string. */
  List<String> collectAllPages(String path, String itemsField, String field) {
    List<String> values = new ArrayList<>();
    for (String after = ""; after != null; ) {
      JsonNode page = getJson(path + "&after=" + after);
      page.get(itemsField).forEach(item -> values.add(item.get(field).asText()));
      after = page.get("next").textValue();
    }
    return values;
  }

  private static JsonNode parseJson(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
