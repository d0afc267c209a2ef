package kuntur.queue.policy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.FileNames;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.Config;
import kuntur.config.ConfigSourceCache;
import kuntur.config.Diagnostic;
import kuntur.config.LogicalLine;
import kuntur.config.Macro;
import kuntur.config.MacroDialect;
import kuntur.config.MacroException;
import kuntur.config.MacroExpander;
import kuntur.config.MacroReader;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.pool.Universe;
import kuntur.queue.policy.TransformStatement.Keyword;
import org.jspecify.annotations.Nullable;

/** One application of a {@link JobTransform} to one job. */
final class TransformExecution implements MacroDialect {
  private static final String ATTRIBUTE_PREFIX = "my.";

  /** Never read, since {@link #handleStatement} rejects include lines. */
  private static final ConfigSourceCache NO_SOURCES = new ConfigSourceCache(Path.of("/"), Map.of());

  // The evaluator bounds the cost of a pattern, which a job's owner may have written.
  private static final Expr IS_MATCH = Expr.parse("regexp(Pattern, Name, Flags)");
  private static final Expr NEW_NAME = Expr.parse("regexps(Pattern, Name, Template, Flags)");

  private final Map<String, TransformStatement> statementsByText;
  private final @Nullable Config config;
  private final ClassAd original;
  private final Evaluator evaluator;
  private final Map<String, String> macros = new HashMap<>();
  private final MacroExpander expander;
  private ClassAd job;
  private boolean isFinished;

  TransformExecution(
      Map<String, TransformStatement> statementsByText,
      @Nullable Config config,
      ClassAd original,
      Evaluator evaluator) {
    this.statementsByText = statementsByText;
    this.config = config;
    this.original = original;
    this.evaluator = evaluator;
    job = original;
    expander = new MacroExpander(this);
  }

  ClassAd executeAll(List<TransformStatement> preconditions, String text) {
    for (TransformStatement precondition : preconditions) {
      if (!isSatisfied(precondition, precondition.argument())) {
        return original;
      }
    }
    new MacroReader(this, NO_SOURCES).read(JobTransform.SOURCE_NAME, text);
    return job;
  }

  @Override
  public boolean handleStatement(LogicalLine line, MacroReader reader) {
    TransformStatement statement = statementsByText.get(line.text());
    if (statement == null) {
      statement = TransformStatement.parseLine(line).orElse(null);
    }
    if (statement != null && !isFinished) {
      executeStatement(statement, line);
    }
    while (isFinished && !reader.isConditional() && reader.getLineReader().readLine() != null) {
      // Skips the remaining lines, whose conditions may be invalid for this job.
    }
    return statement != null;
  }

  private void executeStatement(TransformStatement statement, LogicalLine line) {
    Keyword keyword = statement.keyword();
    String name = expander.expand(statement.name(), line);
    if ((keyword == Keyword.DEFAULT || keyword == Keyword.EVALDEFAULT) && job.has(name)) {
      return;
    }
    String argument = expander.expand(statement.argument(), line).strip();
    switch (keyword) {
      case NAME -> {}
      case TRANSFORM -> isFinished = true;
      case REQUIREMENTS, UNIVERSE -> {
        isFinished = !isSatisfied(statement, argument);
        job = isFinished ? original : job;
      }
      case SET, DEFAULT, EVALSET, EVALDEFAULT, EVALMACRO -> {
        // As in HTCondor, SET A $(MY.B) does nothing to a job that has no B.
        if (!argument.isEmpty()) {
          assignValue(keyword, name, getExpression(statement, argument));
        }
      }
      case COPY, RENAME, DELETE ->
          findRenames(name, argument).forEach((from, to) -> moveAttribute(keyword, from, to));
    }
  }

  private boolean isSatisfied(TransformStatement condition, String argument) {
    if (condition.keyword() == Keyword.REQUIREMENTS) {
      return evaluator.evaluate(getExpression(condition, argument), original).isTrue();
    }
    return argument.equals(Long.toString(original.getLong(JobAttributes.JOB_UNIVERSE, 0)))
        || Universe.find(original)
            .filter(universe -> universe.name().equalsIgnoreCase(argument))
            .isPresent()
        || (argument.equalsIgnoreCase("docker")
            && original.getBoolean(JobAttributes.WANT_DOCKER, false))
        || (argument.equalsIgnoreCase("container")
            && original.getBoolean(JobAttributes.WANT_CONTAINER, false));
  }

