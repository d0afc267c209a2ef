package kuntur.config.syntax;

import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import kuntur.classad.Bytes;
import kuntur.classad.RealFormat;

/**
 * A format of C's {@code printf} for one value. Java's formatter has other flags, and another
 * {@code %g}.
 *
 * @param precision negative if none was given
 * @param conversion the conversion letter, or {@link #NO_CONVERSION} if the format is only a prefix
 */
public record PrintfFormat(
    String prefix, String flags, int width, int precision, char conversion, String suffix) {
  public static final char NO_CONVERSION = ' ';

  private static final int DEFAULT_PRECISION = 6;

  /** Compiled on first use, since most commands parse no format. */
  private static final class PatternHolder {
    static final Pattern FORMAT =
        Pattern.compile(
            "(?s)([^%]*+(?:%%[^%]*+)*+)(?:%([-+ #0']*+)(\\d{0,8})(?:\\.(\\d{0,8}))?[hlLqjzt]*+([a-zA-Z])(.*))?");
  }

  /** Returns the format that consists of only {@code conversion}. */
  public static PrintfFormat of(char conversion) {
    return new PrintfFormat("", "", 0, -1, conversion, "");
  }

  /**
   * Parses the first conversion of {@code format}, and takes the rest as literal text. Returns
   * empty if the conversion is malformed. The caller validates its letter, width and precision.
   */
  public static Optional<PrintfFormat> parse(String format) {
    Matcher parts = PatternHolder.FORMAT.matcher(format);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String prefix = parts.group(1).replace("%%", "%");
    return Optional.of(
        parts.group(5) == null
            ? new PrintfFormat(prefix, "", 0, -1, NO_CONVERSION, "")
            : new PrintfFormat(
                prefix,
                parts.group(2),
                Integer.parseInt("0" + parts.group(3)),
                parts.group(4) == null ? -1 : Integer.parseInt("0" + parts.group(4)),
                parts.group(5).charAt(0),
                parts.group(6).replace("%%", "%")));
  }

  /** Applies {@code mapper} to the prefix and the suffix. */
  public PrintfFormat mapLiterals(UnaryOperator<String> mapper) {
    return new PrintfFormat(
        mapper.apply(prefix), flags, width, precision, conversion, mapper.apply(suffix));
  }

  /** For text, the width and the precision count bytes. */
  public String formatText(String text) {
    boolean isTruncated = precision >= 0 && precision < Bytes.countBytes(text);
    return padAndAddLiterals(
        isTruncated ? Bytes.fromOctets(Bytes.toOctets(text).substring(0, precision)) : text);
  }

  public String formatInteger(long value) {
    return switch (conversion) {
      case 'u' -> formatDigits(Long.toUnsignedString(value), "");
      case 'o' -> formatDigits(Long.toOctalString(value), "0");
      case 'x', 'X' -> formatDigits(Long.toHexString(value), "0x");
      default -> formatDigits(Long.toString(value), "");
    };
  }

  private String formatDigits(String signedText, String basePrefix) {
    String digits = signedText.replace("-", "");
    String signOrBasePrefix =
        conversion == 'd' || conversion == 'i'
            ? getSign(signedText)
            : flags.contains("#") && !digits.equals("0") ? basePrefix : "";
    return formatNumber(
        signOrBasePrefix,
        "0".repeat(Math.max(0, precision - digits.length())) + digits,
        precision < 0);
  }

  public String formatReal(double value) {
    int digits = precision < 0 ? DEFAULT_PRECISION : precision;
    String signedText =
        !Double.isFinite(value)
            ? RealFormat.formatNonFinite(value)
            : switch (Character.toLowerCase(conversion)) {
              case 'e' -> RealFormat.formatScientific(value, digits);
              case 'g' -> RealFormat.formatGeneral(value, Math.max(1, digits));
              default -> RealFormat.formatFixed(value, digits);
            };
    return formatNumber(
        getSign(signedText),
        signedText.substring(signedText.startsWith("-") ? 1 : 0),
        Double.isFinite(value));
  }

  private String getSign(String signedText) {
    return signedText.startsWith("-")
        ? "-"
        : flags.contains("+") ? "+" : flags.contains(" ") ? " " : "";
  }

  private String formatNumber(String signOrBasePrefix, String digits, boolean allowsZeroPadding) {
    int zeros =
        allowsZeroPadding && flags.contains("0") && !flags.contains("-")
            ? Math.max(0, width - signOrBasePrefix.length() - digits.length())
            : 0;
    String text = signOrBasePrefix + "0".repeat(zeros) + digits;
    return padAndAddLiterals(
        Character.isUpperCase(conversion)
            ? text.toUpperCase(Locale.ROOT)
            : text.toLowerCase(Locale.ROOT));
  }

  private String padAndAddLiterals(String text) {
    String field = text;
    if (width > 0) {
      String padding = " ".repeat(Math.max(0, width - Bytes.countBytes(text)));
      field = flags.contains("-") ? text + padding : padding + text;
    }
    return prefix.isEmpty() && suffix.isEmpty() ? field : prefix + field + suffix;
  }
}
