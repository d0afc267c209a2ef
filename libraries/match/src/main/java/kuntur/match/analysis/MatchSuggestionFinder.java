package kuntur.match.analysis;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import kuntur.classad.References;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.config.syntax.SpellingSuggester;

/** Finds the smallest change to a job that would let it match, by evaluating candidate changes. */
final class MatchSuggestionFinder {
  /** A change to the job, and its distance from the value that the job requested. */
  private record JobChange(String text, ClassAd job, double distance) {}

  private static final int MAX_CHANGES = 4;

  private final Evaluator evaluator;

  MatchSuggestionFinder(Evaluator evaluator) {
    this.evaluator = evaluator;
  }

  /**
   * Returns suggestions for the job in {@code nearestMisses}, the evaluations with the fewest
   * failing clauses.
   */
  List<String> findSuggestions(List<AdPairEvaluation> nearestMisses) {
    Set<String> suggestions = new LinkedHashSet<>();
    nearestMisses.stream()
        .flatMap(evaluation -> findMatchingChanges(evaluation).stream())
        .min(
            Comparator.<List<JobChange>>comparingInt(List::size)
                .thenComparingDouble(
                    changes -> changes.stream().mapToDouble(JobChange::distance).sum()))
        .ifPresent(changes ->
            suggestions.add(
                "To match, "
                    + changes.stream().map(JobChange::text).collect(Collectors.joining(", and "))
                    + "."));
    nearestMisses.stream()
        .limit(1)
        .flatMap(AdPairEvaluation::streamFailures)
        .forEach(failure -> addCommonErrorHints(failure, suggestions));
    return List.copyOf(suggestions);
  }

  /** Returns changes that together make the job match the slot of {@code original}. */
  private Optional<List<JobChange>> findMatchingChanges(AdPairEvaluation original) {
    List<JobChange> changes = new ArrayList<>();
    for (AdPairEvaluation evaluation = original; changes.size() < MAX_CHANGES; ) {
      ClauseEvaluation failure = evaluation.streamFailures().findFirst().orElseThrow();
      boolean isJobClause = !evaluation.isAcceptedBySubject();
      ClassAd slot = evaluation.target();
      long failureCount = evaluation.streamFailures().count();
      Optional<JobChange> best =
          getCandidateChanges(failure, isJobClause).stream()
              .filter(change ->
                  AdPairEvaluation.of(change.job(), slot, evaluator).streamFailures().count()
                      < failureCount)
              .min(Comparator.comparingDouble(JobChange::distance));
      if (best.isEmpty()) {
        return Optional.empty();
      }
      changes.add(best.get());
      evaluation = AdPairEvaluation.of(best.get().job(), slot, evaluator);
      if (evaluation.streamFailures().findAny().isEmpty()) {
        return Optional.of(changes);
      }
    }
    return Optional.empty();
  }