  private static Expr getExpression(TransformStatement statement, String argument) {
    Expr parsed = statement.expression();
    return parsed != null
        ? parsed
        : TransformStatement.parseExpression(statement.keyword(), argument);
  }

  private void assignValue(Keyword keyword, String name, Expr expression) {
    if (keyword == Keyword.SET || keyword == Keyword.DEFAULT) {
      setAttribute(name, expression);
    } else if (keyword == Keyword.EVALMACRO) {
      macros.put(
          MacroCharacterClasses.toKey(name),
          toMacroText(evaluator.evaluate(expression, job).toExpr()));
    } else {
      setAttribute(name, evaluator.evaluate(expression, job).toExpr());
    }
  }

  private void setAttribute(String name, Expr value) {
    if (!name.matches("[A-Za-z_]\\w*")) {
      throw TransformStatement.createRefusal(name, "is not a valid attribute name");
    }
    job = job.with(name, value);
  }

  /** Maps each attribute that {@code selector} names or matches to its new name. */
  private Map<String, String> findRenames(String selector, String template) {
    if (!selector.startsWith("/")) {
      return Map.of(selector, template);
    }
    int end = selector.lastIndexOf('/');
    ClassAd arguments =
        ClassAd.EMPTY
            .with("Pattern", selector.substring(1, end))
            .with("Flags", "i")
            .with("Template", template);
    Map<String, String> renames = new TreeMap<>();
    job.toUnchained()
        .forEach((name, _) -> {
          ClassAd call = arguments.with(CommonAttributes.NAME, name);
          Value isMatch = evaluator.evaluate(IS_MATCH, call);
          if (isMatch.asBoolean().isEmpty()) {
            throw TransformStatement.createRefusal(selector, "is not a valid regular expression");
          } else if (isMatch.isTrue()) {
            renames.put(name, evaluator.evaluate(NEW_NAME, call).asString().orElse(""));
          }
        });
    return Collections.unmodifiableMap(renames);
  }

  private void moveAttribute(Keyword keyword, String from, String to) {
    Expr value = job.lookup(from);
    if (value != null && keyword != Keyword.COPY) {
      job = job.without(from);
    }
    if (value != null && keyword != Keyword.DELETE) {
      setAttribute(to, value);
    }
  }

  /** A string loses its quotes. Its dollar signs stay text, so a job cannot read knobs. */
  private static String toMacroText(Expr value) {
    String text = value instanceof Value.Str string ? string.value() : value.toOldSyntax();
    return text.replace("$", "$(DOLLAR)");
  }

  @Override
  public @Nullable String getRawValue(String key) {
    if (macros.containsKey(key)) {
      return macros.get(key);
    } else if (key.startsWith(ATTRIBUTE_PREFIX)) {
      Expr attribute = job.lookup(key.substring(ATTRIBUTE_PREFIX.length()));
      return attribute == null ? null : toMacroText(attribute);
    }
    return config == null ? null : config.findDefinition(key).map(Macro::value).orElse(null);
  }

  @Override
  public void assign(Macro macro) {
    macros.put(MacroCharacterClasses.toKey(macro.name()), macro.value());
  }

  @Override
  public @Nullable String getEnvironmentVariable(String name) {
    return config == null ? null : config.getEnvironmentVariable(name).orElse(null);
  }

  @Override
  public long nextRandom(long bound) {
    return evaluator.evaluate(Expr.parse("random(" + bound + ")"), job).asLong().orElse(0);
  }

  @Override
  public Path getWorkingDirectory() {
    return FileNames.toPath(job.getString(JobAttributes.IWD, "/"));
  }

  @Override
  public ClassAd getAd() {
    return job;
  }

  @Override
  public String getTemplate(String category, String name) {
    throw new MacroException("a transform cannot use a template", "remove the line");
  }

  @Override
  public List<Diagnostic> getWarnings() {
    return new ArrayList<>();
  }
}
