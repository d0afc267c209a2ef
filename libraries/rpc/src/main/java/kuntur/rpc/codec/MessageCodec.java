package kuntur.rpc.codec;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import java.io.IOException;
import java.util.function.BiFunction;

/** The mapping between the records of type {@code T} and one protobuf message type. Stateless. */
public final class MessageCodec<T> {
  private interface BodyParser<T> {
    T parseBody(CodedInputStream body, EnvelopeDecoder ads) throws IOException;
  }

  private final Class<T> type;
  private final BiFunction<T, EnvelopeEncoder, ? extends MessageLite> toProto;
  private final BodyParser<T> bodyParser;

  /** {@code fromProto} throws an {@link UnknownTypeException} for a type that it does not know. */
  public <P extends MessageLite> MessageCodec(
      Class<T> type,
      Parser<P> parser,
      BiFunction<T, EnvelopeEncoder, P> toProto,
      BiFunction<P, EnvelopeDecoder, T> fromProto) {
    this.type = type;
    this.toProto = toProto;
    bodyParser = (body, ads) -> fromProto.apply(parser.parseFrom(body), ads);
  }

  public Class<T> getType() {
    return type;
  }

  ByteString encodeBody(Object message, EnvelopeEncoder ads) {
    return toProto.apply(type.cast(message), ads).toByteString();
  }

  T decodeBody(CodedInputStream body, EnvelopeDecoder ads) throws IOException {
    return bodyParser.parseBody(body, ads);
  }
}
