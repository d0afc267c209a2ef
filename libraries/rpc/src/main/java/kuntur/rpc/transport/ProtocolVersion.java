package kuntur.rpc.transport;

import io.grpc.Metadata;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The protocol version of a node, and the lowest one that it accepts from a peer. Both ends of a
 * stream send it in a header. {@code docs/protocol.md} says when each number changes.
 */
public record ProtocolVersion(int minimum, int current) {
  public static final ProtocolVersion LOCAL = new ProtocolVersion(2, 2);

  /** Kuntur 0.1.0, which sends no header. */
  static final ProtocolVersion FIRST = new ProtocolVersion(1, 1);

  private static final Metadata.Key<String> HEADER =
      Metadata.Key.of("kuntur-protocol", Metadata.ASCII_STRING_MARSHALLER);
  private static final Pattern HEADER_VALUE = Pattern.compile("(\\d{1,9})-(\\d{1,9})");

  /** A missing or malformed header counts as {@link #FIRST}. */
  static ProtocolVersion fromHeaders(Metadata headers) {
    Matcher numbers = HEADER_VALUE.matcher(String.valueOf(headers.get(HEADER)));
    return numbers.matches()
        ? new ProtocolVersion(
            Integer.parseInt(numbers.group(1)), Integer.parseInt(numbers.group(2)))
        : FIRST;
  }

  Metadata toHeaders() {
    Metadata headers = new Metadata();
    headers.put(HEADER, minimum + "-" + current);
    return headers;
  }

  boolean isCompatibleWith(ProtocolVersion peer) {
    return peer.current >= minimum && current >= peer.minimum;
  }

  /**
   * Returns the error for an incompatible {@code peer}, in which "this machine" has this version.
   */
  String describeMismatch(ProtocolVersion peer) {
    return peer.current < minimum
        ? "it uses protocol version %d, and this machine requires version %d or later. Upgrade Kuntur on that machine"
            .formatted(peer.current, minimum)
        : "it requires protocol version %d or later, and this machine uses version %d. Upgrade Kuntur on this machine"
            .formatted(peer.minimum, current);
  }
}
