package kuntur.classad;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads and writes reals as C does. Java's own formatter rounds the shortest decimal form, not the
 * exact value, and so differs in the last digit.
 */
public final class RealFormat {
  private static final class PatternHolder {
    static final Pattern NUMBER =
        Pattern.compile(
            "\\s*+([+-]?)(?:(inf)|(nan)|(0x(?:\\p{XDigit}++\\.?\\p{XDigit}*+|\\.\\p{XDigit}++))(p[+-]?\\d++)?|((?:\\d++\\.?\\d*+|\\.\\d++)(?:e[+-]?\\d++)?))",
            Pattern.CASE_INSENSITIVE);
  }

  private RealFormat() {}

  /** Formats a finite value as {@code %.<decimals>E}. */
  public static String formatScientific(double value, int decimals) {
    BigDecimal rounded = round(value, decimals + 1);
    String digits = rounded.unscaledValue().toString();
    return formatSign(value)
        + formatWithExponent(
            digits + "0".repeat(decimals + 1 - digits.length()), getExponent(rounded));
  }

  /** Formats a finite value as {@code %.<decimals>f}. */
  public static String formatFixed(double value, int decimals) {
    return formatSign(value)
        + new BigDecimal(Math.abs(value))
            .setScale(decimals, RoundingMode.HALF_EVEN)
            .toPlainString();
  }

  /** Formats a finite value as {@code %.<digits>G}. */
  public static String formatGeneral(double value, int digits) {
    int precision = Math.max(digits, 1);
    BigDecimal rounded = round(value, precision).stripTrailingZeros();
    int exponent = getExponent(rounded);
    return formatSign(value)
        + (exponent < -4 || exponent >= precision
            ? formatWithExponent(rounded.unscaledValue().toString(), exponent)
            : rounded.toPlainString());
  }

  /** Returns {@code NaN}, {@code INF} or {@code -INF}. */
  public static String formatNonFinite(double value) {
    return Double.isNaN(value) ? "NaN" : formatSign(value) + "INF";
  }

  /** Returns the number that the text begins with, as {@code strtod} reads it. */
  public static OptionalDouble parsePrefix(String text) {
    Matcher match = PatternHolder.NUMBER.matcher(text);
    if (!match.lookingAt()) {
      return OptionalDouble.empty();
    }
    String magnitude;
    if (match.group(2) != null) {
      magnitude = "Infinity";
    } else if (match.group(3) != null) {
      magnitude = "NaN";
    } else if (match.group(4) != null) {
      magnitude = match.group(4) + Objects.requireNonNullElse(match.group(5), "p0");
    } else {
      magnitude = match.group(6);
    }
    return OptionalDouble.of(Double.parseDouble(match.group(1) + magnitude));
  }

  private static BigDecimal round(double value, int digits) {
    return new BigDecimal(Math.abs(value)).round(new MathContext(digits, RoundingMode.HALF_EVEN));
  }

  private static int getExponent(BigDecimal number) {
    return number.precision() - number.scale() - 1;
  }

  private static String formatSign(double value) {
    return Math.copySign(1, value) < 0 ? "-" : "";
  }

  private static String formatWithExponent(String digits, int exponent) {
    String fraction = digits.length() > 1 ? "." + digits.substring(1) : "";
    return digits.charAt(0)
        + fraction
        + (exponent < 0 ? "E-" : "E+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }
}
