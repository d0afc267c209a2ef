package kuntur.pool.log;

import java.time.Instant;
import kuntur.classad.ClassAd;
import kuntur.pool.JobId;

/**
 * One entry of an event log.
 *
 * @param details the attributes that the entry has in XML and JSON, beyond those of every event
 */
public record JobEvent(EventType type, JobId job, Instant time, ClassAd details) {
  /** Formats CPU time as the event log does: {@code Usr 0 00:01:02, Sys 0 00:00:03}. */
  public static String formatCpuUsage(double userSeconds, double systemSeconds) {
    StringBuilder text = new StringBuilder("Usr ");
    appendDuration(text, (long) userSeconds).append(", Sys ");
    return appendDuration(text, (long) systemSeconds).toString();
  }

  private static StringBuilder appendDuration(StringBuilder text, long seconds) {
    text.append(seconds / 86_400).append(' ');
    TextEventFormatter.appendPadded(text, seconds / 3600 % 24, 2).append(':');
    TextEventFormatter.appendPadded(text, seconds / 60 % 60, 2).append(':');
    return TextEventFormatter.appendPadded(text, seconds % 60, 2);
  }
}
