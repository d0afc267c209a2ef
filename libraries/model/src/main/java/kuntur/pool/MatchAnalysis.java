package kuntur.pool;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.ProtocolAttributes;

/**
 * Why a job does or does not match slots, or a slot jobs.
 *
 * @param sentence the reason, to be printed after the job's or the slot's name
 * @param advice the smallest change that would produce a match, and likely errors
 */
public record MatchAnalysis(
    MatchAvailability outlook,
    String sentence,
    List<String> advice,
    Counts counts,
    List<Clause> clauses) {
  /** Replaces the full analysis when the request asked only whether a match is possible. */
  public static final MatchAnalysis MATCH_POSSIBLE =
      new MatchAnalysis(MatchAvailability.LATER, "", List.of(), new Counts(0, 0, 0, 0), List.of());

  public enum MatchAvailability {
    /** A matching ad is available. */
    NOW,
    /** A temporary condition prevents the match: a busy slot, a limit, or the time of day. */
    LATER,
    /** Only a change to an ad or to the pool would help. */
    NEVER
  }

  /**
   * Counts of the candidate ads: all, those that the analyzed ad rejects, those of the remainder
   * that reject it, and those available to it.
   */
  public record Counts(long total, long rejected, long rejecting, long available) {
    public long getBusyCount() {
      return total - rejected - rejecting - available;
    }
  }

  /**
   * One clause of a {@code Requirements} expression.
   *
   * @param isOwn whether it belongs to the analyzed ad, rather than to some candidates
   * @param among the number of candidates that it was evaluated against
   * @param reads each attribute that it read, with its value and its ad
   */
  public record Clause(boolean isOwn, String text, long among, long rejects, List<String> reads) {}

  public ClassAd toAd() {
    ClassAd.Builder ad =
        ClassAd.builder()
            .set(ProtocolAttributes.MATCH_AVAILABILITY, outlook.name())
            .set(ProtocolAttributes.ANALYSIS_SUMMARY, sentence)
            .set(ProtocolAttributes.ADVICE, toListExpr(advice));
    ad.set(ProtocolAttributes.TOTAL, counts.total)
        .set(ProtocolAttributes.REJECTED, counts.rejected)
        .set(ProtocolAttributes.REJECTING, counts.rejecting)
        .set(ProtocolAttributes.AVAILABLE, counts.available);
    List<Expr> terms = new ArrayList<>();
    for (Clause clause : clauses) {
      ClassAd.Builder term =
          ClassAd.builder()
              .set(ProtocolAttributes.IS_OWN, clause.isOwn)
              .set(ProtocolAttributes.TEXT, clause.text)
              .set(ProtocolAttributes.AMONG, clause.among);
      terms.add(
          new Expr.AdExpr(
              term.set(ProtocolAttributes.REJECTS, clause.rejects)
                  .set(ProtocolAttributes.READS, toListExpr(clause.reads))
                  .build()));
    }
    return ad.set(ProtocolAttributes.CLAUSES, new Expr.ListExpr(terms)).build();
  }

  /** Reads what {@link #toAd} wrote. */
  public static MatchAnalysis of(ClassAd ad) {
    List<Clause> clauses = new ArrayList<>();
    for (Expr item : getItems(ad, ProtocolAttributes.CLAUSES)) {
      if (item instanceof Expr.AdExpr(ClassAd term)) {
        clauses.add(
            new Clause(
                term.getBoolean(ProtocolAttributes.IS_OWN, true),
                term.getString(ProtocolAttributes.TEXT, ""),
                term.getLong(ProtocolAttributes.AMONG, 0),
                term.getLong(ProtocolAttributes.REJECTS, 0),
                getStrings(term, ProtocolAttributes.READS)));
      }
    }
    Counts counts =
        new Counts(
            ad.getLong(ProtocolAttributes.TOTAL, 0),
            ad.getLong(ProtocolAttributes.REJECTED, 0),
            ad.getLong(ProtocolAttributes.REJECTING, 0),
            ad.getLong(ProtocolAttributes.AVAILABLE, 0));
    return new MatchAnalysis(
        MatchAvailability.valueOf(ad.getString(ProtocolAttributes.MATCH_AVAILABILITY, "")),
        ad.getString(ProtocolAttributes.ANALYSIS_SUMMARY, ""),
        getStrings(ad, ProtocolAttributes.ADVICE),
        counts,
        clauses);
  }

  private static Expr toListExpr(List<String> texts) {
    return new Expr.ListExpr(texts.stream().<Expr>map(Expr::of).toList());
  }

  private static List<Expr> getItems(ClassAd ad, String name) {
    return requireNonNullElse(ad.lookup(name), Value.UNDEFINED).getChildren();
  }

  private static List<String> getStrings(ClassAd ad, String name) {
    return getItems(ad, name).stream()
        .map(item -> item instanceof Value.Str(String text) ? text : "")
        .toList();
  }
}
