package kuntur.rpc.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.QueueMessage;
import kuntur.proto.StreamProto;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Finds every codec of this module and fills its records with random values by reflection, so a
 * record, component or enum constant that has no mapping fails here.
 */
class RoundTripTest {
  private static final int SAMPLES_PER_CODEC = 1_000;

  /** Messages that a role receives only from its own process, and that have no encoding. */
  private static final Set<Class<?>> LOCAL_MESSAGES =
      Set.of(
          ManagerMessage.QueueUp.class,
          ManagerMessage.QueueLost.class,
          ManagerMessage.MachineLost.class,
          QueueMessage.ManagerUp.class,
          QueueMessage.MachineLost.class,
          ExecuteMessage.ManagerUp.class,
          ExecuteMessage.QueueUp.class,
          ExecuteMessage.QueueLost.class);

  private final Random random = new Random(1);

  /** The subtypes and enum constants that could have been sampled, and those that were. */
  private final Set<Object> offeredChoices = new HashSet<>();

  private final Set<Object> sampledChoices = new HashSet<>();

  static List<Named<MessageCodec<?>>> findCodecs()
      throws IOException, ReflectiveOperationException, URISyntaxException {
    Path classes =
        Path.of(MessageCodec.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path module =
        classes.resolve(MessageCodec.class.getPackageName().replace('.', '/')).getParent();
    List<Named<MessageCodec<?>>> codecs = new ArrayList<>();
    try (Stream<Path> files = Files.walk(module)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).sorted().toList()) {
        String name = classes.relativize(file).toString().replace(".class", "").replace('/', '.');
        for (Field field :
            Class.forName(name, false, MessageCodec.class.getClassLoader()).getDeclaredFields()) {
          if (field.getType() == MessageCodec.class) {
            field.setAccessible(true);
            codecs.add(Named.of(name + "." + field.getName(), (MessageCodec<?>) field.get(null)));
          }
        }
      }
    }
    assertThat(codecs).hasSizeGreaterThanOrEqualTo(12);
    return codecs;
  }

  @ParameterizedTest
  @MethodSource("findCodecs")
  void everyRecordIsDecodedWithEveryComponent(MessageCodec<?> codec)
      throws IOException, ReflectiveOperationException {
    EnvelopeEncoder encoder = new EnvelopeEncoder();
    EnvelopeDecoder decoder = new EnvelopeDecoder();
    for (int i = 0; i < SAMPLES_PER_CODEC; i++) {
      Object message = createSample(codec.getType());
      if (LOCAL_MESSAGES.contains(message.getClass())) {
        assertThatIllegalArgumentException()
            .isThrownBy(() -> encoder.encodeMessage(codec, message));
      } else {
        byte[] bytes = encoder.encodeMessage(codec, message).toByteArray();
        Object decoded =
            decoder.decodeMessage(codec, StreamProto.Envelope.parseFrom(bytes)).orElseThrow();
        assertThat(toComparable(decoded)).isEqualTo(toComparable(message));
      }
    }
    assertThat(sampledChoices).isEqualTo(offeredChoices);
  }

  private Object createSample(Type type) throws ReflectiveOperationException {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      boolean isEmpty = random.nextInt(3) == 0;
      return switch (((Class<?>) generic.getRawType()).getSimpleName()) {
        case "List" ->
            isEmpty ? List.of() : List.of(createSample(arguments[0]), createSample(arguments[0]));
        case "Optional" -> isEmpty ? Optional.empty() : Optional.of(createSample(arguments[0]));
        case "Map" ->
            isEmpty ? Map.of() : Map.of(createSample(arguments[0]), createSample(arguments[1]));
        default -> throw new AssertionError("no sample for " + type);
      };
    }
    Class<?> raw = (Class<?>) type;
    return switch (raw.getSimpleName()) {
      case "String" -> random.nextInt(8) == 0 ? "" : "é\n" + random.nextInt();
      case "int", "Integer" -> random.nextInt();
      case "long", "Long" -> random.nextLong();
      case "double", "Double" -> random.nextDouble();
      case "boolean" -> random.nextBoolean();
      case "byte[]" -> new byte[] {-1, 0, (byte) random.nextInt()};
      case "Expr" -> Expr.parse("A + " + random.nextDouble());
      case "ClassAd" ->
          random.nextInt(8) == 0
              ? ClassAd.EMPTY
              : ClassAd.builder()
                  .parent(ClassAd.parse("[A = B + 1; Hidden = 2]"))
                  .remove("Hidden")
                  .set("B", random.nextDouble())
                  .build();
      default ->
          raw.isEnum()
              ? chooseOne(raw.getEnumConstants())
              : raw.isSealed()
                  ? createSample(chooseOne(raw.getPermittedSubclasses()))
                  : createRecord(raw);
    };
  }

  private <T> T chooseOne(T[] choices) {
    T choice = choices[random.nextInt(choices.length)];
    offeredChoices.addAll(List.of(choices));
    sampledChoices.add(choice);
    return choice;
  }

  private Object createRecord(Class<?> type) throws ReflectiveOperationException {
    List<Object> values = new ArrayList<>();
    for (RecordComponent component : type.getRecordComponents()) {
      values.add(createSample(component.getGenericType()));
    }
    Constructor<?> constructor =
        type.getDeclaredConstructor(
            Stream.of(type.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new));
    constructor.setAccessible(true);
    return constructor.newInstance(values.toArray());
  }

  /** A record's own {@code equals} compares array components by identity. */
  private static Object toComparable(Object value) throws ReflectiveOperationException {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (!(value instanceof Record) || value instanceof Expr) {
      return value;
    }
    List<Object> matcher = new ArrayList<>(List.of(value.getClass()));
    for (RecordComponent component : value.getClass().getRecordComponents()) {
      Method accessor = component.getAccessor();
      accessor.setAccessible(true);
      matcher.add(toComparable(accessor.invoke(value)));
    }
    return matcher;
  }
}
