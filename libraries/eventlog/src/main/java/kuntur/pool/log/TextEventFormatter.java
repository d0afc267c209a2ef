package kuntur.pool.log;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;

/** Writes events in the text layout. */
final class TextEventFormatter {
  private static final int MAX_NOTE_LENGTH = 8191;
  private static final Map<String, String> UNITS = Map.of("Memory", " (MB)", "Disk", " (KB)");

  private final StringBuilder text;
  private final ClassAd details;

  private TextEventFormatter(StringBuilder text, ClassAd details) {
    this.text = text;
    this.details = details;
  }

  static void appendEvent(StringBuilder text, JobEvent event, String time) {
    appendPadded(text, event.type().number, 3).append(" (");
    appendPadded(text, event.job().cluster(), 3).append('.');
    if (event.job().isCluster()) {
      text.append("-01");
    } else {
      appendPadded(text, event.job().proc(), 3);
    }
    text.append(".000) ").append(time).append(' ');
    new TextEventFormatter(text, event.details()).appendBody(event.type());
    text.append("...\n");
  }

  static StringBuilder appendPadded(StringBuilder text, long number, int width) {
    String digits = Long.toString(number);
    return text.repeat('0', Math.max(0, width - digits.length())).append(digits);
  }

  private void appendBody(EventType type) {
    switch (type) {
      case SUBMIT, CLUSTER_SUBMIT -> {
        appendLine(
            (type == EventType.SUBMIT ? "Job" : "Cluster") + " submitted from host: ",
            EventAttributes.SUBMIT_HOST);
        appendOptionalLine("    ", EventAttributes.LOG_NOTES);
        appendOptionalLine("    ", EventAttributes.USER_NOTES);
      }
      case EXECUTE -> {
        appendLine("Job executing on host: ", EventAttributes.EXECUTE_HOST);
        appendOptionalLine("\tSlotName: ", EventAttributes.SLOT_NAME);
        if (details.lookup(EventAttributes.EXECUTE_PROPS)
            instanceof Expr.AdExpr(ClassAd properties)) {
          properties.forEach(this::appendProperty);
        }
      }
      case EVICTED -> appendEviction();
      case TERMINATED -> {
        text.append("Job terminated.\n");
        appendExitStatus();
        appendCpuUsage("Run");
        appendCpuUsage("Total");
        appendByteCounts("Run", "");
        appendByteCounts("Total", "Total");
        appendResourceTable();
      }
      case IMAGE_SIZE -> {
        text.append("Image size of job updated: ")
            .append(getNumber(EventAttributes.SIZE))
            .append('\n');
        appendLabeledNumber(JobAttributes.MEMORY_USAGE, "MemoryUsage of job (MB)");
        appendLabeledNumber(JobAttributes.RESIDENT_SET_SIZE, "ResidentSetSize of job (KB)");
      }
      case GENERIC -> appendLine("", EventAttributes.INFO);
      case ABORTED -> {
        text.append("Job was aborted.\n");
        appendOptionalLine("\t", EventAttributes.REASON);
      }
      case SUSPENDED -> {
        text.append("Job was suspended.\n\tNumber of processes actually suspended: ");
        text.append(getNumber(EventAttributes.NUMBER_OF_PIDS)).append('\n');
      }
      case UNSUSPENDED -> text.append("Job was unsuspended.\n");
      case HELD -> {
        appendLine("Job was held.\n\t", JobAttributes.HOLD_REASON);
        text.append("\tCode ").append(getNumber(JobAttributes.HOLD_REASON_CODE));
        text.append(" Subcode ").append(getNumber(JobAttributes.HOLD_REASON_SUB_CODE)).append('\n');
      }
      case RELEASED -> {
        text.append("Job was released.\n");
        appendOptionalLine("\t", EventAttributes.REASON);
      }
      case CLUSTER_REMOVE -> {
        text.append("Cluster removed\n\tMaterialized ")
            .append(getNumber(EventAttributes.NEXT_PROC_ID));
        text.append(" jobs from ").append(getNumber(EventAttributes.NEXT_ROW)).append(" items.\t");
        text.append(getNumber(EventAttributes.COMPLETION) == 2 ? "Complete\n" : "Incomplete\n");
      }
    }
  }

