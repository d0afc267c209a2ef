package kuntur.classad;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LanguagePropertiesTest {
  private static final Evaluator EVALUATOR = Evaluator.SYSTEM;

  @Property(seed = "1", tries = 500)
  void printingThenParsingKeepsTextAndValue(@ForAll long seed) {
    RandomExpressions random = new RandomExpressions(seed);
    ClassAd my = random.generateAd();
    Expr expr = random.generateExpr(4);
    assertThat(Expr.parse(expr.toString())).hasToString(expr.toString());
    Expr parsed = Expr.parse(expr.toExactSyntax());
    assertThat(Expr.parse(parsed.toExactSyntax())).isEqualTo(parsed).hasSameHashCodeAs(parsed);
    assertThat(EVALUATOR.evaluate(parsed, my)).hasToString(EVALUATOR.evaluate(expr, my).toString());
  }

  @Property(seed = "2", tries = 1000)
  void flattenPreservesValue(@ForAll long seed) {
    RandomExpressions random = new RandomExpressions(seed);
    ClassAd my = random.generateAd();
    ClassAd target = random.generateAd();
    Expr expr = random.generateExpr(3);
    assertThat(EVALUATOR.evaluate(EVALUATOR.flatten(expr, my), my, target))
        .isEqualTo(EVALUATOR.evaluate(expr, my, target));
  }

  @Property(seed = "3", tries = 500)
  void resultDependsOnlyOnReportedReads(@ForAll long seed) {
    RandomExpressions random = new RandomExpressions(seed);
    ClassAd my = random.generateAd();
    ClassAd target = random.generateAd();
    Expr expr = random.generateExpr(3);
    List<String> myReads = new ArrayList<>();
    List<String> targetReads = new ArrayList<>();
    Value value =
        EVALUATOR.evaluate(
            expr,
            my,
            target,
            (side, name) ->
                (side == AttributeReadListener.Side.MY ? myReads : targetReads).add(name.getKey()));
    assertThat(EVALUATOR.evaluate(expr, my.project(myReads), target.project(targetReads)))
        .isEqualTo(value);
    assertThat(EVALUATOR.evaluate(expr, my.project(References.of(expr, my).getOwn())))
        .isEqualTo(EVALUATOR.evaluate(expr, my));
  }

  @Property(seed = "4", tries = 300)
  void arbitraryBytesRoundTripThroughText(@ForAll byte[] bytes) {
    String text = Bytes.decode(bytes);
    assertThat(Bytes.encode(text)).isEqualTo(bytes);
    assertThat(Expr.parse(Expr.of(text).toExactSyntax())).isEqualTo(Expr.of(text));
  }

  @Property(seed = "5", tries = 300)
  void realsRoundTripThroughExactSyntax(@ForAll long bits) {
    Expr real = Expr.of(Double.longBitsToDouble(bits * 0x9E3779B97F4A7C15L));
    assertThat(Expr.parse(real.toExactSyntax())).isEqualTo(real);
  }
}
