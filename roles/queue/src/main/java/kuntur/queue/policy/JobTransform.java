package kuntur.queue.policy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.config.Config;
import kuntur.config.DiagnosticException;
import kuntur.config.LogicalLine;
import kuntur.config.LogicalLineReader;
import kuntur.config.ParsedStatement;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.queue.policy.TransformStatement.Keyword;
import org.jspecify.annotations.Nullable;

/** A job transform: commands that edit an ad, in the macro language of configuration files. */
public final class JobTransform {
  static final String SOURCE_NAME = "<transform>";

  private final String text;
  private final @Nullable Config config;
  private final Map<String, TransformStatement> statementsByText = new HashMap<>();

  /** The REQUIREMENTS and UNIVERSE lines that can be decided before any other line runs. */
  private final List<TransformStatement> preconditions = new ArrayList<>();

  private JobTransform(String text, @Nullable Config config) {
    this.text = text.replace('\u001e', '\n');
    this.config = config;
  }

  /**
   * Reads a transform. A {@link Refusal} names the first invalid line.
   *
   * @param config supplies knobs and {@code $ENV()}; null for a transform that a user wrote
   */
  public static JobTransform parse(String text, @Nullable Config config) {
    JobTransform transform = new JobTransform(text, config);
    try {
      transform.parseStatements();
    } catch (DiagnosticException e) {
      throw toRefusal(e);
    }
    return transform;
  }

  private void parseStatements() {
    LogicalLineReader lines = new LogicalLineReader(SOURCE_NAME, text, new ArrayList<>());
    int depth = 0;
    for (LogicalLine line = lines.readLine(); line != null; line = lines.readLine()) {
      String firstToken =
          MacroCharacterClasses.toKey(
              line.text().substring(0, MacroCharacterClasses.findTokenEnd(line.text())));
      if (List.of("if", "elif", "else", "endif").contains(firstToken)) {
        depth += firstToken.equals("if") ? 1 : firstToken.equals("endif") ? -1 : 0;
        continue;
      }
      Optional<TransformStatement> statement = TransformStatement.parseLine(line);
      if (statement.isPresent()) {
        addStatement(line, statement.get(), depth > 0);
      } else if (ParsedStatement.of(line).operator().equals("@=")) {
        skipBlock(lines, "@" + ParsedStatement.of(line).value());
      }
    }
    if (depth != 0) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "a job transform has different numbers of if and endif lines");
    }
  }

  private void addStatement(LogicalLine line, TransformStatement statement, boolean isConditional) {
    statementsByText.put(line.text(), statement);
    if ((statement.keyword() == Keyword.REQUIREMENTS || statement.keyword() == Keyword.UNIVERSE)
        && !isConditional
        && !statement.argument().contains("$")) {
      preconditions.add(statement);
    }
  }

  private static void skipBlock(LogicalLineReader lines, String endTag) {
    LogicalLine line = lines.readLine();
    while (line != null && !line.text().equals(endTag)) {
      line = lines.readLine();
    }
  }

  /** Returns the edited ad, or throws a {@link Refusal}. Thread-safe. */
  public ClassAd apply(ClassAd original, Evaluator evaluator) {
    try {
      return new TransformExecution(statementsByText, config, original, evaluator)
          .executeAll(preconditions, text);
    } catch (DiagnosticException e) {
      throw toRefusal(e);
    }
  }

  private static Refusal toRefusal(DiagnosticException failure) {
    return new Refusal(
        ErrorCode.FAILED_PRECONDITION, "a job transform failed: " + failure.getMessage(), failure);
  }
}
