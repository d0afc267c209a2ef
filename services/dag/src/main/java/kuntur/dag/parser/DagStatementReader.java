package kuntur.dag.parser;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import kuntur.classad.Bytes;
import kuntur.config.Diagnostic;
import kuntur.config.LogicalLine;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.OpenFile;
import org.jspecify.annotations.Nullable;

/** Reads a DAG file's statements as a stream, since the file may be very large. */
final class DagStatementReader implements Closeable {
  private static final int MAX_LINE_BYTES = 1 << 28;
  private static final Set<String> INLINE_DESCRIPTION_KEYWORDS =
      Set.of("JOB", "NODE", "FINAL", "SERVICE", "PROVISIONER", "SUBMIT_DESCRIPTION");

  private final String fileName;
  private final InputStream in;
  private byte[] buffer = new byte[1 << 16];
  private int start;
  private int end;
  private int lineNumber;

  DagStatementReader(Path file, String fileName) throws IOException {
    if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
      throw new IOException("it is not a regular file");
    }
    this.fileName = fileName;
    in = Channels.newInputStream(OpenFile.openForReading(file));
  }

  @Nullable DagStatement readStatement() throws IOException {
    String text = readSignificantLine();
    if (text == null) {
      return null;
    }
    int firstLineNumber = lineNumber;
    if (text.indexOf('\0') >= 0) {
      throw Diagnostic.of(fileName, "this is not a text file", "name a DAG file").toException();
    }
    if (text.endsWith("\\")) {
      text = joinContinuationLines(text);
    }
    DagStatement statement = new DagStatement(new LogicalLine(fileName, firstLineNumber, text));
    if (INLINE_DESCRIPTION_KEYWORDS.contains(statement.keyword)
        && (text.contains("{") || text.contains("@="))) {
      List<String> tokens = DelimitedLists.split(text, " \t");
      String opening = tokens.size() > 2 ? tokens.get(2) : "";
      if (opening.equals("{") || opening.startsWith("@=")) {
        return readInlineDescription(
            statement.line, opening.equals("{") ? "}" : "@" + opening.substring(2));
      }
    }
    return statement;
  }

  private String joinContinuationLines(String firstLine) throws IOException {
    StringBuilder joined = new StringBuilder();
    String part = firstLine;
    while (part != null && part.endsWith("\\")) {
      joined.append(part, 0, part.length() - 1);
      part = readSignificantLine();
    }
    return joined.append(part == null ? "" : part).toString();
  }

  /** Tokens such as DIR may follow the block's terminator, and are part of the statement. */
  private DagStatement readInlineDescription(LogicalLine opening, String terminator)
      throws IOException {
    StringBuilder block = new StringBuilder();
    for (String line = readLine(); line != null; line = readLine()) {
      String text = line.strip();
      if (text.equals(terminator)
          || text.startsWith(terminator + " ")
          || text.startsWith(terminator + "\t")) {
        DagStatement statement =
            new DagStatement(
                new LogicalLine(
                    fileName,
                    opening.number(),
                    opening.text() + text.substring(terminator.length())));
        statement.inlineDescription = block.toString();
        return statement;
      }
      block.append(line).append('\n');
    }
    throw opening.createException(
        "this description is not terminated", "close it with a line that has only " + terminator);
  }

  private @Nullable String readSignificantLine() throws IOException {
    for (String line = readLine(); line != null; line = readLine()) {
      String text = Bytes.stripByteOrderMark(line).trim();
      if (!text.isEmpty() && !text.startsWith("#") && !text.startsWith("//")) {
        return text;
      }
    }
    return null;
  }

  private @Nullable String readLine() throws IOException {
    int length = 0;
    while ((start + length < end || fillBuffer()) && buffer[start + length] != '\n') {
      length++;
    }
    if (start == end) {
      return null;
    }
    String line = Bytes.decode(buffer, start, start + length);
    start = Math.min(end, start + length + 1);
    lineNumber++;
    return line;
  }

  private boolean fillBuffer() throws IOException {
    System.arraycopy(buffer, start, buffer, 0, end - start);
    end -= start;
    start = 0;
    if (end == MAX_LINE_BYTES) {
      throw new IOException("it has a line of over 256 MiB");
    } else if (end == buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * end);
    }
    int bytesRead = in.read(buffer, end, buffer.length - end);
    end += Math.max(0, bytesRead);
    return bytesRead > 0;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
