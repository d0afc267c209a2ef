package kuntur.classad;

import java.time.LocalDateTime;
import java.time.temporal.IsoFields;
import java.util.Locale;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import kuntur.classad.Value.AbsTime;
import org.jspecify.annotations.Nullable;

/** C's {@code strftime} in the C locale, with GNU's flags for padding and upper case. */
final class Strftime {
  private static final Pattern DIRECTIVE = Pattern.compile("%([-_0^]?)[EO]?(.)");

  private Strftime() {}

  static String format(String format, AbsTime time) {
    return DIRECTIVE
        .matcher(format)
        .replaceAll(match -> {
          String text = formatField(match.group(2).charAt(0), time);
          return Matcher.quoteReplacement(
              text == null ? match.group() : applyFlag(match.group(1), text));
        });
  }

  private static String applyFlag(String flag, String text) {
    int padding = 0;
    while (padding < text.length() - 1
        && (text.charAt(padding) == '0' || text.charAt(padding) == ' ')) {
      padding++;
    }
    return switch (flag) {
      case "^" -> Bytes.toUpperCase(text);
      case "-" -> text.substring(padding);
      case "_" -> " ".repeat(padding) + text.substring(padding);
      case "0" -> "0".repeat(padding) + text.substring(padding);
      default -> text;
    };
  }

  private static @Nullable String formatField(char conversion, AbsTime time) {
    LocalDateTime dateTime = TimeLiteralFormat.toLocalDateTime(time);
    int weekday = dateTime.getDayOfWeek().getValue();
    int offsetMinutes = Math.abs(time.offsetSeconds() / TimeLiteralFormat.SECONDS_PER_MINUTE);
    return switch (conversion) {
      case 'a' -> toTitleCase(dateTime.getDayOfWeek()).substring(0, 3);
      case 'A' -> toTitleCase(dateTime.getDayOfWeek());
      case 'b', 'h' -> toTitleCase(dateTime.getMonth()).substring(0, 3);
      case 'B' -> toTitleCase(dateTime.getMonth());
      case 'c' -> format("%a %b %e %T %Y", time);
      case 'C' -> formatTwoDigits(dateTime.getYear() / 100);
      case 'd' -> formatTwoDigits(dateTime.getDayOfMonth());
      case 'D', 'x' -> format("%m/%d/%y", time);
      case 'e' -> format("%_d", time);
      case 'F' -> format("%Y-%m-%d", time);
      case 'g' -> formatTwoDigits(dateTime.get(IsoFields.WEEK_BASED_YEAR) % 100);
      case 'G' -> Integer.toString(dateTime.get(IsoFields.WEEK_BASED_YEAR));
      case 'H' -> formatTwoDigits(dateTime.getHour());
      case 'I' -> formatTwoDigits((dateTime.getHour() + 11) % 12 + 1);
      case 'j' -> dateTime.getDayOfYear() / 100 + formatTwoDigits(dateTime.getDayOfYear() % 100);
      case 'k' -> format("%_H", time);
      case 'l' -> format("%_I", time);
      case 'm' -> formatTwoDigits(dateTime.getMonthValue());
      case 'M' -> formatTwoDigits(dateTime.getMinute());
      case 'n' -> "\n";
      case 'p' -> dateTime.getHour() < 12 ? "AM" : "PM";
      case 'P' -> dateTime.getHour() < 12 ? "am" : "pm";
      case 'r' -> format("%I:%M:%S %p", time);
      case 'R' -> format("%H:%M", time);
      case 's' -> Long.toString(time.epochSeconds());
      case 'S' -> formatTwoDigits(dateTime.getSecond());
      case 't' -> "\t";
      case 'T', 'X' -> format("%H:%M:%S", time);
      case 'u' -> Integer.toString(weekday);
      case 'U' -> formatTwoDigits((dateTime.getDayOfYear() + 6 - weekday % 7) / 7);
      case 'V' -> formatTwoDigits(dateTime.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
      case 'w' -> Integer.toString(weekday % 7);
      case 'W' -> formatTwoDigits((dateTime.getDayOfYear() + 7 - weekday) / 7);
      case 'y' -> formatTwoDigits(dateTime.getYear() % 100);
      case 'Y' -> Integer.toString(dateTime.getYear());
      case 'z' ->
          (time.offsetSeconds() < 0 ? "-" : "+")
              + formatTwoDigits(offsetMinutes / 60)
              + formatTwoDigits(offsetMinutes % 60);
      case 'Z' -> TimeZone.getDefault().getDisplayName(false, TimeZone.SHORT, Locale.US);
      case '%' -> "%";
      default -> null;
    };
  }

  private static String toTitleCase(Enum<?> constant) {
    return constant.name().charAt(0) + Bytes.toLowerCase(constant.name().substring(1));
  }

  private static String formatTwoDigits(int number) {
    return (number < 10 ? "0" : "") + number;
  }
}
