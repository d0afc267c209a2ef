package kuntur.rpc.codec;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.format.StoredForm;
import kuntur.proto.StreamProto;

/**
 * Encodes the messages of one stream. An ad's parent is sent once and then referenced by id, so one
 * {@link EnvelopeDecoder} must decode all envelopes of one encoder, in order. Not thread-safe.
 */
public final class EnvelopeEncoder {
  /** The number of parents that both ends retain between envelopes. Part of the protocol. */
  static final int MAX_CACHED_PARENTS = 64;

  // Keyed by identity, because comparing ads would cost more than sending them.
  private final IdentityHashMap<ClassAd, Long> parentIds = new IdentityHashMap<>(0);
  private final Deque<ClassAd> cachedParents = new ArrayDeque<>(0);
  private final List<StreamProto.ClassAd> newParents = new ArrayList<>();
  private long lastParentId;

  public StreamProto.Envelope encodeMessage(MessageCodec<?> codec, Object message) {
    ByteString body = codec.encodeBody(message, this);
    StreamProto.Envelope envelope =
        StreamProto.Envelope.newBuilder().addAllParents(newParents).setBody(body).build();
    newParents.clear();
    while (cachedParents.size() > MAX_CACHED_PARENTS) {
      parentIds.remove(cachedParents.removeFirst());
    }
    return envelope;
  }

  /** Encodes an ad of the message that {@link #encodeMessage} is encoding. */
  public StreamProto.ClassAd encodeAd(ClassAd ad) {
    ClassAd parent = ad.parent();
    return StreamProto.ClassAd.newBuilder()
        .setAttributes(UnsafeByteOperations.unsafeWrap(StoredForm.encode(ad)))
        .setParentId(parent == null ? 0 : registerParent(parent))
        .build();
  }

  private long registerParent(ClassAd parent) {
    Long id = parentIds.get(parent);
    if (id != null) {
      return id;
    }
    newParents.add(encodeAd(parent));
    cachedParents.addLast(parent);
    parentIds.put(parent, ++lastParentId);
    return lastParentId;
  }
}
