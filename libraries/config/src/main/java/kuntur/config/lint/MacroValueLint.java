package kuntur.config.lint;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import kuntur.config.Diagnostic;
import kuntur.config.LogicalLine;
import kuntur.config.MacroReference;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.SpellingSuggester;

/** Checks for errors that are visible in an unexpanded value, in configuration and submit files. */
public final class MacroValueLint {
  private MacroValueLint() {}

  /**
   * Finds a trailing comment in {@code value}, and typographic characters from a word processor.
   */
  public static List<Diagnostic> checkCharacters(String value, LogicalLine line) {
    List<Diagnostic> diagnostics = new ArrayList<>();
    boolean quoted = false;
    for (int i = 0; i < value.length() && diagnostics.isEmpty(); i++) {
      char c = value.charAt(i);
      boolean atTokenStart = i == 0 || MacroCharacterClasses.isSpace(value.charAt(i - 1));
      quoted ^= c == '"';
      if (c == '#' && !quoted && atTokenStart) {
        diagnostics.add(
            line.createDiagnosticAtFragment(
                value.substring(i),
                "a # starts a comment only at the start of a line, so this is part of the value",
                "move the comment to a line of its own"));
      } else if (isTypographic(value, i, atTokenStart, quoted)) {
        diagnostics.add(
            line.createDiagnosticAtFragment(
                value.substring(i),
                "this is a word processor's character (U+%04X), and it is passed on as it is"
                    .formatted((int) c),
                "type a plain quote, hyphen or space instead"));
      }
    }
    return diagnostics;
  }

  /** Prose may contain such characters, so they are reported only where they resemble syntax. */
  private static boolean isTypographic(
      String value, int index, boolean atTokenStart, boolean quoted) {
    return switch (value.charAt(index)) {
      case '\u00a0', '\u200b' -> true;
      case '\u201c', '\u201d' -> !quoted;
      case '\u2018' -> atTokenStart;
      case '\u2013', '\u2014' ->
          (atTokenStart || value.charAt(index - 1) == '"')
              && MacroCharacterClasses.findNameEnd(value, index + 1) > index + 1;
      default -> false;
    };
  }

  /** Finds a {@code $(...)} that is not a valid macro reference, and so is left unexpanded. */
  public static Optional<Diagnostic> checkInvalidReference(
      MacroReference reference, LogicalLine line) {
    if (!reference.function().isEmpty()
        || reference.isValidMacroReference()
        || reference.body().contains("$")) {
      return Optional.empty();
    }
    String fix =
        reference.getDefaultValue() != null
            ? "a default may contain only letters, digits, spaces and _ . / , : so put it in a macro"
            : "for arithmetic write n = $(Name) + 1 and then $INT(n); no shell runs commands here";
    return Optional.of(
        line.createDiagnosticAtFragment(
            reference.getSourceText(),
            reference.getSourceText() + " is not a macro, and stays as it is",
            fix));
  }

  /**
   * Returns a diagnostic for a reference to an undefined macro, with a suggestion from {@code
   * knownNames}.
   */
  public static Diagnostic reportUndefinedMacro(
      MacroReference reference, LogicalLine line, Iterable<String> knownNames) {
    String name = reference.getName();
    return line.createDiagnosticAtFragment(
        reference.getSourceText(),
        name + " is not defined, so " + reference.getSourceText() + " is empty",
        SpellingSuggester.findClosest(name, knownNames)
            .map(suggestion -> "did you mean $(" + suggestion + ")?")
            .orElse("define it, or write $(" + name + ":) if it may be empty"));
  }
}
