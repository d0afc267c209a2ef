package kuntur.proto;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** A round trip passes even after a field is renumbered, so the numbers are also pinned. */
class SchemaTest {
  private static final List<FileDescriptor> FILES =
      List.of(
          CommonProto.getDescriptor(),
          ExecuteProto.getDescriptor(),
          FileTransferProto.getDescriptor(),
          ManagerProto.getDescriptor(),
          MembershipProto.getDescriptor(),
          OutboxProto.getDescriptor(),
          QueueProto.getDescriptor(),
          RegistryProto.getDescriptor(),
          RegistryV1Proto.getDescriptor(),
          RelayProto.getDescriptor(),
          StreamProto.getDescriptor());

  @Test
  void fieldNumbersAndTypesMatchTheLockFile() throws IOException {
    List<String> actual = new ArrayList<>();
    for (FileDescriptor file : FILES) {
      file.getMessageTypes().forEach(message -> listFields(message, actual));
      for (EnumDescriptor type : file.getEnumTypes()) {
        type.getValues()
            .forEach(value ->
                actual.add(type.getName() + " " + value.getNumber() + " " + value.getName()));
      }
    }
    try (InputStream lockFile = SchemaTest.class.getResourceAsStream("fields.lock")) {
      assertThat(actual)
          .as("add a line to fields.lock for a new field; never change a released number or type")
          .containsExactlyInAnyOrderElementsOf(
              new String(lockFile.readAllBytes(), UTF_8).lines().toList());
    }
  }

  private static void listFields(Descriptor message, List<String> lines) {
    for (FieldDescriptor field : message.getFields()) {
      String type =
          switch (field.getJavaType()) {
            case MESSAGE -> field.getMessageType().getName();
            case ENUM -> field.getEnumType().getName();
            default -> field.getType().name().toLowerCase(Locale.ROOT);
          };
      lines.add(
          "%s %d %s %s%s"
              .formatted(
                  message.getName(),
                  field.getNumber(),
                  field.getName(),
                  type,
                  field.isRepeated() ? "[]" : ""));
    }
    message.getNestedTypes().forEach(nested -> listFields(nested, lines));
  }
}
