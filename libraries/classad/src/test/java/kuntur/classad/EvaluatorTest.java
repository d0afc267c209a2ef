package kuntur.classad;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvaluatorTest {
  private final Evaluator evaluator =
      new Evaluator(InstantSource.fixed(Instant.ofEpochSecond(1000)), new Random(1));

  @Test
  void theClockIsInjectedAndAnAdMayOverrideCurrentTime() {
    Expr age = Expr.parse("CurrentTime - 400 + time()");
    assertThat(evaluator.evaluate(age, ClassAd.EMPTY)).isEqualTo(Value.of(1600));
    assertThat(evaluator.evaluate(age, ClassAd.EMPTY.with("CurrentTime", 400)))
        .isEqualTo(Value.of(1000));
  }

  @Test
  void matchingNeedsBothRequirements() {
    ClassAd job = ClassAd.parse("[Owner = \"ana\"; Requirements = Memory >= 1024]");
    ClassAd slot = ClassAd.parse("[Memory = 2048; Requirements = TARGET.Owner == \"ANA\"]");
    assertThat(evaluator.matches(job, slot)).isTrue();
    assertThat(evaluator.matches(job.with("Owner", "bo"), slot)).isFalse();
    assertThat(evaluator.matches(job, slot.without("Memory"))).isFalse();
  }

  @Test
  void gpuRequirementsReadTheDeviceAndThenTheJob() {
    ClassAd job =
        ClassAd.parse(
            "[Least = 7; Need = Capability >= Least; N = countMatches(MY.Need, TARGET.Gpus)]");
    ClassAd slot = ClassAd.parse("[Gpus = {G0, G1}; G0 = [Capability = 8]; G1 = [Capability = 6]]");
    assertThat(evaluator.evaluate("N", job, slot)).isEqualTo(Value.of(1));
  }

  @Test
  void listenerReceivesAbsentNameClockAndRandomReads() {
    List<String> reads = new ArrayList<>();
    evaluator.evaluate(
        Expr.parse("isUndefined(x) && CurrentTime > random(1) && size(TARGET) == 0 || never"),
        ClassAd.EMPTY,
        ClassAd.EMPTY,
        new AttributeReadListener() {
          @Override
          public void onAttributeRead(Side side, AttributeName name) {
            reads.add(side + "." + name);
          }

          @Override
          public void onEntireAdRead(Side side) {
            reads.add("all of " + side);
          }

          @Override
          public void onClockRead() {
            reads.add("clock");
          }

          @Override
          public void onRandomRead() {
            reads.add("random");
          }
        });
    assertThat(reads)
        .contains("MY.x", "TARGET.x", "clock", "random", "all of TARGET")
        .doesNotContain("MY.never");
  }

  @Test
  void referencesFollowTheOwnAd() {
    References references =
        References.of(
            Expr.parse("A && MY.Gone && TARGET.Disk"),
            ClassAd.parse("[A = B; B = A + Memory + time()]"));
    assertThat(references.getInternal()).containsExactly("A", "B", "Gone");
    assertThat(references.other()).containsExactly("Disk", "Memory");
    assertThat(references.getOwn()).containsExactly("A", "B", "Gone", "Memory");
    assertThat(references.readsClock()).isTrue();
    assertThat(references.isOpaque()).isFalse();
    assertThat(References.of(Expr.parse("eval(x)")).isOpaque()).isTrue();
    assertThat(references.isRandom()).isFalse();
    assertThat(References.of(Expr.parse("random(x)")))
        .matches(References::isRandom)
        .matches(result -> !result.isOpaque());
  }

  @Test
  void flattenPreservesTargetAndClockReferences() {
    ClassAd job = ClassAd.parse("[Cpus = 2; Need = Cpus * 1024; Fits = TARGET.Memory >= Need]");
    assertThat(
            evaluator.flatten(Expr.parse("Cpus > 1 && Fits && time() < size(split(\"a b\"))"), job))
        .hasToString("TARGET.Memory >= 2048 && time() < 2");
  }

  @Test
  void userFunctionsQueryUserResolver() {
    Evaluator evaluatorWithUsers =
        evaluator.withUsers(
            new UserResolver() {
              @Override
              public Optional<String> mapUser(String table, String user) {
                return Optional.of("physics, chemistry");
              }

              @Override
              public Optional<String> findHomeDirectory(String user) {
                return Optional.of("/home/" + user);
              }
            });
    Value list =
        evaluatorWithUsers.evaluate(
            Expr.parse(
                "{userMap(\"g\", \"ana\", \"CHEMISTRY\"), userMap(\"g\", \"ana\", \"art\"), userHome(\"ana\")}"),
            ClassAd.EMPTY);
    assertThat(evaluatorWithUsers.evaluateItems((Value.ListValue) list))
        .containsExactly(Value.of("chemistry"), Value.of("physics"), Value.of("/home/ana"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
                  unresolved(Need) -> "Disk"
          relTime(2.5) * 3 -> relTime("07")
              relTime("1.5") -> 1.500000000000000E+00
              regexps("^", "abc", "-", "g") -> "-a"
                  replaceAll("b*", "abc", "-") -> error
                  replace("a\\\\Kb", "abc", "-") -> "a-c"
                  regexp("(?i)a(?-i)b", "AB") -> false
                  regexp("(?<n>a)\\\\k<n>", "aa") -> true
                  regexp("[^[:^digit:]x]", "7") -> true
                  regexp("(?R)", "a") -> error
                  strcat(substr("é", 0, 1), substr("é", 1)) =?= "é" -> true
          """)
  void evaluatesToExpectedValue(String expr, String expected) {
    assertThat(
            evaluator.evaluate(
                Expr.parse(expr),
                ClassAd.parse("[Need = TARGET.Memory + Disk]"),
                ClassAd.parse("[Memory = 1]")))
        .hasToString(expected);
  }

  @Test
  void syntaxErrorsReportPositionAndCause() {
    assertThatThrownBy(() -> Expr.parse("a &&\n b = 1"))
        .isInstanceOf(SyntaxException.class)
        .hasMessage("expected an operator but found '='; to compare, write == (line 2, column 4)");
  }
}
