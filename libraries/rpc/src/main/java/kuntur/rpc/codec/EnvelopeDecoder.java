package kuntur.rpc.codec;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.SyntaxException;
import kuntur.classad.format.StoredForm;
import kuntur.proto.StreamProto;

/** Decodes the envelopes of one {@link EnvelopeEncoder}, in order. Not thread-safe. */
public final class EnvelopeDecoder {
  /** Shared by the whole process, so that all machines' ads share their parsed expressions. */
  private static final StoredForm STORED_FORM = new StoredForm();

  static final int MAX_ANCESTORS = 16;

  private final List<ClassAd> cachedParents = new ArrayList<>();
  private long firstCachedId = 1;

  /**
   * Returns a stream over {@code bytes} whose parsed fields share them, so they must not change.
   */
  public static CodedInputStream wrapBuffer(ByteBuffer bytes) {
    return createAliasingStream(UnsafeByteOperations.unsafeWrap(bytes));
  }

  private static CodedInputStream createAliasingStream(ByteString bytes) {
    CodedInputStream input = bytes.newCodedInput();
    input.enableAliasing(true);
    return input;
  }

  /**
   * Returns the message, or empty if it has a type or an enum value that this version does not
   * know.
   *
   * @throws IOException if it is malformed, after which the stream cannot be used
   */
  public <T> Optional<T> decodeMessage(MessageCodec<T> codec, StreamProto.Envelope envelope)
      throws IOException {
    try {
      for (StreamProto.ClassAd parent : envelope.getParentsList()) {
        cacheParent(decodeAd(parent));
      }
      return Optional.of(codec.decodeBody(createAliasingStream(envelope.getBody()), this));
    } catch (UnknownTypeException _) {
      return Optional.empty();
    } catch (SyntaxException | IllegalArgumentException e) {
      throw new IOException("a message is malformed: " + e.getMessage(), e);
    } finally {
      evictParents();
    }
  }

  /** Decodes an ad of the message that {@link #decodeMessage} is decoding. */
  public ClassAd decodeAd(StreamProto.ClassAd ad) {
    long parentId = ad.getParentId();
    return STORED_FORM.decode(
        ad.getAttributes().toByteArray(), parentId == 0 ? null : getParent(parentId));
  }

  private ClassAd getParent(long id) {
    if (id < firstCachedId || id >= firstCachedId + cachedParents.size()) {
      throw new IllegalArgumentException("parent ad " + id + " is not in the cache");
    }
    return cachedParents.get((int) (id - firstCachedId));
  }

  private void cacheParent(ClassAd parent) throws ProtocolException {
    int ancestorCount = 0;
    for (ClassAd ad = parent; ad != null; ad = ad.parent()) {
      ancestorCount++;
    }
    if (ancestorCount > MAX_ANCESTORS) {
      throw new ProtocolException("an ad has more than " + MAX_ANCESTORS + " ancestors");
    }
    cachedParents.add(parent);
  }

  private void evictParents() {
    int excess = cachedParents.size() - EnvelopeEncoder.MAX_CACHED_PARENTS;
    if (excess > 0) {
      cachedParents.subList(0, excess).clear();
      firstCachedId += excess;
    }
  }
}
