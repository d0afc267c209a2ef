package kuntur.submit.lint;

import java.util.Set;
import java.util.TreeSet;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.References;
import kuntur.classad.Value;
import kuntur.config.Diagnostic;
import kuntur.config.LogicalLine;
import kuntur.config.Macro;
import kuntur.config.lint.ShadowedAttributeLint;
import kuntur.config.lint.WellKnownAttributes;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.SpellingSuggester;
import kuntur.submit.macro.SubmitMacroTable;
import kuntur.submit.macro.WarningSet;

/** Checks that the names in a job's expressions resolve to what the author probably intended. */
record ExpressionLint(SubmitMacroTable macros, WarningSet warnings, ClassAd job) {
  private static final int MIN_LENGTH_FOR_SUGGESTION = 6;

  /** Finds an unquoted string value, which is parsed as a reference to an undefined attribute. */
  void checkCustomAttribute(Macro macro) {
    String text = macros.getExpandedText(MacroCharacterClasses.toKey(macro.name()));
    Expr expr = job.lookup(macro.name().substring("my.".length()));
    if (text == null || expr == null || expr instanceof Value || !text.matches("[\\w./-]+")) {
      return;
    }
    for (String name : References.of(expr, job).other()) {
      if (!isKnown(name) && !MacroCharacterClasses.startsWithIgnoreCase(text, "target.")) {
        warnings.add(createMissingQuotesWarning(macro.line(), text));
      }
    }
  }

  /** Checks requirements or a rank. */
  void checkMatchExpression(Macro macro, Expr expr) {
    LogicalLine line = macro.line();
    Set<String> customAttributes = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Macro other : macros.getAll()) {
      if (MacroCharacterClasses.startsWithIgnoreCase(other.name(), "my.")
          && !other.value().contains("$")) {
        customAttributes.add(other.name().substring("my.".length()));
      }
    }
    for (Diagnostic warning :
        new ShadowedAttributeLint(
                "job", customAttributes, "machine", WellKnownAttributes.MACHINE_ATTRIBUTES)
            .checkExpression(expr, line)) {
      warnings.add(warning);
    }
    checkComparisons(expr, line);
    References references = References.of(expr, job);
    for (String name : references.other()) {
      checkSpelling(name, line);
    }
    for (String name : references.getInternal()) {
      if (job.lookup(name) instanceof Value.Str(String text) && text.contains("$$(")) {
        warnings.add(
            createMatchTimeMacroWarning(
                line, name, name + " is still the text \"" + text + "\"", text));
      }
    }
    if (macro.value().contains("$$(")) {
      warnings.add(
          createMatchTimeMacroWarning(line, "$$(", "this is still plain text", macro.value()));
    }
  }

  private static Diagnostic createMatchTimeMacroWarning(
      LogicalLine line, String fragment, String consequence, String text) {
    int start = text.indexOf("$$(") + "$$(".length();
    start += text.startsWith("[", start) ? 1 : 0;
    String name = text.substring(start, MacroCharacterClasses.findNameEnd(text, start));
    String targetReference = name.contains(".") ? name : "TARGET." + name;
    return line.createDiagnosticAtFragment(
        fragment,
        "$$() is filled in only after a match, so while matching " + consequence,
        "read the machine directly, as "
            + targetReference
            + "; to rerun where the value is the same, "
            + "write stick_to = "
            + name.substring(name.indexOf('.') + 1));
  }

  private void checkComparisons(Expr expr, LogicalLine line) {
    if (expr instanceof Expr.Binary binary
        && ShadowedAttributeLint.isEquality(binary.operator())
        && WellKnownAttributes.MACHINE_STRING_ATTRIBUTES.contains(getAttributeName(binary.left()))
        && binary.right() instanceof Expr.Attribute attribute) {
      String name = attribute.name().toString();
      if (!isKnown(name) && !MacroCharacterClasses.startsWithIgnoreCase(name, "MachineAttr")) {
        warnings.add(createMissingQuotesWarning(line, name));
      }
    }
    for (Expr child : expr.getChildren()) {
      checkComparisons(child, line);
    }
  }

  private void checkSpelling(String name, LogicalLine line) {
    String suggestion =
        name.length() < MIN_LENGTH_FOR_SUGGESTION || isKnown(name)
            ? null
            : SpellingSuggester.findClosest(name, WellKnownAttributes.MACHINE_ATTRIBUTES)
                .orElse(null);
    if (suggestion != null) {
      warnings.add(
          line.createDiagnosticAtFragment(
              name,
              name + " is undefined, unless your machines publish it",
              "did you mean " + suggestion + "?"));
    }
  }

  private boolean isKnown(String name) {
    return job.lookup(name) != null
        || WellKnownAttributes.MACHINE_ATTRIBUTES.contains(name)
        || WellKnownAttributes.JOB_ATTRIBUTES.contains(name);
  }

  private static Diagnostic createMissingQuotesWarning(LogicalLine line, String text) {
    return line.createDiagnosticAtFragment(
        text,
        "without quotes " + text + " is read as an attribute's name, and is undefined",
        "write \"" + text + "\"");
  }

  private static String getAttributeName(Expr expr) {
    return switch (expr) {
      case Expr.Attribute attribute -> attribute.name().toString();
      case Expr.Select select -> select.name().toString();
      default -> "";
    };
  }
}
