package kuntur.config;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.config.syntax.MacroCharacterClasses;
import org.jspecify.annotations.Nullable;

/** Splits a file's text into logical lines. Accepts LF, CRLF and CR line endings. */
public final class LogicalLineReader {

  private final String file;
  private final String text;
  private final List<Diagnostic> warnings;
  private int position;
  private int lineNumber;

  public LogicalLineReader(String file, String text, List<Diagnostic> warnings) {
    if (text.indexOf('\0') >= 0) {
      throw Diagnostic.of(
              file,
              "the file contains NUL bytes, so it is UTF-16 or not text at all",
              "save it as plain text in UTF-8")
          .toException();
    }
    this.file = file;
    this.text = text;
    this.warnings = warnings;
  }

  /** The next line that is neither blank nor a comment, or null at the end. */
  public @Nullable LogicalLine readLine() {
    return readLine(false);
  }

  /**
   * Returns the next non-blank line, or null at the end. A {@code #} does not start a comment here.
   */
  public @Nullable LogicalLine readDataLine() {
    return readLine(true);
  }

  /** Every line of the file, blank or not, neither trimmed nor joined at a backslash. */
  public List<LogicalLine> readVerbatim() {
    List<LogicalLine> lines = new ArrayList<>();
    for (String line : text.lines().toList()) {
      lines.add(new LogicalLine(file, lines.size() + 1, Bytes.stripByteOrderMark(line)));
    }
    return lines;
  }

  private @Nullable LogicalLine readLine(boolean isData) {
    while (position < text.length()) {
      String first = readPhysicalLine();
      if (first.isEmpty() || (!isData && first.startsWith("#"))) {
        continue;
      }
      int firstLineNumber = lineNumber;
      String joined = first.endsWith("\\") ? joinContinuations(first) : first;
      if (!joined.isEmpty()) {
        return new LogicalLine(file, firstLineNumber, joined);
      }
    }
    return null;
  }

  private String joinContinuations(String first) {
    StringBuilder joined = new StringBuilder().append(first, 0, first.length() - 1);
    String last = first;
    while (last.endsWith("\\") && position < text.length()) {
      LogicalLine previous = new LogicalLine(file, lineNumber, last);
      boolean indented = MacroCharacterClasses.isSpace(text.charAt(position));
      last = readPhysicalLine();
      if (!indented && looksLikeAssignment(last) && joined.indexOf("[") < 0) {
        warnings.add(
            previous.createDiagnosticAtColumn(
                previous.text().length() - 1,
                "this backslash makes the next line part of the value, so it sets nothing",
                "remove the backslash, or indent the next line if it does belong to the value"));
      }
      if (!last.startsWith("#")) {
        joined.append(last, 0, last.length() - (last.endsWith("\\") ? 1 : 0));
      }
    }
    return joined.toString().stripTrailing();
  }

  private static boolean looksLikeAssignment(String line) {
    int end = MacroCharacterClasses.findNameEnd(line, 0);
    return end > 0 && line.startsWith(" = ", end);
  }

  private String readPhysicalLine() {
    int start = position;
    int end = start;
    while (end < text.length() && text.charAt(end) != '\n' && text.charAt(end) != '\r') {
      end++;
    }
    position = end + (text.startsWith("\r\n", end) ? 2 : 1);
    lineNumber++;
    start += text.startsWith(Bytes.BYTE_ORDER_MARK, start) ? 1 : 0;
    while (start < end && MacroCharacterClasses.isSpace(text.charAt(start))) {
      start++;
    }
    while (end > start && MacroCharacterClasses.isSpace(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }
}
