package kuntur.queue.policy;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.ErrorCode;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.Refusal;
import kuntur.queue.jobs.JobStateTransitions;

/**
 * Computes the next start time of a job that has {@code cron_minute} or another cron command, in
 * local time.
 */
public final class CronSchedule {
  private record Field(String attribute, int min, int max) {}

  private static final Field MINUTE = new Field("CronMinute", 0, 59);
  private static final Field HOUR = new Field("CronHour", 0, 23);
  private static final Field DAY = new Field("CronDayOfMonth", 1, 31);
  private static final Field MONTH = new Field("CronMonth", 1, 12);
  private static final Field WEEKDAY = new Field("CronDayOfWeek", 0, 7);
  private static final List<Field> FIELDS = List.of(MINUTE, HOUR, DAY, MONTH, WEEKDAY);
  private static final Pattern TERM_PATTERN =
      Pattern.compile("(?:\\*|(\\d{1,2})(?:-(\\d{1,2}))?)(?:/([1-9]\\d?))?");

  /** Long enough to include a 29 February. */
  private static final int MAX_SEARCH_DAYS = 366 * 9;

  private CronSchedule() {}

  public static boolean isCronJob(ClassAd job) {
    for (Field field : FIELDS) {
      if (job.has(field.attribute())) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether the job is a cron job whose deferral window has passed. */
  public static boolean hasMissedStartTime(ClassAd job, long now) {
    return isCronJob(job)
        && now
            > job.getLong(JobAttributes.DEFERRAL_TIME, 0)
                + job.getLong(JobAttributes.DEFERRAL_WINDOW, 0);
  }

  /** Sets a cron job's next {@code DeferralTime}, or holds the job if there is none. */
  public static ClassAd scheduleNextRun(ClassAd job, Instant now) {
    if (!isCronJob(job)) {
      return job;
    }
    try {
      return job.with(
          JobAttributes.DEFERRAL_TIME,
          computeNextStartTime(job, now.atZone(ZoneId.systemDefault())));
    } catch (Refusal e) {
      HoldOrEvictReason cause =
          new HoldOrEvictReason(
              HoldOrEvictReason.INVALID_CRON_SETTINGS, String.valueOf(e.getMessage()));
      return JobStateTransitions.holdJob(job, cause, now.getEpochSecond());
    }
  }

  static long computeNextStartTime(ClassAd job, ZonedDateTime now) {
    BitSet days = parseFieldValues(job, DAY);
    BitSet weekdays = parseFieldValues(job, WEEKDAY);
    BitSet months = parseFieldValues(job, MONTH);
    boolean matchesEitherDay =
        !getFieldText(job, DAY).equals("*") && !getFieldText(job, WEEKDAY).equals("*");
    for (int dayOffset = 0; dayOffset < MAX_SEARCH_DAYS; dayOffset++) {
      LocalDate date = now.toLocalDate().plusDays(dayOffset);
      int weekday = date.getDayOfWeek().getValue();
      boolean onWeekday = weekdays.get(weekday) || weekdays.get(weekday % 7);
      boolean onDay = days.get(date.getDayOfMonth());
      if (months.get(date.getMonthValue())
          && (matchesEitherDay ? onDay || onWeekday : onDay && onWeekday)) {
        for (int hour : parseFieldValues(job, HOUR).stream().toArray()) {
          for (int minute : parseFieldValues(job, MINUTE).stream().toArray()) {
            ZonedDateTime start = date.atTime(hour, minute).atZone(now.getZone());
            if (start.isAfter(now)) {
              return start.toEpochSecond();
            }
          }
        }
      }
    }
    throw new Refusal(ErrorCode.INVALID_ARGUMENT, "The job's cron settings match no calendar date");
  }

  private static String getFieldText(ClassAd job, Field field) {
    long number = job.getLong(field.attribute(), -1);
    return job.getString(field.attribute(), number < 0 ? "*" : Long.toString(number)).strip();
  }

  private static BitSet parseFieldValues(ClassAd job, Field field) {
    BitSet values = new BitSet();
    for (String term : DelimitedLists.split(getFieldText(job, field), ", ")) {
      var matcher = TERM_PATTERN.matcher(term);
      boolean isValid = matcher.matches();
      int from =
          isValid && matcher.group(1) != null ? Integer.parseInt(matcher.group(1)) : field.min();
      int to =
          isValid && matcher.group(1) != null
              ? Integer.parseInt(requireNonNullElse(matcher.group(2), matcher.group(1)))
              : field.max();
      if (!isValid || from < field.min() || to > field.max() || from > to) {
        throw new Refusal(
            ErrorCode.INVALID_ARGUMENT,
            "%s has \"%s\"; write *, numbers from %d to %d, or ranges of them"
                .formatted(field.attribute(), term, field.min(), field.max()));
      }
      for (int value = from;
          value <= to;
          value += Integer.parseInt(requireNonNullElse(matcher.group(3), "1"))) {
        values.set(value);
      }
    }
    return values;
  }
}
