package kuntur.pool.log;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.SyntaxException;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.format.AdFormat;
import kuntur.classad.format.AdReader;
import kuntur.pool.JobId;
import org.jspecify.annotations.Nullable;

/**
 * Groups a log's lines into entries. The first line of an entry discards any incomplete earlier
 * entry.
 */
final class LogEntrySplitter {
  private static final int MAX_LINE_COUNT = 100_000;
  private static final List<String> HEADER_ATTRIBUTES =
      List.of(
          CommonAttributes.MY_TYPE,
          EventAttributes.EVENT_TYPE_NUMBER,
          EventAttributes.CLUSTER,
          EventAttributes.PROC,
          EventAttributes.SUBPROC,
          EventAttributes.EVENT_TIME);

  private final List<String> lines = new ArrayList<>();

  /** Returns the event that this line completes, if any. */
  @Nullable JobEvent addLine(String line) {
    if (line.equals("{") || line.equals("<c>") || TextEventParser.isFirstLine(line)) {
      lines.clear();
    } else if (lines.isEmpty() || lines.size() == MAX_LINE_COUNT) {
      reset();
      return null;
    }
    lines.add(line);
    String firstLine = lines.getFirst();
    if (!line.equals(firstLine.equals("{") ? "}" : firstLine.equals("<c>") ? "</c>" : "...")) {
      return null;
    }
    try {
      return line.equals("...")
          ? TextEventParser.parseEntry(lines)
          : parseAdEntry(line.equals("}") ? AdFormat.JSON : AdFormat.XML);
    } catch (IOException
        | SyntaxException
        | DateTimeException
        | NumberFormatException
        | IndexOutOfBoundsException _) {
      return null; // The entry is torn, and the terminator belongs to a later entry.
    } finally {
      reset();
    }
  }

  void reset() {
    lines.clear();
  }

  private @Nullable JobEvent parseAdEntry(AdFormat format) throws IOException {
    ClassAd ad =
        new AdReader(
                new ByteArrayInputStream(Bytes.encode(String.join("\n", lines))),
                "an event",
                format)
            .next();
    EventType type =
        ad == null
            ? null
            : EventType.of(ad.getLong(EventAttributes.EVENT_TYPE_NUMBER, -1)).orElse(null);
    if (ad == null || type == null) {
      return null;
    }
    ClassAd.Builder details = ad.toBuilder();
    HEADER_ATTRIBUTES.forEach(details::remove);
    JobId job =
        new JobId(
            (int) ad.getLong(EventAttributes.CLUSTER, 0),
            (int) ad.getLong(EventAttributes.PROC, 0));
    return new JobEvent(
        type,
        job,
        TextEventParser.parseTime(ad.getString(EventAttributes.EVENT_TIME, "")),
        details.build());
  }
}
