package kuntur.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LanguageTest {
  private static final Config MACROS = Config.of("P = /a/b/c.tar.gz\nN = 3\nName = N");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          $(X:a b) $(X:-1)                  | a b $(X:-1)
          $$$(N) $$(a$(N)) $FOO(N) $(       | $$3 $$(a3) $FOO(N) $(
          $INT($(Name)) $INT($(N) * 2)      | 3 6
          $INT(N,%5.3d)$INT(-3,%04d)        | '  003-003'
          $INT(255,%#x%%)                   | 0xff%
          $REAL(1e20) $REAL(N,%g)           | 1E+20 3.0
          $REAL(N,%-9.1e).                  | 3.0e+00  .
          $Fpb(P) $Fdn(P) $Fddb(P) $Fx(.rc) | '/a/b b/c.tar a/b '
          $Fwp(P) $BASENAME(P,.TAR.GZ)      | \\a\\b\\ c
          """)
  void expandsToExpectedText(String text, String expected) {
    assertThat(MACROS.expand(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "$INT(P)",
        "$INT(N,%s)",
        "$INT(N,%99999d)",
        "$CHOICE(3,a,b)",
        "$CHOICE(0,X)",
        "$SUBSTR(P)",
        "$RANDOM_INTEGER(2,1)",
        "$RANDOM_INTEGER(0,9223372036854775807)",
        "$RANDOM_CHOICE()"
      })
  void rejectsInvalidArguments(String text) {
    assertThatThrownBy(() -> MACROS.expand(text)).isInstanceOf(DiagnosticException.class);
  }

  @Test
  void aCommentEndsAContinuedValueAndAddsNothing() {
    assertThat(Config.of("A = one \\\n# comment\nB = two").getString("A")).contains("one");
  }

  @Test
  void selfReferenceInFunctionIsExpandedImmediately() {
    assertThat(Config.of("A = 1 + 1\nA = $INT(A) * 2").getString("A")).contains("2 * 2");
  }

  @Test
  void macroCycleIsAnError() {
    assertThatThrownBy(() -> Config.of("A = $(B)\nB = $INT(A)").getString("A"))
        .hasMessageContaining("<text>:1: macros refer to each other in a cycle");
  }

  @Test
  void exponentialExpansionIsRejected() {
    String doubling =
        IntStream.range(0, 60)
            .mapToObj(i -> "M%d = $(M%d)$(M%d)\n".formatted(i, i + 1, i + 1))
            .collect(Collectors.joining());
    assertThatThrownBy(() -> Config.of(doubling).getString("M0")).hasMessageContaining("more than");
    assertThatThrownBy(() -> Config.of("A = x\n" + "A = $(A)$(A)\n".repeat(60)))
        .hasMessageContaining("more than");
  }

  @Test
  void aFileThatIncludesItselfIsAnError(@TempDir Path directory) throws IOException {
    String line = "include : " + directory.resolve("loop");
    Files.writeString(directory.resolve("loop"), line);
    assertThatThrownBy(() -> Config.of(line)).hasMessageContaining("nest more than 20 deep");
  }

  @Test
  void utf16InputIsDiagnosed() {
    assertThatThrownBy(() -> Config.of("A\0=\0")).hasMessageContaining("UTF-16");
  }
}
