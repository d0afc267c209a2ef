package kuntur.cli.output;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;

/** Durations and dates as HTCondor's tables show them. */
public final class TimeColumnFormat {
  private static final long MAX_EPOCH_SECONDS = 253_402_300_799L;

  private TimeColumnFormat() {}

  /** Returns {@code days+hh:mm:ss}, with the days in at least three columns. */
  public static String formatDuration(long seconds) {
    if (seconds < 0) {
      return "[?????]";
    }
    Duration duration = Duration.ofSeconds(seconds);
    return padLeft(duration.toDays(), 3, ' ')
        + "+"
        + padTwoDigits(duration.toHoursPart())
        + ":"
        + padTwoDigits(duration.toMinutesPart())
        + ":"
        + padTwoDigits(duration.toSecondsPart());
  }

  /** Returns {@code month/day hh:mm} in this machine's zone. */
  public static String formatDate(long epochSeconds) {
    if (epochSeconds < 0 || epochSeconds > MAX_EPOCH_SECONDS) {
      return "    ???    ";
    }
    LocalDateTime time = toLocalTime(epochSeconds);
    return padLeft(time.getMonthValue(), 2, ' ')
        + "/"
        + time.getDayOfMonth()
        + (time.getDayOfMonth() < 10 ? "  " : " ")
        + padTwoDigits(time.getHour())
        + ":"
        + padTwoDigits(time.getMinute());
  }

  /** Returns {@code mm/dd/yy hh:mm:ss} in this machine's zone. */
  public static String formatTimestamp(long epochSeconds) {
    LocalDateTime time = toLocalTime(epochSeconds);
    return padTwoDigits(time.getMonthValue())
        + "/"
        + padTwoDigits(time.getDayOfMonth())
        + "/"
        + padTwoDigits(time.getYear() % 100)
        + " "
        + padTwoDigits(time.getHour())
        + ":"
        + padTwoDigits(time.getMinute())
        + ":"
        + padTwoDigits(time.getSecond());
  }

  private static LocalDateTime toLocalTime(long epochSeconds) {
    return LocalDateTime.ofInstant(Instant.ofEpochSecond(epochSeconds), ZoneId.systemDefault());
  }

  private static String padTwoDigits(int number) {
    return padLeft(number, 2, '0');
  }

  private static String padLeft(long number, int width, char fill) {
    String digits = Long.toString(number);
    return String.valueOf(fill).repeat(Math.max(0, width - digits.length())) + digits;
  }
}
