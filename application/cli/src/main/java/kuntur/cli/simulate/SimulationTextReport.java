package kuntur.cli.simulate;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import kuntur.classad.RealFormat;
import kuntur.pool.DurationFormat;
import kuntur.simulator.replay.ReplayResult;
import kuntur.simulator.replay.ReplayUsage;

/** The statistics of one or two simulation results, as text. */
record SimulationTextReport(List<ReplayResult> outcomes) {
  /**
   * A table of text cells.
   *
   * @param labelColumnCount the number of leading columns that identify a row
   */
  record Grid(List<String> headings, int labelColumnCount, List<List<String>> rows) {}

  Grid createPoolGrid() {
    return new Grid(
        formatRow("", ReplayResult::getTitle),
        1,
        List.of(
            formatRow(
                "Time", outcome -> DurationFormat.formatSeconds(outcome.getDurationSeconds())),
            formatRow(
                "Jobs finished",
                outcome -> Long.toString(outcome.getPoolUsage().getCompletedCount())),
            formatRow("Jobs not finished", outcome -> Long.toString(outcome.getUnfinishedCount())),
            formatRow(
                "Cores in use",
                outcome ->
                    formatPercent(
                        3600
                            * outcome.getPoolUsage().getCoreHours()
                            / (double) outcome.getDurationSeconds(),
                        outcome)),
            formatRow(
                "Cores in use while jobs waited",
                outcome -> formatShare(outcome.getPoolUsage(), outcome)),
            formatRow("Median wait", outcome -> formatWaitTime(outcome.getPoolUsage(), 0.5)),
            formatRow(
                "95th percentile wait", outcome -> formatWaitTime(outcome.getPoolUsage(), 0.95)),
            formatRow("Longest wait", outcome -> formatWaitTime(outcome.getPoolUsage(), 1)),
            formatRow(
                "Evictions", outcome -> Long.toString(outcome.getPoolUsage().getEvictionCount())),
            formatRow(
                "Core-hours lost to them",
                outcome -> RealFormat.formatFixed(outcome.getPoolUsage().getLostCoreHours(), 1))));
  }

  Grid createSubmitterGrid() {
    List<List<String>> rows = new ArrayList<>();
    for (String name : getSubmitters()) {
      for (ReplayResult outcome : outcomes) {
        ReplayUsage usage = outcome.getUsage(name);
        rows.add(
            List.of(
                rows.size() % outcomes.size() == 0 ? name : "",
                outcome.getTitle(),
                Long.toString(usage.getCompletedCount()),
                RealFormat.formatFixed(usage.getCoreHours(), 1),
                formatShare(usage, outcome),
                formatWaitTime(usage, 0.5),
                formatWaitTime(usage, 1),
                RealFormat.formatFixed(usage.getLostCoreHours(), 1)));
      }
    }
    return new Grid(
        List.of(
            "Submitter",
            "Configuration",
            "Finished",
            "Core-hours",
            "Share",
            "Median wait",
            "Longest wait",
            "Lost"),
        2,
        rows);
  }

  /** Returns the submitters in descending order of usage. */
  List<String> getSubmitters() {
    return outcomes.stream()
        .flatMap(outcome -> outcome.getSubmitters().stream())
        .distinct()
        .sorted(
            Comparator.comparingDouble(name -> -outcomes.getFirst().getUsage(name).getCoreHours()))
        .toList();
  }

  private List<String> formatRow(String label, Function<ReplayResult, String> cellFormatter) {
    return Stream.concat(Stream.of(label), outcomes.stream().map(cellFormatter)).toList();
  }

  /**
   * Counts only the time when the submitter had waiting jobs: otherwise its demand, not the policy,
   * limits its usage.
   */
  private static String formatShare(ReplayUsage usage, ReplayResult outcome) {
    return formatPercent(usage.getCoresInUse().getMeanWhilePositive(usage.getIdleJobs()), outcome);
  }

  private static String formatPercent(double cores, ReplayResult outcome) {
    return Double.isNaN(cores)
        ? "-"
        : RealFormat.formatFixed(100 * cores / (double) outcome.getCoreCount(), 1) + "%";
  }

  private static String formatWaitTime(ReplayUsage usage, double quantile) {
    OptionalLong seconds = usage.getWaitQuantileSeconds(quantile);
    return seconds.isEmpty() ? "-" : DurationFormat.formatSeconds(seconds.getAsLong());
  }
}