  private List<JobChange> getCandidateChanges(ClauseEvaluation failure, boolean isJobClause) {
    ClassAd job = isJobClause ? failure.ownAd : failure.targetAd;
    ClassAd slot = isJobClause ? failure.targetAd : failure.ownAd;
    Set<Literal> slotValues = new LinkedHashSet<>();
    for (AttributeName name : isJobClause ? failure.targetNames : failure.ownNames) {
      if (slot.lookup(name) != null
          && evaluator.evaluate(name, slot, job) instanceof Literal value) {
        slotValues.add(value);
      } else if (slot.lookup(name) instanceof Expr.AdExpr(ClassAd device)) {
        device.forEach((_, property) -> streamLiterals(property).forEach(slotValues::add));
      }
    }
    Set<Literal> values = new LinkedHashSet<>(slotValues);
    streamLiterals(failure.clause).forEach(values::add);
    values.addAll(List.of(Value.TRUE, Value.FALSE));
    List<JobChange> changes = new ArrayList<>();
    for (AttributeName name : isJobClause ? failure.ownNames : failure.targetNames) {
      // In a job's clause, a name that the job lacks refers to the slot's attribute.
      if (job.lookup(name) != null || !isJobClause) {
        Value currentValue = evaluator.evaluate(name, job, slot);
        for (Literal value : values) {
          String text =
              "set the job's "
                  + name
                  + " to "
                  + ClauseEvaluation.formatValue(value)
                  + " (it is "
                  + ClauseEvaluation.formatValue(name, job, currentValue)
                  + ")";
          changes.add(
              new JobChange(
                  text, job.with(name.toString(), value), getDistance(currentValue, value)));
        }
      }
    }
    if (isJobClause) {
      for (Literal literal : streamLiterals(failure.clause).toList()) {
        for (Literal value : slotValues) {
          Expr clause = replaceSubexpression(failure.clause, literal, value);
          changes.add(
              rewriteRequirements(
                  job,
                  failure.clause,
                  clause,
                  "change " + failure.clause.toOldSyntax() + " to " + clause.toOldSyntax(),
                  getDistance(literal, value)));
        }
      }
      changes.add(
          rewriteRequirements(
              job,
              failure.clause,
              Value.TRUE,
              "drop " + failure.clause.toOldSyntax() + " from its requirements",
              3));
    }
    return changes;
  }

  private static JobChange rewriteRequirements(
      ClassAd job, Expr clause, Expr replacement, String text, double distance) {
    Expr requirements =
        requireNonNullElse(job.lookup(CommonAttributes.REQUIREMENTS), Value.UNDEFINED);
    return new JobChange(
        text,
        job.with(
            CommonAttributes.REQUIREMENTS, replaceSubexpression(requirements, clause, replacement)),
        distance);
  }

  private static Expr replaceSubexpression(Expr expr, Expr old, Expr replacement) {
    return expr.equals(old)
        ? replacement
        : expr.mapChildren(child -> replaceSubexpression(child, old, replacement));
  }

  private static Stream<Literal> streamLiterals(Expr expr) {
    return expr instanceof Literal literal
        ? Stream.of(literal)
        : expr.getChildren().stream().flatMap(MatchSuggestionFinder::streamLiterals);
  }

  /** Returns less than 1 between numbers, 1 for another value of the same type, and 2 otherwise. */
  private static double getDistance(Value from, Value to) {
    if (from instanceof Value.Int || from instanceof Value.Real) {
      double a = from.asDouble().orElseThrow();
      double b = to.asDouble().orElse(Double.NaN);
      return to instanceof Value.Int || to instanceof Value.Real
          ? Math.abs(a - b) / (Math.abs(a) + Math.abs(b) + 1)
          : 2;
    }
    return from.getClass().equals(to.getClass()) || from.equals(Value.UNDEFINED) ? 1 : 2;
  }

  private static void addCommonErrorHints(ClauseEvaluation failure, Set<String> suggestions) {
    for (AttributeName name : failure.ownNames) {
      Expr ownValue = failure.ownAd.lookup(name);
      if (ownValue instanceof Value.Str(String text) && text.contains("$$(")) {
        suggestions.add(
            name
                + " is the plain text "
                + ownValue
                + " while matching: $$() is filled in only afterwards. See stick_to and job_machine_attrs.");
      } else if (ownValue instanceof Literal
          && failure.targetAd.lookup(name) instanceof Literal
          && References.of(failure.clause).other().contains(name.toString())
          && !failure.targetNames.contains(name)) {
        suggestions.add(
            "Both ads have "
                + name
                + ", and a bare name reads its own ad's. Write TARGET."
                + name
                + " for the other's.");
      }
    }
    List<String> knownNames =
        failure.targetAd.getEntries().stream().map(entry -> entry.name().toString()).toList();
    for (AttributeName name : failure.targetNames) {
      if (failure.targetAd.lookup(name) == null) {
        SpellingSuggester.findClosest(name.toString(), knownNames)
            .ifPresent(closestName ->
                suggestions.add(
                    "There is no attribute " + name + ". Was " + closestName + " meant?"));
      }
    }
  }
}
