package kuntur.pool.log;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.format.AdFormat;
import kuntur.classad.format.AdWriter;
import kuntur.pool.NameLists;

/** How events are written: as text, XML or JSON, and with what kind of time. */
public record LogFormat(Syntax syntax, boolean utc, boolean subSecond, boolean isoDate) {
  /** In the order of a job's {@code UserLogUseXML}. */
  public enum Syntax {
    TEXT,
    XML,
    JSON
  }

  /** Parses the options in {@code DEFAULT_USERLOG_FORMAT_OPTIONS}. */
  public static LogFormat from(List<String> options) {
    Set<String> optionSet = NameLists.toCaseInsensitiveSet(options);
    Syntax syntax =
        optionSet.contains("JSON")
            ? Syntax.JSON
            : optionSet.contains("XML") ? Syntax.XML : Syntax.TEXT;
    return new LogFormat(
        syntax,
        optionSet.contains("UTC"),
        optionSet.contains("SUB_SECOND"),
        !optionSet.contains("LEGACY") && !optionSet.contains("!ISO_DATE"));
  }

  /** Returns this format, with the syntax that {@code job} selects, if any. */
  public LogFormat withJobSyntax(ClassAd job) {
    long choice = job.getLong(JobAttributes.USER_LOG_USE_XML, -1);
    return choice < 0
        ? this
        : new LogFormat(
            choice == 0 ? Syntax.TEXT : choice == 1 ? Syntax.XML : Syntax.JSON,
            utc,
            subSecond,
            isoDate);
  }

  public LogFormat withTextSyntax() {
    return new LogFormat(Syntax.TEXT, utc, subSecond, isoDate);
  }

  /** Returns the complete entry for {@code event}, including the final newline. */
  public String formatEvent(JobEvent event) {
    if (syntax == Syntax.TEXT) {
      StringBuilder text = new StringBuilder(256);
      TextEventFormatter.appendEvent(text, event, formatTime(event.time(), ' ', isoDate));
      return text.toString();
    }
    ClassAd.Builder ad =
        event.details().toBuilder()
            .set(CommonAttributes.MY_TYPE, event.type().typeName)
            .set(EventAttributes.EVENT_TYPE_NUMBER, event.type().number);
    ad.set(EventAttributes.CLUSTER, event.job().cluster())
        .set(EventAttributes.PROC, event.job().proc())
        .set(EventAttributes.SUBPROC, 0);
    ad.set(EventAttributes.EVENT_TIME, formatTime(event.time(), 'T', true));
    return AdWriter.toText(ad.build(), syntax == Syntax.XML ? AdFormat.XML : AdFormat.JSON).strip()
        + "\n";
  }

  private String formatTime(Instant instant, char separator, boolean withYear) {
    LocalDateTime time =
        LocalDateTime.ofInstant(instant, utc ? ZoneOffset.UTC : ZoneId.systemDefault());
    StringBuilder text = new StringBuilder(24);
    if (withYear) {
      text.append(time.getYear()).append('-');
    }
    TextEventFormatter.appendPadded(text, time.getMonthValue(), 2).append(withYear ? '-' : '/');
    TextEventFormatter.appendPadded(text, time.getDayOfMonth(), 2).append(separator);
    TextEventFormatter.appendPadded(text, time.getHour(), 2).append(':');
    TextEventFormatter.appendPadded(text, time.getMinute(), 2).append(':');
    TextEventFormatter.appendPadded(text, time.getSecond(), 2);
    if (subSecond) {
      TextEventFormatter.appendPadded(text.append('.'), instant.toEpochMilli() % 1000, 3);
    }
    return (utc ? text.append('Z') : text).toString();
  }
}
