package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.UNDEFINED;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import kuntur.classad.Value.AbsTime;
import kuntur.classad.Value.AdValue;
import kuntur.classad.Value.Int;
import kuntur.classad.Value.Real;
import kuntur.classad.Value.RelTime;
import kuntur.classad.Value.Str;
import org.jspecify.annotations.Nullable;

/** Functions that construct times and extract their fields. */
final class TimeFunctions {
  private TimeFunctions() {}

  static AbsTime getCurrentTime(FunctionArguments args) {
    return TimeLiteralFormat.toSystemZoneTime(args.evaluation.readClockSeconds());
  }

  static Value createAbsoluteTime(FunctionArguments args) {
    if (args.size() == 0) {
      return getCurrentTime(args);
    }
    Value time = args.get(0);
    if (args.size() == 2 && !isConvertibleToSeconds(args.get(1))) {
      return ERROR;
    } else if (!isConvertibleToSeconds(time)) {
      // Only the parser reads a date, so a computed string passes through, as in HTCondor.
      return time == UNDEFINED || time instanceof AbsTime || time instanceof Str ? time : ERROR;
    }
    return args.size() == 1
        ? TimeLiteralFormat.toSystemZoneTime(toSeconds(time))
        : new AbsTime(toSeconds(time), (int) toSeconds(args.get(1)));
  }

  static Value createRelativeTime(
      Expr argument, EvaluationContext evaluation, EvaluationScope scope) {
    if (argument instanceof Str(String text)) {
      // An HTCondor quirk: with a string literal, the result is a real, not a relative time.
      Double seconds =
          evaluation.consumeSteps(text.length()) ? TimeLiteralFormat.parseRelative(text) : null;
      return seconds == null ? ERROR : Value.of(seconds.doubleValue());
    }
    Value value = evaluation.evaluate(argument, scope);
    if (value instanceof RelTime) {
      return value;
    } else if (isConvertibleToSeconds(value) || value instanceof AbsTime) {
      return new RelTime(OperatorEvaluator.toDouble(ConversionFunctions.toReal(value)));
    }
    return value instanceof Str ? new RelTime(0) : value == UNDEFINED ? UNDEFINED : ERROR;
  }

  static Value getField(BuiltinFunction function, Value time) {
    if (time instanceof RelTime duration) {
      long seconds = duration.getTruncatedSeconds();
      return switch (function) {
        case GET_DAYS -> Value.of(seconds / TimeLiteralFormat.SECONDS_PER_DAY);
        case GET_HOURS ->
            Value.of(
                seconds % TimeLiteralFormat.SECONDS_PER_DAY / TimeLiteralFormat.SECONDS_PER_HOUR);
        case GET_MINUTES ->
            Value.of(
                seconds
                    % TimeLiteralFormat.SECONDS_PER_HOUR
                    / TimeLiteralFormat.SECONDS_PER_MINUTE);
        case GET_SECONDS -> Value.of(seconds % TimeLiteralFormat.SECONDS_PER_MINUTE);
        default -> ERROR;
      };
    } else if (!(time instanceof AbsTime)) {
      return ERROR;
    }
    LocalDateTime local =
        TimeLiteralFormat.toLocalDateTime(TimeLiteralFormat.toSystemZoneTime(toSeconds(time)));
    return switch (function) {
      case GET_YEAR -> Value.of(local.getYear());
      case GET_MONTH -> Value.of(local.getMonthValue());
      case GET_DAY_OF_YEAR -> Value.of(local.getDayOfYear() - 1);
      case GET_DAY_OF_MONTH -> Value.of(local.getDayOfMonth());
      case GET_DAY_OF_WEEK -> Value.of(local.getDayOfWeek().getValue() % 7);
      case GET_HOURS -> Value.of(local.getHour());
      case GET_MINUTES -> Value.of(local.getMinute());
      case GET_SECONDS -> Value.of(local.getSecond());
      default -> ERROR;
    };
  }

  static Value split(FunctionArguments args) {
    AbsTime instant = toAbsoluteTime(args.get(0));
    ClassAd fieldAd =
        instant != null
            ? toFieldAd(instant)
            : args.get(0) instanceof RelTime duration ? toFieldAd(duration) : null;
    return fieldAd == null
        ? args.getTypeMismatchResult()
        : new AdValue(EvaluationScope.DETACHED.createNested(fieldAd));
  }

