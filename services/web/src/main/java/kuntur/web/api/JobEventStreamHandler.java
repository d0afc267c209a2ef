package kuntur.web.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import kuntur.cedar.MonitoringClient;
import kuntur.pool.JobStateChanges;
import kuntur.pool.Refusal;

/**
 * Streams job state changes as server-sent events, until the client disconnects or its token
 * becomes invalid.
 */
final class JobEventStreamHandler {
  static final String MEDIA_TYPE = "text/event-stream";

  private record Event(String job, String owner, String state, boolean left, long time) {}

  private JobEventStreamHandler() {}

  static JsonSerialization.ResponseAlreadySent streamEvents(ApiRequest request) throws IOException {
    MonitoringClient watchClient = new MonitoringClient(request.pool());
    String startCursor =
        requireNonNullElse(
            request.http().header("Last-Event-ID"), request.getString(ApiParameter.AFTER));
    JobStateChanges changes = watchClient.pollChanges(startCursor);
    request.http().contentType(MEDIA_TYPE + "; charset=utf-8").disableCompression();
    try {
      OutputStream out = request.http().res().getOutputStream();
      out.write(
          startCursor.isEmpty()
              ? formatEvent("start", changes.cursor(), "{}").getBytes(UTF_8)
              : new byte[0]);
      for (; ; changes = watchClient.pollChanges(changes.cursor())) {
        request.tokenCheck().run();
        out.write(formatChanges(changes).getBytes(UTF_8));
        out.flush();
      }
    } catch (IOException | Refusal | ApiException _) {
      // The status line has already been sent. The client receives the error when it reconnects.
      return JsonSerialization.ResponseAlreadySent.ALREADY;
    }
  }

  private static String formatChanges(JobStateChanges changes) throws IOException {
    StringBuilder text =
        new StringBuilder(changes.hasGap() ? formatEvent("gap", changes.cursor(), "{}") : "");
    for (JobStateChanges.Item item : changes.items()) {
      Event event =
          new Event(
              item.job().toString(),
              item.owner(),
              item.status().name().toLowerCase(Locale.ROOT),
              item.hasLeft(),
              item.time());
      text.append(
          formatEvent("job", item.cursor(), JsonSerialization.MAPPER.writeValueAsString(event)));
    }
    // An SSE comment as a heartbeat, which detects a disconnected client.
    return text.isEmpty() ? ":\n\n" : text.toString();
  }

  private static String formatEvent(String name, String id, String data) {
    return "event: " + name + "\nid: " + id + "\ndata: " + data + "\n\n";
  }
}
