package kuntur.cedar.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CommandCodesTest {
  private static final int MIN_KUNTUR_COMMAND = 70000;

  @Test
  void kunturCommandNumbersAreUnique() throws IllegalAccessException {
    List<Integer> commands = new ArrayList<>();
    for (Field field : CommandCodes.class.getFields()) {
      if (field.get(null) instanceof Integer command && command >= MIN_KUNTUR_COMMAND) {
        commands.add(command);
      }
    }
    assertThat(commands).contains(CommandCodes.PEEK).doesNotHaveDuplicates();
  }
}
