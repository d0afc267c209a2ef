package kuntur.cli.analysis;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.References;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.format.AttributeLines;
import kuntur.pool.JobId;
import kuntur.pool.MatchAnalysis;

/** Formats a {@link MatchAnalysis} as text. */
public final class MatchAnalysisFormatter {
  private MatchAnalysisFormatter() {}

  /** Formats the summary sentence and the advice, each on its own line. */
  public static String formatBrief(String subject, MatchAnalysis explanation) {
    List<String> lines = new ArrayList<>(List.of(subject + " " + explanation.sentence() + "."));
    lines.addAll(explanation.advice());
    return String.join("\n", lines);
  }

  /**
   * Formats the brief text, and then each clause that rejects any candidate, with the attribute
   * values that it read.
   */
  static String formatFull(
      String subject, String subjectType, String targetType, MatchAnalysis explanation) {
    StringBuilder text = new StringBuilder(formatBrief(subject, explanation)).append('\n');
    for (MatchAnalysis.Clause clause : explanation.clauses()) {
      if (clause.rejects() > 0) {
        text.append("\nThe ")
            .append(clause.isOwn() ? subjectType : targetType)
            .append("'s clause ")
            .append(clause.text());
        text.append(
            "\n  is not true for %d of %d %ss"
                .formatted(clause.rejects(), clause.among(), targetType));
        text.append(clause.reads().isEmpty() ? "\n" : ", such as where\n");
        clause
            .reads()
            .forEach(attributeRead -> text.append("    ").append(attributeRead).append('\n'));
      }
    }
    return text.toString();
  }

  /**
   * Formats the output of {@code condor_q -better-analyze}, or of {@code -analyze} if {@code
   * includeClauses} is false.
   */
  public static String formatAnalysis(
      ClassAd job, MatchAnalysis explanation, boolean includeClauses) {
    String id = "%d.%03d".formatted(JobId.of(job).cluster(), JobId.of(job).proc());
    StringBuilder text =
        new StringBuilder(formatBrief("Job " + JobId.of(job), explanation)).append("\n\n");
    Expr requirements =
        requireNonNullElse(job.lookup(CommonAttributes.REQUIREMENTS), Value.UNDEFINED);
    if (includeClauses) {
      text.append("The Requirements expression for job ")
          .append(id)
          .append(" is\n\n    ")
          .append(requirements.toOldSyntax());
      text.append("\n\nJob ").append(id).append(" defines the following attributes:\n\n");
      job.project(References.of(requirements, job).getInternal())
          .forEach((name, value) ->
              text.append("    ").append(AttributeLines.format(name, value)).append('\n'));
      text.append("\nThe Requirements expression for job ")
          .append(id)
          .append(" reduces to these conditions:\n\n");
      text.append("        Slots\nStep   Matched  Condition\n----- --------- ---------\n");
      int step = 0;
      for (MatchAnalysis.Clause clause : explanation.clauses()) {
        if (clause.isOwn()) {
          text.append(
              "%-5s %9d  %s\n"
                  .formatted("[" + step++ + "]", clause.among() - clause.rejects(), clause.text()));
        }
      }
      text.append('\n');
    }
    MatchAnalysis.Counts counts = explanation.counts();
    text.append(id)
        .append(":  Run analysis summary ignoring user priority.  Of ")
        .append(counts.total())
        .append(" slots,\n");
    text.append("%7d slots are rejected by your job's requirements\n".formatted(counts.rejected()));
    text.append(
        "%7d slots reject your job because of their own requirements\n"
            .formatted(counts.rejecting()));
    text.append("%7d slots match but are serving other jobs\n".formatted(counts.getBusyCount()));
    text.append("%7d slots match and are willing to run your job\n".formatted(counts.available()));
    return text.toString();
  }
}
