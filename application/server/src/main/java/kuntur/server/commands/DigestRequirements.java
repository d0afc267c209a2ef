package kuntur.server.commands;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.config.MacroReference;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.submit.macro.Command;
import org.jspecify.annotations.Nullable;

/**
 * Computes each job's Requirements under late materialization.
 *
 * <p>HTCondor's clients never send the {@code requirements} line, only the first job's expression:
 * the user's clause, then the generated ones. The generated clauses are made again for each job. A
 * queue variable can be recognized in the user's clause only by its first value.
 */
final class DigestRequirements {

  /** A queue variable whose first value occurs in the user's clause, last at {@code match}. */
  private record Occurrence(int index, String variable, MatchResult match, boolean isAmbiguous) {}

  private final String digest;
  private final boolean isInDigest;
  private final List<Expr> clientClauses;
  private final String userClause;
  private final List<Occurrence> occurrences = new ArrayList<>();
  private @Nullable List<String> firstValues;

  /** The user's clause for the current item, if that differs from the first item's. */
  private @Nullable Expr itemClause;

  DigestRequirements(ClassAd clientAd, String digest) {
    this.digest = digest;
    isInDigest = Pattern.compile("(?im)^(my\\.|\\+)requirements ?=").matcher(digest).find();
    clientClauses = splitClauses(clientAd);
    userClause =
        isInDigest || clientClauses.isEmpty() ? "" : clientClauses.getFirst().toOldSyntax();
  }

  void beginItem(List<String> variables, List<String> values) {
    if (firstValues == null) {
      firstValues = values;
      for (int i = 0; i < Math.min(variables.size(), values.size()); i++) {
        findOccurrence(i, variables.get(i), values.get(i));
      }
      occurrences.sort(Comparator.comparingInt(occurrence -> -occurrence.match.start()));
    }
    StringBuilder clause = new StringBuilder(userClause);
    boolean isChanged = false;
    for (Occurrence occurrence : occurrences) {
      String value = occurrence.index < values.size() ? values.get(occurrence.index) : "";
      if (!value.equals(firstValues.get(occurrence.index))) {
        if (occurrence.isAmbiguous || overlapsAnother(occurrence) || value.contains("$")) {
          throw createRefusal(occurrence);
        }
        clause.replace(occurrence.match.start(), occurrence.match.end(), value);
        isChanged = true;
      }
    }
    try {
      itemClause = isChanged ? Expr.parseOld(clause.toString()) : null;
    } catch (SyntaxException e) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "requirements = " + clause + " is not an expression: " + e.getReason(),
          e);
    }
  }

  private void findOccurrence(int index, String variable, String value) {
    String characters = value.replaceAll("\\s", "");
    if (characters.isEmpty() || characters.length() > userClause.length()) {
      return;
    }
    // The client has parsed the value and printed it with its own spacing.
    String pattern =
        characters
            .codePoints()
            .mapToObj(character -> Pattern.quote(Character.toString(character)))
            .collect(Collectors.joining(" *", "(?i)(?<![A-Za-z0-9])", "(?![A-Za-z0-9])"));
    List<MatchResult> matches = Pattern.compile(pattern).matcher(userClause).results().toList();
    boolean isUsed = isUsedByDigest(variable);
    if (isUsed && (value.equals("0") || value.equals("1"))) {
      // Items often count from 0 or 1, and bounds such as GPUs > 0 are constants.
      matches =
          matches.stream()
              .filter(match -> !userClause.substring(0, match.start()).matches(".*>=? "))
              .toList();
    }
    if (!matches.isEmpty()) {
      // A variable that no other line references is assumed to be used by requirements.
      boolean isAmbiguous = isUsed || matches.size() > 1 || value.matches("[01]");
      occurrences.add(new Occurrence(index, variable, matches.getLast(), isAmbiguous));
    }
  }

  private boolean isUsedByDigest(String variable) {
    String key = MacroCharacterClasses.toKey(variable);
    Pattern variablePattern =
        Pattern.compile("(?i)(?<![\\w.])" + Pattern.quote(variable) + "(?![\\w.])");
    return !key.equals("requirements")
        && (key.startsWith("my.")
            || Command.findByKey(key) != null
            || MacroReference.findAll(digest).stream()
                .anyMatch(use -> variablePattern.matcher(use.body()).find()));
  }

  private boolean overlapsAnother(Occurrence occurrence) {
    return occurrences.stream()
        .anyMatch(other ->
            other.index != occurrence.index
                && other.match.start() < occurrence.match.end()
                && occurrence.match.start() < other.match.end());
  }

  private Refusal createRefusal(Occurrence occurrence) {
    return new Refusal(
        ErrorCode.INVALID_ARGUMENT,
        ("requirements %s contains %s, the first value of $(%s). HTCondor's client sends only the "
                + "first job's requirements for late materialization, so it is unknown whether "
                + "they vary. Put that value in an attribute (MY.Choice = ...) and use MY.Choice "
                + "in requirements, or submit with Kuntur's condor_submit")
            .formatted(userClause, occurrence.match.group(), occurrence.variable));
  }

  /** Returns the job's Requirements, unless they equal the client's first job's. */
  Optional<Expr> computeOverride(ClassAd firstJob, ClassAd job) {
    Expr own = job.getOwnAttributes().lookup(CommonAttributes.REQUIREMENTS);
    if (isInDigest || clientClauses.isEmpty() || (own == null && itemClause == null)) {
      return Optional.ofNullable(own);
    }
    List<Expr> clauses = new ArrayList<>(clientClauses);
    if (itemClause != null) {
      clauses.set(0, itemClause);
    }
    List<Expr> firstGenerated = splitClauses(firstJob);
    List<Expr> generated = splitClauses(job);
    clauses.removeIf(clause -> hasClause(firstGenerated, clause) && !hasClause(generated, clause));
    generated.stream().filter(clause -> !hasClause(firstGenerated, clause)).forEach(clauses::add);
    return Optional.of(Expr.allOf(clauses));
  }

  private static boolean hasClause(List<Expr> clauses, Expr clause) {
    String text = clause.toOldSyntax();
    return clauses.stream().anyMatch(other -> other.toOldSyntax().equalsIgnoreCase(text));
  }

  /** Splits at the top-level {@code &&}, but not inside parentheses. */
  private static List<Expr> splitClauses(ClassAd job) {
    List<Expr> clauses = new ArrayList<>();
    Expr remainder = job.lookup(CommonAttributes.REQUIREMENTS);
    while (remainder instanceof Expr.Binary(BinaryOp operator, Expr left, Expr right)
        && operator == BinaryOp.AND) {
      clauses.add(right);
      remainder = left;
    }
    if (remainder != null) {
      clauses.add(remainder);
    }
    return clauses.reversed();
  }
}
