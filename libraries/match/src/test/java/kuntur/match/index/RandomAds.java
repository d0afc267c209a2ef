package kuntur.match.index;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;

/**
 * Generates ads over a few names, so that references cross ads, shadow each other, form cycles and
 * are undefined.
 */
final class RandomAds {
  private static final List<String> NAMES = List.of("A", "B", "C", "D");
  private static final List<String> CONSTANTS =
      List.of(
          "0",
          "1",
          "2",
          "1.0",
          "2.5",
          "true",
          "false",
          "undefined",
          "\"x\"",
          "\"X\"",
          "\"A\"",
          "9007199254740993",
          "9007199254740992");
  private static final List<String> COMPARISONS =
      List.of("<", "<=", ">", ">=", "==", "!=", "=?=", "=!=");

  final SplittableRandom random;
  private final List<String> policies;

  RandomAds(long seed) {
    random = new SplittableRandom(seed);
    policies = Stream.generate(this::nextRequirements).limit(3).toList();
  }

  ClassAd nextSlot() {
    return nextAdBuilder()
        .set("Start", Expr.parse(pickRandom(policies)))
        .set(
            "Requirements",
            Expr.parse(random.nextInt(4) == 0 ? nextRequirements() : "START && true"))
        .build();
  }

  ClassAd nextJob() {
    return nextAdBuilder()
        .set("Requirements", Expr.parse(nextRequirements()))
        .set("Rank", Expr.parse(nextTerm(1)))
        .build();
  }

  private ClassAd.Builder nextAdBuilder() {
    ClassAd.Builder ad = ClassAd.builder();
    for (String name : NAMES) {
      switch (random.nextInt(10)) {
        case 0, 1 -> {}
        case 2 -> ad.set(name, Expr.parse(nextTerm(1)));
        case 3, 4, 5 -> ad.set(name, random.nextInt(300));
        default -> ad.set(name, Expr.parse(pickRandom(CONSTANTS)));
      }
    }
    return ad;
  }

  private String nextRequirements() {
    return Stream.generate(this::nextClause)
        .limit(1 + random.nextInt(2))
        .collect(Collectors.joining(" && "));
  }

  private String nextClause() {
    String comparison =
        nextTerm(random.nextInt(2)) + " " + pickRandom(COMPARISONS) + " " + nextTerm(0);
    return switch (random.nextInt(8)) {
      case 0 -> nextReference();
      case 1 -> "!(" + comparison + ")";
      case 2, 3, 4 -> "(" + comparison + " || " + nextClause() + ")";
      default -> comparison;
    };
  }

  private String nextTerm(int depth) {
    if (depth == 0) {
      return random.nextInt(4) == 0 ? pickRandom(CONSTANTS) : nextReference();
    }
    return switch (random.nextInt(9)) {
      case 0 -> pickRandom(List.of("time()", "CurrentTime", "TARGET.CurrentTime")) + " % 3";
      case 1 -> "eval(" + pickRandom(List.of("\"A\"", "\"TARGET.B\"", nextReference())) + ")";
      case 2 -> "(" + nextReference() + " ?: " + pickRandom(CONSTANTS) + ")";
      case 3 -> "ifThenElse(isUndefined(" + nextReference() + "), 1, " + nextReference() + ")";
      case 4 -> "[A = " + nextReference() + "; E = A].E";
      case 5 ->
          pickRandom(
              List.of("size(TARGET)", "TARGET[\"A\"]", "size(unparse(A))", "{A, TARGET.B}[1]"));
      default -> "(" + nextTerm(depth - 1) + pickRandom(List.of(" + ", " / ")) + nextTerm(0) + ")";
    };
  }

  private String nextReference() {
    return pickRandom(List.of("", "MY.", "TARGET.", "TARGET.")) + pickRandom(NAMES);
  }

  private String pickRandom(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
