package kuntur.pool.filetransfer;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import kuntur.classad.Bytes;

/**
 * The encoding of the Chirp protocol: a request is a line, and a response is a number followed by
 * data.
 */
public final class ChirpProtocol {
  public static final int NOT_AUTHENTICATED = -1;
  public static final int NOT_AUTHORIZED = -2;
  public static final int DOES_NOT_EXIST = -3;
  public static final int TOO_BIG = -5;
  public static final int NO_SPACE = -6;
  public static final int INVALID_REQUEST = -8;
  public static final int TRY_AGAIN = -11;
  public static final int BAD_DESCRIPTOR = -12;
  public static final int IS_DIRECTORY = -13;
  public static final int UNKNOWN = -127;

  private static final int MAX_LINE_BYTES = 1 << 16;

  private ChirpProtocol() {}

  /** Encodes {@code tokens} as a line. A backslash escapes the next character, such as a space. */
  public static byte[] encodeLine(List<String> tokens) {
    StringJoiner line = new StringJoiner(" ", "", "\n");
    tokens.forEach(token -> line.add(token.replaceAll("[\\\\ \\t\\r\\n]", "\\\\$0")));
    return Bytes.encode(line.toString());
  }

  /** Reads a line's tokens. Returns an empty list at the end of the stream. */
  public static List<String> readLine(InputStream in) throws IOException {
    List<String> tokens = new ArrayList<>();
    ByteArrayOutputStream token = new ByteArrayOutputStream();
    for (int length = 0; length < MAX_LINE_BYTES; length++) {
      int nextByte = in.read();
      if (nextByte < 0) {
        return List.of();
      } else if (nextByte == '\\') {
        token.write(in.read());
      } else if (nextByte > ' ') {
        token.write(nextByte);
      } else if (token.size() > 0) {
        tokens.add(Bytes.decode(token.toByteArray()));
        token.reset();
      }
      if (nextByte == '\n' && !tokens.isEmpty()) {
        return List.copyOf(tokens);
      }
    }
    throw new ProtocolException("a chirp line may have at most " + MAX_LINE_BYTES + " bytes");
  }
}