  private void appendEviction() {
    text.append("Job was evicted.");
    if (getNumber(EventAttributes.REASON_CODE) != 0) {
      text.append(" Code ").append(getNumber(EventAttributes.REASON_CODE));
      text.append(" Subcode ").append(getNumber(EventAttributes.REASON_SUB_CODE));
    }
    boolean requeued = details.getBoolean(EventAttributes.TERMINATED_AND_REQUEUED, false);
    text.append(requeued ? "\n\t(0) Job terminated and was requeued\n" : "\n\t(0) CPU times\n");
    appendCpuUsage("Run");
    appendByteCounts("Run", "");
    if (requeued) {
      appendExitStatus();
    }
    appendOptionalLine(requeued ? "\t" : "\tReason: ", EventAttributes.REASON);
    appendResourceTable();
  }

  private void appendExitStatus() {
    if (details.getBoolean(EventAttributes.TERMINATED_NORMALLY, false)) {
      text.append("\t(1) Normal termination (return value ")
          .append(getNumber(EventAttributes.RETURN_VALUE));
      text.append(")\n");
    } else {
      text.append("\t(0) Abnormal termination (signal ")
          .append(getNumber(EventAttributes.TERMINATED_BY_SIGNAL));
      text.append(")\n\t(0) No core file\n");
    }
  }

  private void appendCpuUsage(String scope) {
    for (String side : List.of("Remote", "Local")) {
      text.append("\t\t").append(details.getString(scope + side + "Usage", ""));
      text.append("  -  ").append(scope).append(' ').append(side).append(" Usage\n");
    }
  }

  private void appendByteCounts(String scope, String prefix) {
    appendLabeledNumber(prefix + EventAttributes.SENT_BYTES, scope + " Bytes Sent By Job");
    appendLabeledNumber(prefix + EventAttributes.RECEIVED_BYTES, scope + " Bytes Received By Job");
  }

  private void appendLabeledNumber(String attribute, String label) {
    text.append('\t').append(getNumber(attribute)).append("  -  ").append(label).append('\n');
  }

  /**
   * Writes a row for each resource that has a {@code Request} attribute. Parsers locate cells by
   * the heading's columns.
   */
  private void appendResourceTable() {
    Map<String, List<String>> rows = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    details.forEach((attribute, _) -> {
      if (attribute.startsWith("Request")) {
        String name = attribute.substring("Request".length());
        rows.put(
            name + UNITS.getOrDefault(name, ""),
            List.of(formatAmount(name + "Usage"), formatAmount(attribute), formatAmount(name)));
      }
    });
    int[] widths = {8, 8, 9};
    for (List<String> row : rows.values()) {
      Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    }
    if (!rows.isEmpty()) {
      appendTableRow("Partitionable Resources", List.of("Usage", "Request", "Allocated"), widths);
      rows.forEach((label, row) -> appendTableRow("   " + label, row, widths));
    }
  }

  private void appendTableRow(String label, List<String> cells, int[] widths) {
    text.append('\t').append(label).repeat(' ', Math.max(0, 23 - label.length())).append(" :");
    for (int column = 0; column < widths.length; column++) {
      String cell = cells.get(column);
      text.repeat(' ', 1 + Math.max(0, widths[column] - cell.length())).append(cell);
    }
    text.append(" \n");
  }

  private String formatAmount(String attribute) {
    double value = details.getDouble(attribute, Double.NaN);
    if (Double.isNaN(value)) {
      return "";
    }
    long hundredths = Math.round(value * 100);
    StringBuilder amount = new StringBuilder().append(hundredths / 100);
    return (hundredths % 100 == 0 ? amount : appendPadded(amount.append('.'), hundredths % 100, 2))
        .toString();
  }

  private void appendProperty(String name, Expr value) {
    text.append('\t')
        .append(name)
        .append(" = ")
        .append(toSingleLine(value.toOldSyntax()))
        .append('\n');
  }

  private long getNumber(String attribute) {
    return details.getLong(attribute, 0);
  }

  private void appendOptionalLine(String prefix, String attribute) {
    if (details.has(attribute)) {
      appendLine(prefix, attribute);
    }
  }

  private void appendLine(String prefix, String attribute) {
    text.append(prefix).append(toSingleLine(details.getString(attribute, ""))).append('\n');
  }

  /**
   * Replaces line breaks, so that user-supplied text cannot be mistaken for the event terminator.
   */
  private static String toSingleLine(String note) {
    String line = note.substring(0, Math.min(note.length(), MAX_NOTE_LENGTH));
    line = line.replace('\n', ' ').replace('\r', ' ').replace('\0', ' ');
    return line.endsWith("...") ? line + " " : line;
  }
}
