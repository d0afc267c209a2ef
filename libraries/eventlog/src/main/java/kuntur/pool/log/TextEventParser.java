package kuntur.pool.log;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobId;
import org.jspecify.annotations.Nullable;

/** Reads what {@link TextEventFormatter} writes. Lines that it does not know are skipped. */
final class TextEventParser {
  private static final String LABEL_SEPARATOR = "  -  ";
  private static final Map<String, String> ATTRIBUTES_BY_LABEL =
      Map.of(
          "Run Bytes Sent By Job", EventAttributes.SENT_BYTES,
          "Run Bytes Received By Job", EventAttributes.RECEIVED_BYTES,
          "Total Bytes Sent By Job", EventAttributes.TOTAL_SENT_BYTES,
          "Total Bytes Received By Job", EventAttributes.TOTAL_RECEIVED_BYTES,
          "MemoryUsage of job (MB)", JobAttributes.MEMORY_USAGE,
          "ResidentSetSize of job (KB)", JobAttributes.RESIDENT_SET_SIZE);

  private final String title;
  private final List<String> body;
  private final ClassAd.Builder details = ClassAd.builder();

  private TextEventParser(String title, List<String> body) {
    this.title = title;
    this.body = body;
  }

  static boolean isFirstLine(String line) {
    return line.startsWith(" (", 3) && Character.isDigit(line.charAt(0));
  }

  /** Parses an entry's lines, from its header to the {@code ...} terminator. */
  static @Nullable JobEvent parseEntry(List<String> lines) {
    String header = lines.getFirst();
    EventType type = EventType.of(Integer.parseInt(header, 0, 3, 10)).orElse(null);
    if (type == null) {
      return null;
    }
    int dot = header.indexOf('.');
    JobId job =
        new JobId(
            Integer.parseInt(header, "000 (".length(), dot, 10),
            Integer.parseInt(header, dot + 1, header.indexOf('.', dot + 1), 10));
    int timeStart = header.indexOf(") ") + 2;
    int timeEnd = header.indexOf(' ', header.indexOf(':'));
    ClassAd details =
        new TextEventParser(header.substring(timeEnd + 1), lines.subList(1, lines.size() - 1))
            .parseDetails(type);
    boolean isTorn =
        type == EventType.TERMINATED
            && (!details.has(EventAttributes.TERMINATED_NORMALLY) || containsAnotherHeader(lines));
    return isTorn
        ? null
        : new JobEvent(type, job, parseTime(header.substring(timeStart, timeEnd)), details);
  }

  /**
   * Reads {@code [yyyy-]mm-dd hh:mm:ss[.mmm][Z]}, whatever the separators. With no year, it is the
   * latest such date.
   */
  static Instant parseTime(String text) {
    int offset = text.indexOf(':') - "mm-dd hh".length();
    ZoneId zone = text.endsWith("Z") ? ZoneOffset.UTC : ZoneId.systemDefault();
    int month = Integer.parseInt(text, offset, offset + 2, 10);
    int year = offset > 0 ? Integer.parseInt(text, 0, offset - 1, 10) : inferYear(month, zone);
    int millis =
        text.startsWith(".", offset + 14)
            ? Integer.parseInt(text, offset + 15, offset + 18, 10)
            : 0;
    return LocalDateTime.of(
            year,
            month,
            parseTwoDigits(text, offset + 3),
            parseTwoDigits(text, offset + 6),
            parseTwoDigits(text, offset + 9),
            parseTwoDigits(text, offset + 12),
            millis * 1_000_000)
        .atZone(zone)
        .toInstant();
  }

