package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.FALSE;
import static kuntur.classad.Value.TRUE;
import static kuntur.classad.Value.UNDEFINED;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import kuntur.classad.Expr.AdExpr;
import kuntur.classad.Expr.Attribute;
import kuntur.classad.Expr.Binary;
import kuntur.classad.Expr.Call;
import kuntur.classad.Expr.Conditional;
import kuntur.classad.Expr.ListExpr;
import kuntur.classad.Expr.Parenthesized;
import kuntur.classad.Expr.Select;
import kuntur.classad.Expr.Subscript;
import kuntur.classad.Expr.Unary;

/**
 * Generates random expression trees, and ads whose attributes refer to each other without cycles.
 */
public final class RandomExpressions {
  private static final List<String> STRINGS =
      List.of(
          "",
          "a",
          "A,b",
          "C:\\dir\\",
          "q\"'",
          "two\nlines\r",
          "é山🦅",
          "\uDCFF",
          "<&>",
          "/Expr(1)/");
  private static final List<String> NAMES = List.of("a", "B", "c", "D", "odd name", "true");
  private static final List<String> FUNCTIONS =
      List.of(
          "size",
          "int",
          "isUndefined",
          "strcat",
          "member",
          "sum",
          "split",
          "toUpper",
          "ifThenElse",
          "unknown");

  private final Random random;
  private int firstNameIndex;

  public RandomExpressions(long seed) {
    random = new Random(seed);
  }

  /** Each attribute refers only to later names. */
  public ClassAd generateAd() {
    ClassAd.Builder ad = ClassAd.builder();
    for (firstNameIndex = 1; firstNameIndex <= NAMES.size(); firstNameIndex++) {
      if (random.nextInt(4) > 0) {
        ad.set(NAMES.get(firstNameIndex - 1), generateExpr(2));
      }
    }
    firstNameIndex = 0;
    return ad.build();
  }

  public Expr generateExpr(int depth) {
    if (depth == 0) {
      return random.nextBoolean() ? generateLiteral() : generateReference();
    }
    return switch (random.nextInt(12)) {
      case 0 -> generateExpr(0);
      case 1 -> createUnary(pickRandom(List.of(UnaryOp.values())), generateExpr(depth - 1));
      case 2 ->
          new Conditional(
              generateExpr(depth - 1), generateExpr(depth - 1), generateExpr(depth - 1));
      case 3 -> new Call(pickRandom(FUNCTIONS), generateExprList(depth - 1));
      case 4 -> new Subscript(new ListExpr(generateExprList(depth - 1)), generateExpr(0));
      case 5 ->
          new Select(
              new AdExpr(ClassAd.EMPTY.with("x", generateExpr(depth - 1))), AttributeName.of("x"));
      case 6, 7 ->
          new Binary(
              pickRandom(List.of(BinaryOp.AND, BinaryOp.OR)),
              generateExpr(depth - 1),
              generateExpr(depth - 1));
      default ->
          new Binary(
              pickRandom(List.of(BinaryOp.values())),
              generateExpr(depth - 1),
              generateExpr(depth - 1));
    };
  }

  /** HTCondor's printing puts no space after a minus, which then reads as part of a number. */
  private static Expr createUnary(UnaryOp operator, Expr operand) {
    boolean parsesAsNegativeLiteral =
        operator == UnaryOp.MINUS && Character.isDigit(operand.toString().charAt(0));
    return new Unary(operator, parsesAsNegativeLiteral ? new Parenthesized(operand) : operand);
  }

  private List<Expr> generateExprList(int depth) {
    return Stream.generate(() -> generateExpr(depth)).limit(1 + random.nextInt(3)).toList();
  }

  private Expr generateLiteral() {
    return switch (random.nextInt(6)) {
      case 0 -> Expr.of(pickRandom(STRINGS));
      case 1 -> Expr.of(random.nextInt(-20, 20) / 8.0);
      case 2 -> pickRandom(List.<Expr>of(TRUE, FALSE, TRUE, FALSE, UNDEFINED, ERROR));
      default -> Expr.of(random.nextInt(-1, 4));
    };
  }

  private Expr generateReference() {
    if (firstNameIndex >= NAMES.size()) {
      return generateLiteral();
    }
    AttributeName name = AttributeName.of(pickRandom(NAMES.subList(firstNameIndex, NAMES.size())));
    return random.nextBoolean()
        ? new Attribute(name)
        : new Select(Expr.ofAttribute(pickRandom(List.of("MY", "TARGET"))), name);
  }

  private <T> T pickRandom(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
