package kuntur.classad;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import kuntur.classad.Value.AbsTime;
import kuntur.classad.Value.RelTime;
import org.jspecify.annotations.Nullable;

/** Parses and formats absolute and relative time literals. */
final class TimeLiteralFormat {
  static final int SECONDS_PER_MINUTE = 60;
  static final int SECONDS_PER_HOUR = 60 * SECONDS_PER_MINUTE;
  static final int SECONDS_PER_DAY = 24 * SECONDS_PER_HOUR;

  /** A million years. Calendar conversions clamp times to this distance from the epoch. */
  private static final long MAX_EPOCH_SECONDS = 366L * SECONDS_PER_DAY * 1_000_000;

  private static final Pattern ZONE = Pattern.compile("(?:[zZ]\\s*+|([+-])(\\d\\d):?(\\d\\d))\\z");
  private static final Pattern DATE =
      Pattern.compile("\\D*+(\\d{4})" + "\\D*+(\\d\\d)?+".repeat(5) + "\\D*+");
  private static final Pattern DURATION =
      Pattern.compile(
          "\\s*+(-)?\\s*+(?:(\\d{0,9}+)\\s*+[dD+])?\\s*+(?:(\\d{0,9}+)\\s*+[hH:])??\\s*+(?:(\\d{0,9}+)\\s*+[mM:])?\\s*+(\\d{0,15}+)(\\.\\d*+)?\\s*+[sS]?\\s*+");

  private TimeLiteralFormat() {}

  /** Reads ISO 8601 loosely: any separators, and trailing fields left out. */
  static @Nullable AbsTime parseAbsolute(String text) {
    Matcher zone = ZONE.matcher(text);
    boolean hasZone = zone.find();
    Matcher date = DATE.matcher(hasZone ? text.substring(0, zone.start()) : text);
    if (!date.matches()) {
      return null;
    }
    LocalDateTime local =
        LocalDate.of((int) parseGroup(date, 1), 1, 1)
            .atStartOfDay()
            .plusMonths(date.group(2) == null ? 0 : parseGroup(date, 2) - 1)
            .plusDays(parseGroup(date, 3) - 1)
            .plusSeconds(
                parseGroup(date, 4) * SECONDS_PER_HOUR
                    + parseGroup(date, 5) * SECONDS_PER_MINUTE
                    + parseGroup(date, 6));
    int offset =
        hasZone
            ? (int)
                    (parseGroup(zone, 2) * SECONDS_PER_HOUR
                        + parseGroup(zone, 3) * SECONDS_PER_MINUTE)
                * ("-".equals(zone.group(1)) ? -1 : 1)
            : ZoneId.systemDefault().getRules().getOffset(local).getTotalSeconds();
    return new AbsTime(local.toEpochSecond(ZoneOffset.UTC) - offset, offset);
  }

  /**
   * Reads {@code [-][days+][[hours:]minutes:]seconds}, or the same with unit letters, as seconds.
   */
  static @Nullable Double parseRelative(String text) {
    Matcher duration = DURATION.matcher(text);
    if (!duration.matches()) {
      return null;
    }
    long integerSeconds =
        parseGroup(duration, 2) * SECONDS_PER_DAY
            + parseGroup(duration, 3) * SECONDS_PER_HOUR
            + parseGroup(duration, 4) * SECONDS_PER_MINUTE
            + parseGroup(duration, 5);
    double seconds =
        Double.parseDouble(integerSeconds + Objects.requireNonNullElse(duration.group(6), ""));
    return duration.group(1) == null ? seconds : -seconds;
  }

  static String format(AbsTime time) {
    long offset = Math.abs((long) time.offsetSeconds());
    LocalDateTime local = toLocalDateTime(time);
    return String.format(
        Locale.ROOT,
        "%d-%02d-%02dT%02d:%02d:%02d%s%02d:%02d",
        local.getYear(),
        local.getMonthValue(),
        local.getDayOfMonth(),
        local.getHour(),
        local.getMinute(),
        local.getSecond(),
        time.offsetSeconds() > 0 ? "+" : "-",
        offset / SECONDS_PER_HOUR,
        offset % SECONDS_PER_HOUR / SECONDS_PER_MINUTE);
  }

  static String format(RelTime time) {
    return formatDuration(time.getTruncatedSeconds(), true);
  }

  /** Writes {@code days+hh:mm:ss} from its first field that is not zero. */
  static String formatDuration(long signedSeconds, boolean padFirstField) {
    long seconds = Math.abs(Math.max(signedSeconds, -Long.MAX_VALUE));
    String timeOfDay =
        String.format(
            Locale.ROOT,
            "%02d:%02d:%02d",
            seconds % SECONDS_PER_DAY / SECONDS_PER_HOUR,
            seconds % SECONDS_PER_HOUR / SECONDS_PER_MINUTE,
            seconds % SECONDS_PER_MINUTE);
    String text =
        seconds >= SECONDS_PER_DAY
            ? seconds / SECONDS_PER_DAY + "+" + timeOfDay
            : timeOfDay.substring(
                seconds >= SECONDS_PER_HOUR ? 0 : seconds >= SECONDS_PER_MINUTE ? 3 : 6);
    return (signedSeconds < 0 ? "-" : "")
        + (!padFirstField && text.startsWith("0") ? text.substring(1) : text);
  }

  /** Returns the date and time at the UTC offset of {@code time}. */
  static LocalDateTime toLocalDateTime(AbsTime time) {
    return LocalDateTime.ofEpochSecond(
        clampEpochSeconds(time.epochSeconds()) + time.offsetSeconds(), 0, ZoneOffset.UTC);
  }

  /** Returns an instant with the offset that this machine's zone had then. */
  static AbsTime toSystemZoneTime(long epochSeconds) {
    ZoneOffset offset =
        ZoneId.systemDefault()
            .getRules()
            .getOffset(Instant.ofEpochSecond(clampEpochSeconds(epochSeconds)));
    return new AbsTime(epochSeconds, offset.getTotalSeconds());
  }

  private static long clampEpochSeconds(long epochSeconds) {
    return Math.clamp(epochSeconds, -MAX_EPOCH_SECONDS, MAX_EPOCH_SECONDS);
  }

  private static long parseGroup(Matcher match, int group) {
    String digits = match.group(group);
    return digits == null || digits.isEmpty() ? 0 : Long.parseLong(digits);
  }
}
