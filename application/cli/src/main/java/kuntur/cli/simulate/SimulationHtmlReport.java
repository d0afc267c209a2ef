package kuntur.cli.simulate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kuntur.simulator.replay.ReplayResult;
import kuntur.simulator.replay.ReplayUsage;
import kuntur.simulator.replay.StepFunction;

/** The report as one self-contained HTML page, with no external resources or scripts. */
record SimulationHtmlReport(SimulationTextReport comparison) {
  private static final int TIME_BUCKET_COUNT = 160;

  /** The number of series colors. All further submitters share one gray series. */
  private static final int MAX_NAMED_SERIES = 7;

  private static final String HTML_HEAD =
      """
      <!DOCTYPE html>
      <html lang="en"><meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <title>Kuntur simulation</title>
      <style>
      :root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
      body { max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
      table { border-collapse: collapse; font-variant-numeric: tabular-nums }
      th, td { padding: .2rem .8rem; border-bottom: 1px solid #8884; text-align: right }
      .label { text-align: left }
      .pair { display: flex; flex-wrap: wrap; gap: 1rem }
      figure { flex: 1 1 24rem; max-width: 48rem; margin: 0 }
      figcaption { font-weight: 600 }
      text { font-size: 12px; fill: currentColor }
      .rule { stroke: #8885 }
      .key { margin-right: 1rem; white-space: nowrap }
      .key svg { width: .8em; margin-right: .3em }
      .s0 { fill: #0072b2 } .s1 { fill: #e69f00 } .s2 { fill: #009e73 } .s3 { fill: #cc79a7 }
      .s4 { fill: #56b4e9 } .s5 { fill: #d55e00 } .s6 { fill: #f0e442 } .s7 { fill: #999 }
      </style>
      <h1>Kuntur simulation</h1>
      """;

  String toHtml() {
    return HTML_HEAD
        + renderTable(comparison.createPoolGrid())
        + renderCharts(
            "Cores in use, of " + comparison.outcomes().getFirst().getCoreCount(),
            ReplayUsage::getCoresInUse)
        + renderCharts("Jobs waiting", ReplayUsage::getIdleJobs)
        + "<h2>Submitters</h2>\n<p>A share is the part of the pool's cores that a submitter held while it had jobs"
        + " waiting. A wait lasts until a job's first start. Lost core-hours are those of evicted runs.</p>\n"
        + renderTable(comparison.createSubmitterGrid())
        + "</html>\n";
  }

  private String renderCharts(String heading, Function<ReplayUsage, StepFunction> metric) {
    List<ReplayResult> outcomes = comparison.outcomes();
    long durationSeconds =
        outcomes.stream().mapToLong(ReplayResult::getDurationSeconds).max().orElseThrow();
    List<StackedSvgChart> charts =
        outcomes.stream().map(outcome -> createChart(outcome, metric, durationSeconds)).toList();
    double maxValue =
        charts.stream().mapToDouble(StackedSvgChart::getMaxStackedValue).max().orElseThrow();
    StringBuilder html =
        new StringBuilder("<h2>" + heading + "</h2>\n" + renderLegend() + "<div class='pair'>\n");
    for (int i = 0; i < charts.size(); i++) {
      String title = escapeHtml(outcomes.get(i).getTitle());
      html.append("<figure><figcaption>" + title + "</figcaption>")
          .append(charts.get(i).toSvg(heading + ": " + title, maxValue))
          .append("</figure>\n");
    }
    return html + "</div>\n";
  }

  private StackedSvgChart createChart(
      ReplayResult outcome, Function<ReplayUsage, StepFunction> metric, long durationSeconds) {
    List<double[]> series = new ArrayList<>(List.of(new double[TIME_BUCKET_COUNT]));
    List<String> names = comparison.getSubmitters();
    for (int i = 0; i < names.size(); i++) {
      double[] means =
          metric
              .apply(outcome.getUsage(names.get(i)))
              .getIntervalMeans(durationSeconds, TIME_BUCKET_COUNT);
      double[] sum = series.getLast();
      Arrays.setAll(sum, bucket -> sum[bucket] + means[bucket]);
      if (i < MAX_NAMED_SERIES) {
        series.add(new double[TIME_BUCKET_COUNT]);
      }
    }
    return new StackedSvgChart(series, durationSeconds);
  }

  private String renderLegend() {
    List<String> names = comparison.getSubmitters();
    StringBuilder html = new StringBuilder("<p>");
    for (int i = 0; i < Math.min(names.size(), MAX_NAMED_SERIES + 1); i++) {
      boolean isNamed = i < MAX_NAMED_SERIES || names.size() == MAX_NAMED_SERIES + 1;
      html.append(
              "<span class='key'><svg viewBox='0 0 1 1'><path class='s"
                  + i
                  + "' d='M0 0h1v1H0z'/></svg>")
          .append(
              isNamed ? escapeHtml(names.get(i)) : (names.size() - MAX_NAMED_SERIES) + " others")
          .append("</span> ");
    }
    return html + "</p>\n";
  }

  private static String renderTable(SimulationTextReport.Grid grid) {
    StringBuilder html =
        new StringBuilder("<table>\n" + renderRow("th", grid.headings(), grid.labelColumnCount()));
    grid.rows().forEach(cells -> html.append(renderRow("td", cells, grid.labelColumnCount())));
    return html + "</table>\n";
  }

  private static String renderRow(String tag, List<String> cells, int labelColumnCount) {
    return IntStream.range(0, cells.size())
        .mapToObj(i ->
            "<%s%s>%s</%1$s>"
                .formatted(
                    tag, i < labelColumnCount ? " class='label'" : "", escapeHtml(cells.get(i))))
        .collect(Collectors.joining("", "<tr>", "</tr>\n"));
  }

  /** Escapes {@code text} for element content. User-supplied text is never put in an attribute. */
  private static String escapeHtml(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
