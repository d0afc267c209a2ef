package kuntur.classad.regex;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Translates one PCRE2 pattern to Java's syntax. Options are applied here, and every character is
 * written as a hex escape, so the result does not depend on differences between the two syntaxes.
 *
 * <p>Recursion, conditions, branch reset and backtracking verbs have no Java equivalent, and are
 * rejected.
 */
final class PcreTranslator {
  /**
   * Matches anywhere, but reads the subject's length, so that empty alternatives are metered too.
   */
  static final String PROBE = "(?=)";

  private static final int MAX_GROUP_DEPTH = 250;
  private static final int MAX_REPEAT_COUNT = 65_535;
  private static final String WORD = "[0-9A-Za-z_]";
  private static final String BOUNDARY =
      "(?<=" + WORD + ")(?!" + WORD + ")|(?<!" + WORD + ")(?=" + WORD + ")";
  private static final Pattern QUANTIFIER =
      Pattern.compile("(?:[*+?]|\\{(?=,?\\d)(\\d*+)(,?)(\\d*+)})([?+]?)");
  private static final Pattern OPTIONS =
      Pattern.compile("\\?(\\^?)([imsxnUJ]*+)(?:-([imsxnUJ]*+))?([:)])");
  private static final Pattern NON_CAPTURING_GROUP = Pattern.compile("\\?(?:[=!>]|<[=!])");
  private static final Pattern NAMED_GROUP = Pattern.compile("\\?(?:P?<|')([A-Za-z_]\\w*+)[>']");
  private static final Pattern BACK_REFERENCE =
      Pattern.compile("(?:k[<'{]|g\\{)(-?\\w++)[>'}]|g(-?\\d++)|([1-9])(?!\\d)");
  private static final Pattern BARE_POSIX_CLASS = Pattern.compile(":\\^?[a-z]++:]");

  final List<Integer> groupNumbers = new ArrayList<>();
  final List<Integer> matchResetGroups = new ArrayList<>();

  private final PatternCursor in;
  private final StringBuilder out = new StringBuilder();
  private final Map<String, Integer> groupsByName = new HashMap<>();
  private final Deque<String> outerOptions = new ArrayDeque<>();
  private String options;
  private boolean repeatable;
  private int highestReference;

  PcreTranslator(String source, String options) {
    in = new PatternCursor(source);
    this.options = options.replaceAll("[^imsx]", "");
  }

  String translate() {
    out.append(PROBE);
    while (!in.isAtEnd()) {
      Matcher quantifier = in.tryConsume(QUANTIFIER);
      if (quantifier != null) {
        translateQuantifier(quantifier);
      } else {
        translateElement(in.readChar());
      }
    }
    PatternCursor.require(
        outerOptions.isEmpty() && highestReference <= groupNumbers.size(),
        "missing group or parenthesis");
    return out.toString();
  }

  private void translateElement(char c) {
    if (options.contains("x") && (c == '#' || c == ' ' || (c >= '\t' && c <= '\r'))) {
      in.readUntil(c == '#' ? "\n" : "", false);
      return;
    }
    switch (c) {
      case '\\' -> translateEscape();
      case '.' -> emitAtom(options.contains("s") ? "[\\x00-\\xff]" : "[^\\n]");
      case '^' -> emitNonRepeatable(options.contains("m") ? "(?:\\A|(?<=\\n)(?!\\z))" : "\\A");
      case '$' -> emitNonRepeatable(options.contains("m") ? "(?m:$)" : "\\Z");
      case '|' -> emitNonRepeatable("|" + PROBE);
      case '(' -> openGroup();
      case ')' -> {
        PatternCursor.require(!outerOptions.isEmpty(), "unmatched parenthesis");
        options = outerOptions.pop();
        emitAtom(")");
      }
      case '[' -> {
        PatternCursor.require(
            in.tryConsume(BARE_POSIX_CLASS) == null, "a named class belongs inside brackets");
        emitAtom(
            CharacterClassTranslator.toJavaPattern(
                CharacterClassTranslator.parseBracketClass(in, options.contains("i"))));
      }
      default -> emitByteSet(CharacterClassTranslator.of(c));
    }
  }

