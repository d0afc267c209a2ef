package kuntur.config.lint;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import kuntur.config.Config;
import kuntur.config.ConfigAudit;
import kuntur.config.ConstantParser;
import kuntur.config.Diagnostic;
import kuntur.config.DiagnosticException;
import kuntur.config.Macro;
import kuntur.config.MacroReference;
import kuntur.config.knobs.Knob;
import kuntur.config.knobs.KnobTable;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.SpellingSuggester;
import org.jspecify.annotations.Nullable;

/** Finds configuration errors that HTCondor accepts without a warning. */
public final class ConfigLint {
  /** The knobs that are evaluated in a slot ad, with a job as the target. */
  private static final List<String> SLOT_POLICY_KNOBS =
      List.of(
          "start",
          "rank",
          "want_suspend",
          "suspend",
          "continue",
          "preempt",
          "want_vacate",
          "want_hold",
          "kill");

  private final Config config;
  private final List<Diagnostic> diagnostics = new ArrayList<>();
  private final List<String> knobNames =
      KnobTable.getAll().stream().filter(knob -> !knob.isPattern()).map(Knob::name).toList();
  private final Set<String> definedNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> publishedAttributes = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  private ConfigLint(Config config, Collection<String> externallyDefinedNames) {
    this.config = config;
    Stream.concat(config.getAssignedNames().stream(), externallyDefinedNames.stream())
        .map(ConfigLint::stripPrefix)
        .forEach(definedNames::add);
    definedNames.add("DOLLAR");
  }

  /** Checks a configuration, or a part of one whose other parts set the given names. */
  public static List<Diagnostic> check(Config config, Collection<String> externallyDefinedNames) {
    ConfigLint lint = new ConfigLint(config, externallyDefinedNames);
    lint.diagnostics.addAll(config.getWarnings());
    lint.checkAssignments();
    lint.checkValues();
    return Diagnostic.sortAndDeduplicate(lint.diagnostics);
  }

  private void checkAssignments() {
    Map<String, Macro> lastAssignments = new HashMap<>();
    for (Macro macro : config.getAssignments()) {
      Macro previous = lastAssignments.put(MacroCharacterClasses.toKey(macro.name()), macro);
      if (macro.line().template().isEmpty() && !isInOtherLanguage(macro.name())) {
        // Check the source line, because a value that includes an earlier value would repeat its
        // errors.
        String rawValue = macro.line().text().substring(macro.line().getValueColumn());
        diagnostics.addAll(MacroValueLint.checkCharacters(rawValue, macro.line()));
        checkReferences(macro);
        if (previous != null) {
          checkListReplacement(previous, macro);
        }
      }
    }
  }

  private void checkReferences(Macro macro) {
    for (MacroReference reference : MacroReference.findAll(macro.value())) {
      MacroValueLint.checkInvalidReference(reference, macro.line()).ifPresent(diagnostics::add);
      String name = reference.getName();
      if (reference.function().isEmpty()
          && reference.body().equals(name)
          && macro.line().text().contains(reference.getSourceText())
          && !isKnown(name)) {
        List<String> knownNames = new ArrayList<>(knobNames);
        knownNames.addAll(definedNames);
        diagnostics.add(MacroValueLint.reportUndefinedMacro(reference, macro.line(), knownNames));
      }
    }
  }

  private boolean isKnown(String name) {
    return definedNames.contains(stripPrefix(name)) || KnobTable.findMatching(name) != null;
  }

  private void checkListReplacement(Macro previous, Macro current) {
    Knob knob = KnobTable.findMatching(current.name());
    if (knob == null
        || !knob.isSupported()
        || knob.type() != Knob.Type.LIST
        || previous.line().template().isEmpty()) {
      return;
    }
    List<String> droppedItems = new ArrayList<>(DelimitedLists.split(previous.value()));
    droppedItems.removeIf(
        item -> DelimitedLists.split(current.value()).stream().anyMatch(item::equalsIgnoreCase));
    if (!droppedItems.isEmpty()) {
      diagnostics.add(
          current
              .line()
              .createDiagnostic(
                  "this replaces the list from use %s, which loses %s"
                      .formatted(previous.line().template(), String.join(" ", droppedItems)),
                  "to add to it, write %s = $(%s) %s"
                      .formatted(current.name(), current.name(), current.value())));
    }
  }

  private void checkValues() {
    ConfigAudit audit = config.audit();
    diagnostics.addAll(audit.unsafe());
    for (String name : config.getAssignedNames()) {
      if (DelimitedLists.matchesWildcard("*STARTD_ATTRS", name)
          || DelimitedLists.matchesWildcard("*STARTD_EXPRS", name)) {
        publishedAttributes.addAll(config.getList(name));
      }
    }
    for (String name : config.getAssignedNames()) {
      Knob knob = KnobTable.findMatching(name);
      if (knob == null ? audit.ignored().contains(name) : knob.name().startsWith("*")) {
        checkSpelling(name);
      }
      try {
        if (!isInOtherLanguage(name) && config.getString(name).isPresent()) {
          checkType(
              name,
              publishedAttributes.contains(name)
                  ? Knob.Type.EXPRESSION
                  : getExpectedType(name, knob));
        }
      } catch (DiagnosticException e) {
        diagnostics.addAll(e.getDiagnostics());
      }
    }
  }

  private static Knob.Type getExpectedType(String name, @Nullable Knob knob) {
    if (isSlotPolicy(name)) {
      return Knob.Type.EXPRESSION;
    }
    return knob == null ? Knob.Type.STRING : knob.type();
  }

  private void checkSpelling(String name) {
    SpellingSuggester.findClosest(stripPrefix(name), knobNames)
        .ifPresent(suggestion ->
            diagnostics.add(
                config
                    .findDefinition(name)
                    .orElseThrow()
                    .line()
                    .createDiagnostic(
                        "there is no knob named " + name + ", so this line does nothing",
                        "did you mean " + suggestion + "?")));
  }

  private void checkType(String name, Knob.Type type) {
    switch (type) {
      case INTEGER -> config.integer(name);
      case REAL -> config.getDouble(name);
      case BOOLEAN -> config.getBoolean(name);
      case EXPRESSION -> checkExpression(name);
      case STRING, PATH, LIST -> {}
    }
  }

  private void checkExpression(String name) {
    Macro macro = config.findDefinition(name).orElseThrow();
    ShadowedAttributeLint shadowLint =
        new ShadowedAttributeLint(
            "machine", publishedAttributes, "job", WellKnownAttributes.JOB_ATTRIBUTES);
    List<Diagnostic> shadowWarnings =
        shadowLint.checkExpression(
            ConstantParser.parseExpression(
                name, config.getString(name).orElseThrow(), macro.line()),
            macro.line());
    if (isSlotPolicy(name)) {
      diagnostics.addAll(shadowWarnings);
    }
  }

  /** Whether the value is in another language, which has macros of its own. */
  private static boolean isInOtherLanguage(String name) {
    return Stream.of("JOB_TRANSFORM_*", "JOB_ROUTER_*", "SUBMIT_TEMPLATE_*")
        .anyMatch(pattern -> DelimitedLists.matchesWildcard(pattern, stripPrefix(name)));
  }

  private static boolean isSlotPolicy(String name) {
    return SLOT_POLICY_KNOBS.contains(
        MacroCharacterClasses.toKey(stripPrefix(name)).replaceFirst("^slot(_type_)?\\d+_", ""));
  }

  private static String stripPrefix(String name) {
    return name.substring(name.indexOf('.') + 1);
  }
}
