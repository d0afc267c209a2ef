package kuntur.rpc.codec;

/** A message has a {@code oneof} case or an enum value that this version does not know. */
public final class UnknownTypeException extends RuntimeException {
  public UnknownTypeException() {
    super(null, null, false, false);
  }
}
