package kuntur.config;

import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.classad.Value;
import kuntur.config.syntax.MacroCharacterClasses;

/**
 * Parses text as a number, a boolean or an expression. Any constant ClassAd expression is accepted.
 */
public final class ConstantParser {
  private static final int MAX_SAFE_DIGITS = 18;

  private ConstantParser() {}

  public static OptionalLong parseLong(String text) {
    return isDigits(text) ? OptionalLong.of(Long.parseLong(text)) : evaluate(text).asLong();
  }

  public static OptionalDouble parseDouble(String text) {
    return isDigits(text) ? OptionalDouble.of(Double.parseDouble(text)) : evaluate(text).asDouble();
  }

  public static Optional<Boolean> parseBoolean(String text) {
    boolean isTrue = text.equalsIgnoreCase("true");
    return isTrue || text.equalsIgnoreCase("false")
        ? Optional.of(isTrue)
        : evaluate(text).asBoolean();
  }

  /** Parses the expanded value of {@code name}, and reports a syntax error at {@code line}. */
  public static Expr parseExpression(String name, String text, LogicalLine line) {
    try {
      return Expr.parseOld(text);
    } catch (SyntaxException e) {
      boolean isVerbatim = line.text().endsWith(text);
      int column =
          isVerbatim ? line.text().length() - text.length() + e.getOffset() : line.getValueColumn();
      String cause = name + " is not an expression: " + e.getReason();
      throw line.createDiagnosticAtColumn(
              column, isVerbatim ? cause : cause + ", in " + text, suggestSyntaxFix(text))
          .toException();
    }
  }

  /** Whether the text is a natural number that fits a {@code long}. */
  public static boolean isDigits(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (!MacroCharacterClasses.isDigit(text.charAt(i))) {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= MAX_SAFE_DIGITS;
  }

  /** The string that the text evaluates to, or else the text. */
  static String parseString(String text) {
    return evaluate(text).asString().orElse(text);
  }

  /**
   * Returns the value of {@code text} as {@code $EVAL()} formats it, or {@code text} itself if it
   * is not an expression.
   */
  static String evaluateToText(String text, ClassAd ad) {
    try {
      Value value = Evaluator.SYSTEM.evaluate(Expr.parseOld(text), ad);
      return value.asString().orElse(value.toString());
    } catch (SyntaxException e) {
      return text;
    }
  }

  private static Value evaluate(String text) {
    return evaluate(text, ClassAd.EMPTY);
  }

  static Value evaluate(String text, ClassAd ad) {
    try {
      return Evaluator.SYSTEM.evaluate(Expr.parseOld(text), ad);
    } catch (SyntaxException e) {
      return Value.ERROR;
    }
  }

  private static String suggestSyntaxFix(String text) {
    if (text.contains("#")) {
      return "move the comment to a line of its own";
    }
    if (text.matches("(?s).*[^=!<>?]=[^=!?].*")) {
      return "compare with ==, not =";
    }
    if (text.matches("[\\d.]+ *[a-zA-Z]+")) {
      return "write a plain number, with no unit; a time is in seconds, as in 2 * 3600";
    }
    return "put text in double quotes, join conditions with && or ||, and close each ( and \"";
  }
}
