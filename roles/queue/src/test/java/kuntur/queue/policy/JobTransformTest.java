package kuntur.queue.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Objects;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.config.Config;
import kuntur.pool.Refusal;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobTransformTest {
  private static final Config CONFIG = Config.of("Site = north\nLabel = $(Site).$(MY.Owner)");
  private static final ClassAd JOB =
      ClassAd.parse(
          """
          [Owner = "ann"; Cmd = "/a/b/c.tar.gz"; N = 3; E = N + 1; S = strcat("a", Owner);
           Text = "$(Site)"; ResA = 7; JobUniverse = 5]
          """);

  private static ClassAd applyLines(String lines) {
    return JobTransform.parse(lines.replace(" | ", "\n"), CONFIG).apply(JOB, Evaluator.SYSTEM);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          SET A "$(MY.Owner) $(MY.E) $(MY.Absent:d)" => "ann N + 1 d"
          SET A "$BASENAME(MY.Cmd) $Fn(MY.Cmd) $SUBSTR(MY.Owner,1)" => "c.tar.gz c.tar nn"
          SET A "$INT(MY.E) $EVAL(N * 2) $STRING(MY.S) $STRING(Owner)" => "4 6 aann Owner"
          SET A "$(Label) $(MY.Text) $$(Name)" => "north.ann $(Site) $$(Name)"
          SET A "x\\\\1" => "x\\\\1"
          EVALSET A "x\\\\1" => "x\\1"
          a = 1 | b = $(a) | a = 2 | SET A = $(b) => 2
          EVALMACRO m strcat(Owner, N) | SET A "$(m)" => "ann3"
          if defined MY.Absent | SET A 1 | else | SET A 2 | endif => 2
          SET A 1 | SET A $(MY.Absent) | DEFAULT A 2 => 1
          SET A 1 | SET N 9 | REQUIREMENTS N == 9 => missing
          limit = 2 | SET A 1 | REQUIREMENTS N < $(limit) | if $INT(MY.Absent) | endif => missing
          UNIVERSE vanilla | SET A 1 | TRANSFORM | SET A 2 => 1
          UNIVERSE local | SET A 1 => missing
          RENAME /^res(.)$/ \\1 => 7
          COPY N A | DELETE /^a$/ => missing
          """)
  void computesAttribute(String lines, String expected) {
    Expr value = applyLines(lines).lookup("A");
    assertThat(Objects.isNull(value) ? "missing" : value.toOldSyntax()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "include : /dev/null",
        "include command : true",
        "a @=end | include : /dev/null | @end | use ROLE : Execute",
        "SET A 1 +",
        "SET A $(MY.N) +",
        "SET A $INT(MY.Owner)",
        "DELETE /(/",
        "COPY N 1x",
        "if true | SET A 1",
        "TRANSFORM x in a b"
      })
  void invalidLinesAreRejected(String lines) {
    assertThatThrownBy(() -> applyLines(lines)).isInstanceOf(Refusal.class);
  }
}
