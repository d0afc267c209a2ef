package kuntur.rpc.codec;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import kuntur.classad.Bytes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.proto.CommonProto;

/** Converts the field values that several codecs have in common. */
public final class FieldCodecs {
  private FieldCodecs() {}

  /** Encodes text that may contain bytes that are not UTF-8. */
  public static ByteString encodeText(String text) {
    return UnsafeByteOperations.unsafeWrap(Bytes.encode(text));
  }

  public static String decodeText(ByteString bytes) {
    return Bytes.decode(bytes.toByteArray());
  }

  /** Returns an immutable list of the converted items. */
  public static <A, B> List<B> convertAll(List<A> items, Function<A, B> converter) {
    List<B> converted = new ArrayList<>(items.size());
    for (A item : items) {
      converted.add(converter.apply(item));
    }
    return List.copyOf(converted);
  }

  static List<CommonProto.LimitWeight> encodeLimits(Map<String, Double> weights) {
    List<CommonProto.LimitWeight> limits = new ArrayList<>();
    weights.forEach((name, weight) ->
        limits.add(
            CommonProto.LimitWeight.newBuilder()
                .setName(encodeText(name))
                .setWeight(weight)
                .build()));
    return limits;
  }

  static Map<String, Double> decodeLimits(List<CommonProto.LimitWeight> limits) {
    if (limits.isEmpty()) {
      return Map.of();
    }
    Map<String, Double> weights = new LinkedHashMap<>();
    limits.forEach(limit -> weights.put(decodeText(limit.getName()), limit.getWeight()));
    return Collections.unmodifiableMap(weights);
  }

  static CommonProto.HoldOrEvictReason encodeReason(HoldOrEvictReason reason) {
    return CommonProto.HoldOrEvictReason.newBuilder()
        .setCode(reason.code())
        .setSubcode(reason.subcode())
        .setText(encodeText(reason.message()))
        .build();
  }

  static HoldOrEvictReason decodeReason(CommonProto.HoldOrEvictReason reason) {
    return new HoldOrEvictReason(
        reason.getCode(), reason.getSubcode(), decodeText(reason.getText()));
  }

  /** Creates the exception for a message that a role receives only from its own process. */
  static IllegalArgumentException createLocalMessageError(Object message) {
    return new IllegalArgumentException(
        message.getClass().getSimpleName() + " is never sent to another process");
  }
}
