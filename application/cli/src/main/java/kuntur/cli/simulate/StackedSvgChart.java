package kuntur.cli.simulate;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Series stacked over time, as SVG. Series {@code n} has the style class {@code sn}.
 *
 * @param series arrays of equal length, each of which covers the entire duration
 */
record StackedSvgChart(List<double[]> series, long durationSeconds) {
  private static final int LEFT_MARGIN = 50;
  private static final int TOP_MARGIN = 10;
  private static final int WIDTH = 490;
  private static final int HEIGHT = 200;

  double getMaxStackedValue() {
    return IntStream.range(0, series.getFirst().length)
        .mapToDouble(
            bucket -> series.stream().mapToDouble(seriesValues -> seriesValues[bucket]).sum())
        .max()
        .orElse(0);
  }

  /**
   * Renders the chart. Charts that are displayed side by side are given the same {@code maxValue}.
   */
  String toSvg(String escapedTitle, double maxValue) {
    double step = Math.max(1, computeTickStep(maxValue));
    double axisMax = step * Math.max(1, Math.ceil(maxValue / step - 1e-6));
    StringBuilder svg =
        new StringBuilder(
            "<svg viewBox='0 0 560 240' role='img'><title>" + escapedTitle + "</title>");
    for (int tick = 0; tick * step <= axisMax; tick++) {
      double y = computeY(tick * step, axisMax);
      svg.append(formatMarkup("<path class='rule' d='M%d %.1fh%d'/>", LEFT_MARGIN, y, WIDTH));
      svg.append(
          formatMarkup(
              "<text x='%d' y='%.1f' text-anchor='end'>%,.0f</text>",
              LEFT_MARGIN - 6, y + 4, tick * step));
    }
    appendAreas(svg, axisMax);
    appendTimeAxis(svg);
    return svg.append("</svg>").toString();
  }

  private void appendAreas(StringBuilder svg, double axisMax) {
    int bucketCount = series.getFirst().length;
    double[] stacked = new double[bucketCount];
    List<String> areas = new ArrayList<>();
    for (double[] seriesValues : series) {
      StringBuilder area =
          new StringBuilder(
              formatMarkup(
                  "<path class='s%d' d='M%d %d", areas.size(), LEFT_MARGIN, TOP_MARGIN + HEIGHT));
      for (int bucket = 0; bucket < bucketCount; bucket++) {
        stacked[bucket] += seriesValues[bucket];
        area.append(
            formatMarkup(
                "V%.1fH%.1f",
                computeY(stacked[bucket], axisMax),
                LEFT_MARGIN + WIDTH * (bucket + 1.0) / bucketCount));
      }
      areas.add(area + "V" + (TOP_MARGIN + HEIGHT) + "z'/>");
    }
    // Each area extends down to the axis, so the lower ones are painted over the higher ones.
    areas.reversed().forEach(svg::append);
  }

  private void appendTimeAxis(StringBuilder svg) {
    int unitSeconds =
        durationSeconds > 5 * 86_400 ? 86_400 : durationSeconds > 3 * 3600 ? 3600 : 60;
    String unitName = unitSeconds == 60 ? "min" : unitSeconds == 3600 ? "h" : "d";
    double span = (double) durationSeconds / unitSeconds;
    double step = Math.max(1, computeTickStep(span));
    for (int tick = 0; tick * step <= span; tick++) {
      svg.append(
          formatMarkup(
              "<text x='%.1f' y='%d' text-anchor='middle'>%.0f %s</text>",
              LEFT_MARGIN + WIDTH * tick * step / span,
              TOP_MARGIN + HEIGHT + 18,
              tick * step,
              unitName));
    }
  }

  private static double computeY(double value, double axisMax) {
    return TOP_MARGIN + HEIGHT * (1 - value / axisMax);
  }

  /** 1, 2 or 5 times a power of ten, of which at most seven cover the range. */
  private static double computeTickStep(double range) {
    double minStep = Math.max(range, 1) / 7;
    double power = Math.pow(10, Math.floor(Math.log10(minStep)));
    return power
        * (minStep <= power ? 1 : minStep <= 2 * power ? 2 : minStep <= 5 * power ? 5 : 10);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String formatMarkup(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
