package kuntur.cli.watch;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.output.TextFormatting;
import kuntur.cli.output.TextTable;
import kuntur.cli.output.TimeColumnFormat;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;

/** Renders one frame of {@code condor_watch_q}. */
final class WatchScreen {
  private static final int BAR_WIDTH = 60;
  private static final int ROW_BAR_WIDTH = 20;

  /** The display features that options can enable and disable. */
  enum Part {
    TABLE,
    PROGRESS,
    ROW_PROGRESS,
    SUMMARY,
    UPDATED_AT,
    COLOR,
    REFRESH
  }

  private record ProgressBarSegment(JobStatus status, char symbol, int colorCode) {}

  private static final List<ProgressBarSegment> BAR_SEGMENTS =
      List.of(
          new ProgressBarSegment(JobStatus.COMPLETED, '#', 32),
          new ProgressBarSegment(JobStatus.RUNNING, '=', 36),
          new ProgressBarSegment(JobStatus.IDLE, '-', 33),
          new ProgressBarSegment(JobStatus.HELD, '!', 31),
          new ProgressBarSegment(JobStatus.SUSPENDED, '!', 31),
          new ProgressBarSegment(JobStatus.REMOVED, '!', 31));

  private final CommandContext context;
  private final Set<Part> parts;

  WatchScreen(CommandContext context, Set<Part> parts) {
    this.context = context;
    this.parts = parts;
  }

  void render(String heading, Map<String, JobStatusCounts> groups, JobStatusCounts totalCounts)
      throws IOException {
    context.print(parts.contains(Part.REFRESH) ? "\033[H\033[J" : "");
    if (parts.contains(Part.TABLE)) {
      List<TextTable.Column> columns =
          new ArrayList<>(List.of(TextTable.Column.leftAligned(heading, 0)));
      List.of("IDLE", "RUN", "HOLD", "DONE", "TOTAL")
          .forEach(name -> columns.add(TextTable.Column.rightAligned(name, 0)));
      columns.add(TextTable.Column.leftAligned("", 0));
      TextTable table = new TextTable(columns, "  ").withMaxLineLength(Integer.MAX_VALUE);
      groups.forEach((name, jobCounts) ->
          table.addRow(
              List.of(
                  TextFormatting.sanitize(name),
                  TextFormatting.formatCountCell(jobCounts.getCount(JobStatus.IDLE)),
                  TextFormatting.formatCountCell(
                      jobCounts.getCount(JobStatus.RUNNING)
                          + jobCounts.getCount(JobStatus.SUSPENDED)),
                  TextFormatting.formatCountCell(jobCounts.getCount(JobStatus.HELD)),
                  TextFormatting.formatCountCell(
                      jobCounts.getCount(JobStatus.COMPLETED)
                          + jobCounts.getCount(JobStatus.REMOVED)),
                  TextFormatting.formatCountCell(jobCounts.getTotal()),
                  parts.contains(Part.ROW_PROGRESS)
                      ? formatProgressBar(jobCounts, ROW_BAR_WIDTH)
                      : "")));
      table.writeTo(context.out());
      context.println("");
    }
    if (parts.contains(Part.PROGRESS)) {
      context.println(formatProgressBar(totalCounts, BAR_WIDTH) + "\n");
    }
    if (parts.contains(Part.SUMMARY)) {
      context.println("Total: " + TextFormatting.formatJobCounts(totalCounts) + "\n");
    }
    if (parts.contains(Part.UPDATED_AT)) {
      context.println(
          "Updated at " + TimeColumnFormat.formatTimestamp(Instant.now().getEpochSecond()) + "\n");
    }
    context.flush();
  }

  private String formatProgressBar(JobStatusCounts jobCounts, int width) {
    StringBuilder bar = new StringBuilder("[");
    long cumulativeCount = 0;
    int drawnWidth = 0;
    for (ProgressBarSegment segment : BAR_SEGMENTS) {
      cumulativeCount += jobCounts.getCount(segment.status());
      String segmentText =
          String.valueOf(segment.symbol())
              .repeat(
                  (int) (cumulativeCount * width / Math.max(1, jobCounts.getTotal())) - drawnWidth);
      drawnWidth += segmentText.length();
      bar.append(
          parts.contains(Part.COLOR) && !segmentText.isEmpty()
              ? "\033[" + segment.colorCode() + "m" + segmentText + "\033[0m"
              : segmentText);
    }
    return bar.append(']').toString();
  }
}