  private static ClassAd toFieldAd(AbsTime time) {
    LocalDateTime local = TimeLiteralFormat.toLocalDateTime(time);
    return ClassAd.builder()
        .set("Type", "AbsoluteTime")
        .set("Year", local.getYear())
        .set("Month", local.getMonthValue())
        .set("Day", local.getDayOfMonth())
        .set("Hours", local.getHour())
        .set("Minutes", local.getMinute())
        .set("Seconds", local.getSecond())
        .set("Offset", time.offsetSeconds())
        .build();
  }

  /** Only the first field that is not zero carries the sign. */
  private static ClassAd toFieldAd(RelTime duration) {
    long absoluteSeconds = Math.abs(duration.getTruncatedSeconds());
    long[] fields = {
      absoluteSeconds / TimeLiteralFormat.SECONDS_PER_DAY,
      absoluteSeconds % TimeLiteralFormat.SECONDS_PER_DAY / TimeLiteralFormat.SECONDS_PER_HOUR,
      absoluteSeconds % TimeLiteralFormat.SECONDS_PER_HOUR / TimeLiteralFormat.SECONDS_PER_MINUTE,
      absoluteSeconds % TimeLiteralFormat.SECONDS_PER_MINUTE
    };
    for (int i = 0; i < fields.length && duration.seconds() < 0; i++) {
      if (fields[i] != 0) {
        fields[i] = -fields[i];
        break;
      }
    }
    return ClassAd.builder()
        .set("Type", "RelativeTime")
        .set("Days", fields[0])
        .set("Hours", fields[1])
        .set("Minutes", fields[2])
        .set(
            "Seconds",
            (double) fields[3]
                + Math.copySign(
                    duration.seconds() % 1,
                    fields[3] < 0 || absoluteSeconds == 0 ? duration.seconds() : 1))
        .build();
  }

  static Value format(FunctionArguments args) {
    AbsTime time =
        args.size() == 0
            ? getCurrentTime(args)
            : args.get(0) instanceof AdValue ad
                ? fromFieldAd(ad, args.evaluation)
                : toAbsoluteTime(args.get(0));
    String format = args.getString(1, "%c");
    return time == null || format == null || !args.evaluation.consumeSteps(format.length())
        ? ERROR
        : args.evaluation.createString(Strftime.format(format, time));
  }

  private static @Nullable AbsTime fromFieldAd(AdValue fieldAd, EvaluationContext evaluation) {
    try {
      LocalDateTime local =
          LocalDate.of(readIntField(fieldAd, "Year", 1900, evaluation), 1, 1)
              .atStartOfDay()
              .plusMonths(readIntField(fieldAd, "Month", 1, evaluation) - 1L)
              .plusDays(readIntField(fieldAd, "Day", 0, evaluation) - 1L)
              .plusHours(readIntField(fieldAd, "Hours", 0, evaluation))
              .plusMinutes(readIntField(fieldAd, "Minutes", 0, evaluation))
              .plusSeconds(readIntField(fieldAd, "Seconds", 0, evaluation));
      return new AbsTime(local.toEpochSecond(ZoneOffset.UTC), 0);
    } catch (DateTimeException _) {
      return null;
    }
  }

  private static int readIntField(
      AdValue fieldAd, String name, int defaultValue, EvaluationContext evaluation) {
    Expr expr = evaluation.readAttribute(AttributeName.of(name), fieldAd.scope);
    return expr != null && evaluation.evaluate(expr, fieldAd.scope) instanceof Int(long number)
        ? (int) number
        : defaultValue;
  }

  private static @Nullable AbsTime toAbsoluteTime(Value value) {
    return value instanceof AbsTime time
        ? time
        : value instanceof Int || value instanceof Real
            ? TimeLiteralFormat.toSystemZoneTime(toSeconds(value))
            : null;
  }

  private static boolean isConvertibleToSeconds(Value value) {
    return value instanceof Int || value instanceof Real || value instanceof RelTime;
  }

  private static long toSeconds(Value value) {
    return OperatorEvaluator.toLong(ConversionFunctions.toInt(value));
  }
}
