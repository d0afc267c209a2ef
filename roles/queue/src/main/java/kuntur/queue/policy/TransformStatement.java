package kuntur.queue.policy;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.config.LogicalLine;
import kuntur.config.ParsedStatement;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * One command of a job transform, before macro expansion.
 *
 * @param name an attribute name, a macro name or {@code /pattern/flags}; empty if there is none
 * @param expression the parsed argument, if it is an expression and has no macro references
 */
record TransformStatement(
    Keyword keyword, String name, String argument, @Nullable Expr expression) {
  enum Keyword {
    NAME,
    UNIVERSE,
    REQUIREMENTS,
    SET,
    DEFAULT,
    EVALSET,
    EVALDEFAULT,
    EVALMACRO,
    COPY,
    RENAME,
    DELETE,
    TRANSFORM
  }

  private static final Pattern OPERANDS =
      Pattern.compile("(/[^/]+/[imUg]*|[\\w.$():]+)(?:(?:\\s*[=,]\\s*|\\s+)(.+))?");

  /** Returns nothing for a macro assignment, and throws a {@link Refusal} for an invalid line. */
  static Optional<TransformStatement> parseLine(LogicalLine line) {
    ParsedStatement head = ParsedStatement.of(line);
    if (head.qualifier().isEmpty() && head.operator().endsWith("=")) {
      return Optional.empty();
    }
    String firstToken = line.text().substring(0, MacroCharacterClasses.findTokenEnd(line.text()));
    String rest = line.text().substring(firstToken.length()).strip();
    Keyword keyword =
        Stream.of(Keyword.values())
            .filter(known -> known.name().equals(firstToken.toUpperCase(Locale.ROOT)))
            .findAny()
            .orElseThrow(() ->
                createRefusal(
                    line.text(), "does not start with one of " + List.of(Keyword.values())));
    if (keyword == Keyword.TRANSFORM && !rest.isEmpty() && !rest.equals("1")) {
      throw createRefusal(line.text(), "iterates, but a job is transformed once");
    }
    String name = "";
    if (!List.of(Keyword.NAME, Keyword.UNIVERSE, Keyword.REQUIREMENTS, Keyword.TRANSFORM)
        .contains(keyword)) {
      Matcher operands = OPERANDS.matcher(rest);
      if (!operands.matches() || (operands.group(2) == null) != (keyword == Keyword.DELETE)) {
        throw createRefusal(
            line.text(),
            keyword == Keyword.DELETE ? "needs exactly one name" : "needs a name and a value");
      }
      name = operands.group(1);
      rest = keyword == Keyword.DELETE ? "" : operands.group(2);
    }
    boolean isExpression =
        switch (keyword) {
          case REQUIREMENTS, SET, DEFAULT, EVALSET, EVALDEFAULT, EVALMACRO -> true;
          case NAME, UNIVERSE, COPY, RENAME, DELETE, TRANSFORM -> false;
        };
    Expr expression = isExpression && !rest.contains("$") ? parseExpression(keyword, rest) : null;
    return Optional.of(new TransformStatement(keyword, name, rest, expression));
  }

  /** As in HTCondor, backslashes in strings are escapes only in the EVAL commands. */
  static Expr parseExpression(Keyword keyword, String text) {
    try {
      return keyword.name().startsWith("EVAL") ? Expr.parse(text) : Expr.parseOld(text);
    } catch (SyntaxException e) {
      throw createRefusal(text, "is not an expression: " + e.getReason());
    }
  }

  static Refusal createRefusal(String text, String cause) {
    return new Refusal(
        ErrorCode.FAILED_PRECONDITION, "a job transform has \"" + text + "\", which " + cause);
  }
}
