package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.FALSE;
import static kuntur.classad.Value.TRUE;
import static kuntur.classad.Value.UNDEFINED;

import java.util.List;
import kuntur.classad.Value.ListValue;
import kuntur.classad.Value.Str;
import kuntur.classad.regex.Regex;
import org.jspecify.annotations.Nullable;

/** Functions that take a regular expression. Their searches are charged to the step budget. */
final class RegexFunctions {
  private RegexFunctions() {}

  static Value matchString(FunctionArguments args) {
    String pattern = args.getString(0);
    String subject = args.getString(1);
    String options = args.getString(2, "");
    if (pattern == null || subject == null || options == null) {
      return args.getTypeMismatchResult();
    }
    return testMatch(compile(pattern, options, args.evaluation), subject, args.evaluation);
  }

  static Value matchListMember(FunctionArguments args) {
    String pattern = args.getString(0);
    String options = args.getString(2, "");
    if (pattern == null || options == null || !(args.get(1) instanceof ListValue list)) {
      return args.getTypeMismatchResult();
    }
    Regex regex = compile(pattern, options, args.evaluation);
    Value result = FALSE;
    for (Expr item : list.getItems()) {
      Value value = args.evaluateItem(list, item);
      if (value == UNDEFINED) {
        result = UNDEFINED;
      } else if (!(value instanceof Str(String subject))) {
        return ERROR;
      } else if (testMatch(regex, subject, args.evaluation) == TRUE) {
        return TRUE;
      }
    }
    return result;
  }

  static Value matchStringListMember(FunctionArguments args) {
    String pattern = args.getString(0);
    String list = args.getString(1);
    String separators = args.getString(2, StringListFunctions.DEFAULT_SEPARATORS);
    String options = args.getString(3, "");
    Regex regex =
        pattern == null || options == null
            ? null
            : compile(pattern, Bytes.toLowerCase(options), args.evaluation);
    if (regex == null || list == null || separators == null) {
      return ERROR;
    }
    List<String> items = StringListFunctions.splitItems(list, separators, args.evaluation);
    return items.isEmpty()
        ? UNDEFINED
        : Value.of(
            items.stream().anyMatch(item -> testMatch(regex, item, args.evaluation) == TRUE));
  }

  /** Option {@code f} keeps the text around a match, and {@code g} replaces every match. */
  static Value substitute(FunctionArguments args, String impliedOptions) {
    String pattern = args.getString(0);
    String subject = args.getString(1);
    String replacement = args.getString(2);
    String explicitOptions = args.getString(3, "");
    if (pattern == null || subject == null || replacement == null || explicitOptions == null) {
      return args.getTypeMismatchResult();
    }
    String options = explicitOptions + impliedOptions;
    EvaluationContext evaluation = args.evaluation;
    Regex regex = compile(pattern, options, evaluation);
    if (regex == null) {
      return ERROR;
    }
    String octets = Bytes.toOctets(subject);
    String template = Bytes.toOctets(replacement);
    boolean keepUnmatchedText = options.contains("f");
    boolean replaceAll = options.contains("g");
    Regex.Search search = regex.startSearch(octets);
    StringBuilder out = new StringBuilder();
    int copiedUpTo = 0;
    for (boolean first = true;
        (first || replaceAll) && findNextMatch(search, evaluation);
        first = false) {
      out.append(
          octets,
          copiedUpTo,
          keepUnmatchedText ? Math.max(copiedUpTo, search.getStart()) : copiedUpTo);
      // HTCondor reads past the end of the subject after an empty match at the very end.
      if ((replaceAll && search.getStart() == octets.length())
          || !expandTemplate(template, search, out, evaluation)) {
        return ERROR;
      }
      copiedUpTo = search.getEnd();
      if (replaceAll && !keepUnmatchedText && copiedUpTo == search.getStart()) {
        // HTCondor copies the byte that it steps over after an empty match.
        out.append(octets.charAt(copiedUpTo));
      }
    }
    return evaluation.createString(
        Bytes.fromOctets(out + (keepUnmatchedText ? octets.substring(copiedUpTo) : "")));
  }

  /**
   * Appends {@code template} with {@code \0} to {@code \9} substituted. Returns false if a group is
   * unavailable or a limit is exceeded.
   */
  private static boolean expandTemplate(
      String template, Regex.Search search, StringBuilder out, EvaluationContext evaluation) {
    int copiedUpTo = 0;
    for (int i = template.indexOf('\\');
        i >= 0 && i + 1 < template.length();
        i = template.indexOf('\\', i + 1)) {
      if (Bytes.isDigit(template.charAt(i + 1))) {
        String group = search.getGroup(template.charAt(i + 1) - '0');
        if (group == null
            || !evaluation.appendWithinLimits(out, template.substring(copiedUpTo, i) + group)) {
          return false;
        }
        copiedUpTo = i + 2;
      }
    }
    return evaluation.appendWithinLimits(out, template.substring(copiedUpTo));
  }

  static @Nullable Regex compile(String pattern, String options, EvaluationContext evaluation) {
    return evaluation.consumeSteps(pattern.length())
        ? Regex.compile(Bytes.toOctets(pattern), options)
        : null;
  }

  static Value testMatch(@Nullable Regex regex, String subject, EvaluationContext evaluation) {
    return regex == null || !evaluation.consumeTextSteps(subject.length())
        ? ERROR
        : Value.of(findNextMatch(regex.startSearch(Bytes.toOctets(subject)), evaluation));
  }

  private static boolean findNextMatch(Regex.Search search, EvaluationContext evaluation) {
    boolean found = search.find(evaluation.getRemainingCharacterBudget());
    return evaluation.consumeTextSteps(search.getCost() + ClassAdLimits.CHARACTERS_PER_STEP)
        && found;
  }
}
