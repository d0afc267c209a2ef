package kuntur.cli.output;

import static kuntur.classad.Value.UNDEFINED;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import kuntur.classad.AttributeName;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.cli.framework.CommandException;
import kuntur.config.syntax.PrintfFormat;
import org.jspecify.annotations.Nullable;

/**
 * One field to print from each ad.
 *
 * @param heading the attribute or expression, as it was typed
 * @param format has one of C's conversions, or of HTCondor's: {@code %v} (a value), {@code %V}
 *     (with strings quoted), {@code %r} (unevaluated), {@code %T} (a duration) and {@code %Y} (a
 *     date)
 * @param isLabeled whether the heading comes before each value
 */
record OutputField(String heading, Expr expr, PrintfFormat format, boolean isLabeled) {
  private static final String CONVERSIONS = "diuoxXcfFeEgGsvVrRTY" + PrintfFormat.NO_CONVERSION;
  private static final int MAX_WIDTH = 9999;
  private static final int MAX_PRECISION = 999;

  /** Parses the argument of {@code -format}, in which C's escape sequences are decoded. */
  static PrintfFormat parseFormat(String text) {
    String unescaped = text.replace("%%", "");
    return PrintfFormat.parse(text)
        .filter(format ->
            CONVERSIONS.indexOf(format.conversion()) >= 0
                && unescaped.indexOf('%') == unescaped.lastIndexOf('%')
                && format.width() <= MAX_WIDTH
                && format.precision() <= MAX_PRECISION)
        .orElseThrow(() ->
            new CommandException(
                "the format \""
                    + text
                    + "\" must have at most one conversion, such as %s, %d, %.2f or %v; write %% for a percent sign"))
        .mapLiterals(OutputField::decodeEscapes);
  }

  private static String decodeEscapes(String text) {
    return Pattern.compile("\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,2})|([abfnrtv\\\\'\"?]))")
        .matcher(text)
        .replaceAll(escape -> {
          int octet =
              escape.group(1) != null
                  ? Integer.parseInt(escape.group(1), 8)
                  : escape.group(2) != null
                      ? Integer.parseInt(escape.group(2), 16)
                      : "\007\b\f\n\r\t\013\\'\"?".charAt("abfnrtv\\'\"?".indexOf(escape.group(3)));
          return Matcher.quoteReplacement(Bytes.decode(new byte[] {(byte) octet}));
        });
  }

  /** Returns the field's text for one ad. */
  String render(ClassAd ad, @Nullable ClassAd target) {
    Expr definition = expr instanceof Expr.Attribute(AttributeName name) ? ad.lookup(name) : null;
    if (format.conversion() == 'r' || format.conversion() == 'R') {
      return format.formatText(
          (definition != null ? definition : expr instanceof Expr.Attribute ? UNDEFINED : expr)
              .toOldSyntax());
    }
    Value value = Evaluator.SYSTEM.evaluate(definition != null ? definition : expr, ad, target);
    // As in HTCondor, %s prints a non-string attribute unevaluated.
    return format.conversion() == 's' && definition != null && !(value instanceof Value.Str)
        ? format.formatText(definition.toOldSyntax())
        : formatValue(value);
  }

  /** A value of the wrong type gives only spaces, as many as the format's width. */
  private String formatValue(Value value) {
    char conversion = format.conversion();
    if (conversion == PrintfFormat.NO_CONVERSION) {
      return format.prefix();
    } else if (value instanceof Value.Str(String text)
        && (conversion == 's' || conversion == 'v')) {
      return format.formatText(text);
    } else if (conversion == 'v' || conversion == 'V') {
      return format.formatText(value.toOldSyntax());
    } else if (conversion == 's' || value.asDouble().isEmpty()) {
      return " ".repeat(format.width());
    }
    long integer = value.asLong().orElseThrow();
    return switch (conversion) {
      case 'd', 'i', 'u', 'o', 'x', 'X' -> format.formatInteger(integer);
      case 'c' -> format.formatText(Bytes.decode(new byte[] {(byte) integer}));
      case 'T' -> format.formatText(TimeColumnFormat.formatDuration(integer));
      case 'Y' -> format.formatText(TimeColumnFormat.formatDate(integer));
      default -> format.formatReal(value.asDouble().orElseThrow());
    };
  }
}
