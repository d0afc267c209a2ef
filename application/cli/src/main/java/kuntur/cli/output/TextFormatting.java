package kuntur.cli.output;

import kuntur.classad.RealFormat;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;

/** Formats short text for output. */
public final class TextFormatting {
  private static final String UNITS = "KMGTPE";

  private TextFormatting() {}

  /**
   * Replaces control characters, so that user-supplied text stays on one line and cannot send
   * terminal escape sequences.
   */
  public static String sanitize(String text) {
    char[] chars = null;
    for (int i = 0; i < text.length(); i++) {
      if (Character.isISOControl(text.charAt(i))) {
        chars = chars == null ? text.toCharArray() : chars;
        chars[i] = Character.isWhitespace(chars[i]) ? ' ' : '?';
      }
    }
    return chars == null ? text : new String(chars);
  }

  /** Such as {@code 1.5 MB}, in powers of 1024. */
  public static String formatBytes(double bytes) {
    int unitIndex = -1;
    for (; bytes >= 1024 && unitIndex < UNITS.length() - 1; unitIndex++) {
      bytes /= 1024;
    }
    return unitIndex < 0
        ? (long) bytes + " B"
        : RealFormat.formatFixed(bytes, 1) + " " + UNITS.charAt(unitIndex) + "B";
  }

  /** Such as {@code 3 jobs; 1 completed, 0 removed, ...}, which scripts parse. */
  public static String formatJobCounts(JobStatusCounts jobs) {
    return jobs.getTotal()
        + " jobs; "
        + jobs.getCount(JobStatus.COMPLETED)
        + " completed, "
        + jobs.getCount(JobStatus.REMOVED)
        + " removed, "
        + jobs.getCount(JobStatus.IDLE)
        + " idle, "
        + jobs.getCount(JobStatus.RUNNING)
        + " running, "
        + jobs.getCount(JobStatus.HELD)
        + " held, "
        + jobs.getCount(JobStatus.SUSPENDED)
        + " suspended";
  }

  /** Formats a count for a table, with an underscore for zero. */
  public static String formatCountCell(long number) {
    return number <= 0 ? "_" : Long.toString(number);
  }

  /** Such as {@code 1 job} or {@code 2 jobs}. */
  public static String formatCountWithNoun(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
