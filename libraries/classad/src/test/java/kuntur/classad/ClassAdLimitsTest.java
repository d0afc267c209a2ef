package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.TRUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClassAdLimitsTest {
  private static Value evaluate(String expr) {
    return Evaluator.SYSTEM.evaluate(Expr.parse(expr), ClassAd.EMPTY);
  }

  /**
   * Returns an ad in which each of a0 to a(count - 1) is {@code template}, with # replaced by the
   * next attribute's name.
   */
  private static ClassAd buildReferenceChain(int count, String template, String last) {
    ClassAd.Builder ad = ClassAd.builder().set("a" + count, Expr.parse(last));
    IntStream.range(0, count)
        .forEach(i -> ad.set("a" + i, Expr.parse(template.replace("#", "a" + (i + 1)))));
    return ad.build();
  }

  @Test
  void longLogicalChainsParsePrintAndEvaluate() {
    String text =
        IntStream.range(0, 20_000).mapToObj(i -> "x == " + i).collect(Collectors.joining(" || "));
    Expr chain = Expr.parse(text);
    ClassAd ad = ClassAd.EMPTY.with("x", 19_999);
    assertThat(chain).hasToString(text).isEqualTo(Expr.parse(text));
    assertThat(Evaluator.SYSTEM.evaluate(chain, ad)).isEqualTo(TRUE);
    assertThat(Evaluator.SYSTEM.flatten(chain, ad)).isEqualTo(TRUE);
    assertThat(References.of(chain).other()).containsExactly("x");
  }

  @ParameterizedTest
  @CsvSource({
    "(,)", "{,}", "[a=,]", "int(,)", "!,''", "x?:,''", "x?1:,''", "x[,]", "'',+1", "'',.a"
  })
  void theDeepestTreeThatParsesFitsTheStack(String prefix, String suffix) {
    int maxDepth =
        prefix.isEmpty() ? ClassAdLimits.MAX_TREE_HEIGHT - 1 : ClassAdLimits.MAX_NESTING_DEPTH - 1;
    String text = prefix.repeat(maxDepth) + "x" + suffix.repeat(maxDepth);
    Expr expr = Expr.parse(text);
    assertThat(expr.equals(Expr.parse(expr.toString()))).isTrue();
    assertThat(expr.hashCode()).isEqualTo(Expr.parse(text).hashCode());
    assertThat(
            Evaluator.SYSTEM.evaluate(Evaluator.SYSTEM.flatten(expr, ClassAd.EMPTY), ClassAd.EMPTY))
        .hasToString(evaluate(text).toString());
    assertThat(References.of(expr).other()).containsExactly("x");
    assertThatThrownBy(() -> Expr.parse(prefix + text + suffix))
        .isInstanceOf(SyntaxException.class)
        .hasMessageContaining("more than");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "# + #",
        "strcat(#, #)",
        "sum({#, #})",
        "{#}[0] + {#}[0]",
        "string(evalInEachContext(#, {[], []}))"
      })
  void exponentialWorkEvaluatesToError(String template) {
    assertThat(buildReferenceChain(60, template, "1").evaluate("a0")).isEqualTo(ERROR);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "#",
        "isError(#)",
        "join({#})",
        "eval(\"#\")",
        "max({#})",
        "quantize(1, {#})",
        "countMatches(!#, {[]})",
        "[x = #].x",
        "{[x = #]}.x"
      })
  void cyclesEvaluateToError(String template) {
    ClassAd cycle = buildReferenceChain(1, template, "a0");
    assertThat(cycle.evaluate("a0")).isEqualTo(ERROR);
    assertThat(
            Evaluator.SYSTEM.evaluate(
                Evaluator.SYSTEM.flatten(Expr.ofAttribute("a0"), cycle), cycle))
        .isEqualTo(ERROR);
  }

  @Test
  void catastrophicBacktrackingEvaluatesToError() {
    assertThat(evaluate("regexp(\"^(a|a?)+\\\\1b\", \"" + "a".repeat(60) + "\")")).isEqualTo(ERROR);
    assertThat(evaluate("regexp(\"" + "(|)".repeat(60) + "(?!)\", \"\")")).isEqualTo(ERROR);
    assertThat(evaluate("regexp(\"^(a|bc)*$\", \"" + "a".repeat(500_000) + "\")")).isEqualTo(ERROR);
  }
}