  private void translateQuantifier(Matcher quantifier) {
    PatternCursor.require(repeatable, "nothing to repeat");
    String repetition = quantifier.group().substring(0, 1);
    if (repetition.equals("{")) {
      repetition =
          "{"
              + validateRepeatCount(quantifier.group(1))
              + quantifier.group(2)
              + (quantifier.group(3).isEmpty() ? "" : validateRepeatCount(quantifier.group(3)))
              + "}";
    }
    String greedinessSuffix = quantifier.group(4);
    if (options.contains("U") && !greedinessSuffix.equals("+")) {
      greedinessSuffix = greedinessSuffix.isEmpty() ? "?" : "";
    }
    emitNonRepeatable(repetition + greedinessSuffix + PROBE);
  }

  private static String validateRepeatCount(String digits) {
    PatternCursor.require(Integer.parseInt("0" + digits) <= MAX_REPEAT_COUNT, "too many repeats");
    return "0" + digits;
  }

  private void openGroup() {
    if (in.tryConsume("?#")) {
      in.readUntil(")", true);
      return;
    } else if (in.tryConsume("?P=")) {
      translateBackReference(in.readUntil(")", true));
      return;
    }
    Matcher optionChange = in.tryConsume(OPTIONS);
    if (optionChange == null || optionChange.group(4).equals(":")) {
      PatternCursor.require(outerOptions.size() < MAX_GROUP_DEPTH, "groups are nested too deeply");
      outerOptions.push(options);
      out.append(optionChange == null ? translateGroupOpening() : "(?:").append(PROBE);
    }
    if (optionChange != null) {
      options = (optionChange.group(1).isEmpty() ? options : "") + optionChange.group(2);
      options =
          options.replaceAll(
              "[-" + Objects.requireNonNullElse(optionChange.group(3), "") + "]|(.)(?=.*\\1)", "");
    }
    repeatable = false;
  }

  private String translateGroupOpening() {
    Matcher nonCapturing = in.tryConsume(NON_CAPTURING_GROUP);
    if (nonCapturing != null) {
      return "(" + nonCapturing.group();
    }
    Matcher named = in.tryConsume(NAMED_GROUP);
    if (named == null && options.contains("n")) {
      return "(?:";
    }
    groupNumbers.add(groupNumbers.size() + matchResetGroups.size() + 1);
    PatternCursor.require(
        named == null
            || groupsByName.putIfAbsent(named.group(1), groupNumbers.size()) == null
            || options.contains("J"),
        "two groups share a name");
    return "(";
  }

  private void translateEscape() {
    Matcher reference = in.tryConsume(BACK_REFERENCE);
    if (reference != null) {
      translateBackReference(
          reference.group(reference.group(1) != null ? 1 : reference.group(2) != null ? 2 : 3));
    } else if (in.tryConsume("Q")) {
      in.readUntil("\\E", false).chars().forEach(c -> emitByteSet(CharacterClassTranslator.of(c)));
    } else if (in.isAt("A") || in.isAt("Z") || in.isAt("z") || in.isAt("G")) {
      emitNonRepeatable("\\" + in.readChar());
    } else if (in.isAt("b") || in.isAt("B")) {
      // Java's own boundary may count letters beyond ASCII.
      emitNonRepeatable((in.readChar() == 'b' ? "(?=" : "(?!") + BOUNDARY + ")");
    } else if (in.tryConsume("K")) {
      matchResetGroups.add(groupNumbers.size() + matchResetGroups.size() + 1);
      emitNonRepeatable("()");
    } else if (in.tryConsume("N")) {
      emitAtom("[^\\n]");
    } else if (in.tryConsume("R")) {
      emitAtom("(?>\\R)");
    } else if (!in.tryConsume("E")) {
      emitByteSet(CharacterClassTranslator.parseEscape(in));
    }
  }

  private void translateBackReference(String label) {
    Integer named = groupsByName.get(label);
    int sourceNumber = named != null ? named : Integer.parseInt(label);
    int number = sourceNumber < 0 ? groupNumbers.size() + 1 + sourceNumber : sourceNumber;
    PatternCursor.require(number > 0, "no such group");
    highestReference = Math.max(highestReference, number);
    int translated =
        number <= groupNumbers.size()
            ? groupNumbers.get(number - 1)
            : number + matchResetGroups.size();
    emitAtom((options.contains("i") ? "(?i:" : "(?:") + PROBE + "\\" + translated + ")");
  }

  private void emitByteSet(BitSet set) {
    emitAtom(
        CharacterClassTranslator.toJavaPattern(
            options.contains("i") ? CharacterClassTranslator.withBothCases(set) : set));
  }

  private void emitAtom(String text) {
    out.append(text);
    repeatable = true;
  }

  private void emitNonRepeatable(String text) {
    out.append(text);
    repeatable = false;
  }
}