  /**
   * Detects a write that was torn in mid-line. Entries that contain user-supplied text are exempt,
   * because that text may resemble a header.
   */
  private static boolean containsAnotherHeader(List<String> lines) {
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).lastIndexOf(".000) ") > (i == 0 ? lines.get(i).indexOf(')') : -1)) {
        return true;
      }
    }
    return false;
  }

  private static int inferYear(int month, ZoneId zone) {
    LocalDateTime now = LocalDateTime.now(zone);
    return now.getYear() - (month > now.getMonthValue() ? 1 : 0);
  }

  private static int parseTwoDigits(String text, int offset) {
    return Integer.parseInt(text, offset, offset + 2, 10);
  }

  private ClassAd parseDetails(EventType type) {
    switch (type) {
      case SUBMIT, CLUSTER_SUBMIT -> {
        details.set(EventAttributes.SUBMIT_HOST, getTextAfter(title, "host: "));
        parseNote(0, EventAttributes.LOG_NOTES);
        parseNote(1, EventAttributes.USER_NOTES);
      }
      case EXECUTE -> parseExecute();
      case EVICTED, TERMINATED -> parseTermination();
      case IMAGE_SIZE -> {
        parseNumber(EventAttributes.SIZE, title, ": ");
        body.forEach(this::parseLabeledValue);
      }
      case GENERIC -> details.set(EventAttributes.INFO, title.stripTrailing());
      case ABORTED, RELEASED -> parseNote(0, EventAttributes.REASON);
      case SUSPENDED -> parseNumber(EventAttributes.NUMBER_OF_PIDS, body.getFirst(), ": ");
      case UNSUSPENDED -> {}
      case HELD -> {
        parseNote(0, JobAttributes.HOLD_REASON);
        parseNumber(JobAttributes.HOLD_REASON_CODE, body.get(1), "Code ");
        parseNumber(JobAttributes.HOLD_REASON_SUB_CODE, body.get(1), "Subcode ");
      }
      case CLUSTER_REMOVE -> {
        parseNumber(EventAttributes.NEXT_PROC_ID, body.getFirst(), "Materialized ");
        parseNumber(EventAttributes.NEXT_ROW, body.getFirst(), " from ");
        details.set(EventAttributes.COMPLETION, body.getFirst().endsWith("\tComplete") ? 2 : 0);
      }
    }
    return details.build();
  }

  private void parseExecute() {
    details.set(EventAttributes.EXECUTE_HOST, getTextAfter(title, "host: "));
    ClassAd.Builder properties = ClassAd.builder();
    for (String line : body) {
      int equals = line.indexOf(" = ");
      if (line.startsWith("\tSlotName: ")) {
        details.set(EventAttributes.SLOT_NAME, getTextAfter(line, ": "));
      } else if (equals > 0) {
        properties.set(line.substring(0, equals).strip(), Expr.parseOld(getTextAfter(line, " = ")));
      }
    }
    ClassAd found = properties.build();
    if (!found.isEmpty()) {
      details.set(EventAttributes.EXECUTE_PROPS, new Expr.AdExpr(found));
    }
  }

  private void parseTermination() {
    parseNumber(EventAttributes.REASON_CODE, title, "Code ");
    parseNumber(EventAttributes.REASON_SUB_CODE, title, "Subcode ");
    String tableHeading = "";
    boolean requeued = false;
    for (String line : body) {
      if (line.startsWith("\tPartitionable Resources")) {
        tableHeading = line;
      } else if (!tableHeading.isEmpty()) {
        parseResourceRow(tableHeading, line);
      } else if (line.startsWith("\t(1) Normal") || line.startsWith("\t(0) Abnormal")) {
        details.set(EventAttributes.TERMINATED_NORMALLY, line.startsWith("\t(1)"));
        parseNumber(EventAttributes.RETURN_VALUE, line, "value ");
        parseNumber(EventAttributes.TERMINATED_BY_SIGNAL, line, "signal ");
      } else if (line.startsWith("\t(0) Job terminated and was requeued")) {
        requeued = true;
        details.set(EventAttributes.TERMINATED_AND_REQUEUED, true);
      } else if (line.startsWith("\tReason: ")) {
        details.set(EventAttributes.REASON, getTextAfter(line, ": "));
      } else if (!parseLabeledValue(line) && requeued && !line.startsWith("\t(")) {
        details.set(EventAttributes.REASON, line.strip());
      }
    }
  }

  /** Reads a line that is a value, a dash and a label, and returns whether this is one. */
  private boolean parseLabeledValue(String line) {
    int dash = line.indexOf(LABEL_SEPARATOR);
    String label = dash < 0 ? "" : line.substring(dash + LABEL_SEPARATOR.length());
    String attribute = ATTRIBUTES_BY_LABEL.get(label);
    if (attribute != null) {
      parseNumber(attribute, line, "\t");
    } else if (label.endsWith(" Usage")) {
      details.set(label.replace(" ", ""), line.substring(0, dash).strip());
    }
    return attribute != null || label.endsWith(" Usage");
  }

  /** A cell may be empty, and ends where its heading does. */
  private void parseResourceRow(String heading, String line) {
    int colon = line.indexOf(" :");
    if (colon < 0 || !line.startsWith("\t   ")) {
      return;
    }
    String name = line.substring(4, line.indexOf(' ', 4));
    int shift = colon - heading.indexOf(" :");
    int from = colon + 2;
    for (String column : List.of("Usage", "Request", "Allocated")) {
      int to =
          Math.clamp((long) heading.indexOf(column) + column.length() + shift, from, line.length());
      String cell = line.substring(from, to).strip();
      if (!cell.isEmpty()) {
        details.set(
            column.equals("Usage")
                ? name + column
                : column.equals("Request") ? column + name : name,
            Expr.parseOld(cell));
      }
      from = to;
    }
  }

  private void parseNote(int index, String attribute) {
    if (index < body.size() && !body.get(index).isBlank()) {
      details.set(attribute, body.get(index).strip());
    }
  }

  /**
   * Sets {@code attribute} to the integer that follows {@code prefix}, if {@code line} contains it.
   */
  private void parseNumber(String attribute, String line, String prefix) {
    if (line.contains(prefix)) {
      int from = line.indexOf(prefix) + prefix.length();
      int to = from + 1;
      while (to < line.length() && Character.isDigit(line.charAt(to))) {
        to++;
      }
      details.set(attribute, Long.parseLong(line, from, to, 10));
    }
  }

  private static String getTextAfter(String line, String prefix) {
    return line.substring(line.indexOf(prefix) + prefix.length()).strip();
  }
}
