package kuntur.classad.format;

import java.io.IOException;

/** A syntax error in a file of ads. The message has the form {@code file:line: cause}. */
public final class AdFormatException extends IOException {
  private static final long serialVersionUID = 1;

  private final int line;
  private final String reason;

  AdFormatException(String source, int line, String reason) {
    super(source + ":" + line + ": " + reason);
    this.line = line;
    this.reason = reason;
  }

  /** Returns the line, from 1. */
  public int getLine() {
    return line;
  }

  /** Returns the message without the position. */
  public String getReason() {
    return reason;
  }
}
