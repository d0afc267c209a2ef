package kuntur.cli.run;

import java.util.concurrent.TimeUnit;
import kuntur.cli.framework.CommandContext;

/**
 * A progress line that is redrawn on a terminal. On other output, prints a plain line at a limited
 * rate.
 */
final class ProgressLine {
  private static final int BAR_WIDTH = 30;
  private static final long PLAIN_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final CommandContext context;
  private final long totalCount;
  private final boolean isRedrawn;
  private String lastText = "";
  private long lastPrintNanos;

  ProgressLine(CommandContext context, long totalCount) {
    this.context = context;
    this.totalCount = totalCount;
    isRedrawn = context.isTerminal();
  }

  void update(SubmittedBatch.BatchJobCounts jobCounts, long removedCount, boolean isFinal) {
    long doneCount = totalCount - jobCounts.countUnfinished() - removedCount;
    String countsText =
        "%d of %d done, %d running, %d idle"
            .formatted(doneCount, totalCount, jobCounts.running(), jobCounts.idle());
    countsText += jobCounts.held() > 0 ? ", " + jobCounts.held() + " held" : "";
    countsText += removedCount > 0 ? ", " + removedCount + " removed" : "";
    countsText +=
        jobCounts.unmaterialized() > 0
            ? ", " + jobCounts.unmaterialized() + " not materialized"
            : "";
    update(doneCount, countsText, isFinal);
  }

  void update(long doneCount, String countsText, boolean isFinal) {
    boolean isDue =
        isFinal
            || isRedrawn
            || lastText.isEmpty()
            || System.nanoTime() - lastPrintNanos > PLAIN_INTERVAL_NANOS;
    if (isDue && !countsText.equals(lastText)) {
      lastText = countsText;
      lastPrintNanos = System.nanoTime();
      int filledWidth = (int) Math.min(BAR_WIDTH, BAR_WIDTH * doneCount / Math.max(1, totalCount));
      context.print(
          isRedrawn
              ? "\r["
                  + "#".repeat(filledWidth)
                  + "-".repeat(BAR_WIDTH - filledWidth)
                  + "] "
                  + countsText
                  + "\033[K"
              : countsText + "\n");
    }
    context.print(isFinal && isRedrawn ? "\n" : "");
    context.flush();
  }
}
