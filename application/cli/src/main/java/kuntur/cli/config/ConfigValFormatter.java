package kuntur.cli.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.config.Config;
import kuntur.config.DiagnosticException;
import kuntur.config.LogicalLine;
import kuntur.config.Macro;
import kuntur.config.MacroReader;
import kuntur.config.SecretRedactor;
import kuntur.config.knobs.Knob;
import kuntur.config.knobs.KnobTable;

/** Formats the output of {@code -verbose}, {@code -dump}, {@code -summary} and {@code -config}. */
record ConfigValFormatter(CommandContext context, Config config, boolean verbose) {
  void printVerbose(Macro macro, String value, boolean includeRaw) {
    context.println(formatMaskedAssignment(macro.name(), value));
    context.println(" # at: " + formatLocation(macro.line()));
    if (includeRaw) {
      printComment("raw", macro.name() + " = " + macro.value());
    }
    context.println("");
  }

  void printDump(List<String> patterns, boolean expand) {
    context.println("# Configuration from machine: " + config.expand("$(FULL_HOSTNAME)"));
    for (String pattern : patterns.isEmpty() ? List.of("") : patterns) {
      context.println(
          pattern.isEmpty() ? "" : "\n# Parameters with names that match " + pattern + ":");
      Pattern namePattern = compilePattern(pattern);
      for (Macro macro : getAllMacros()) {
        if (namePattern.matcher(macro.name()).find()) {
          printDumpEntry(macro, expand);
        }
      }
    }
    if (!verbose) {
      context.println("# Contributing configuration file(s):");
      config.getFiles().forEach(file -> context.println("#\t" + file));
    }
  }

  private void printDumpEntry(Macro macro, boolean expand) {
    String value = expand || verbose ? expandOrWarn(macro) : macro.value();
    context.println(formatMaskedAssignment(macro.name(), expand ? value : macro.value()));
    if (verbose) {
      context.println(" # at: " + formatLocation(macro.line()));
      printComment(expand ? "raw" : "expanded", expand ? macro.value() : value);
      if (!isDefault(macro)) {
        config
            .findDefaultDefinition(macro.name())
            .ifPresent(defaultMacro -> printComment("default", defaultMacro.value()));
      }
    }
  }

  /**
   * Returns the expanded value, or warns and returns the raw one, so that one failure does not
   * abort the listing.
   */
  private String expandOrWarn(Macro macro) {
    try {
      return config.getString(macro.name()).orElse("");
    } catch (DiagnosticException e) {
      context.printError(String.valueOf(e.getMessage()));
      return macro.value();
    }
  }

  void printSummary(boolean includeDetected) {
    Map<String, List<Macro>> macrosByFile = new LinkedHashMap<>();
    List<Macro> listedMacros = new ArrayList<>();
    if (includeDetected) {
      getAllMacros().stream()
          .filter(macro -> macro.line().file().equals(Config.DETECTED_SOURCE))
          .forEach(listedMacros::add);
    }
    listedMacros.addAll(getNonDefaultMacros());
    listedMacros.forEach(macro ->
        macrosByFile.computeIfAbsent(macro.line().file(), _ -> new ArrayList<>()).add(macro));
    context.println("# condor_config_val $CondorVersion: " + MacroReader.LANGUAGE_VERSION + " $");
    macrosByFile.forEach((file, macros) -> {
      context.println("\n#\n# from " + file + "\n#");
      macros.forEach(macro -> context.println(formatMaskedAssignment(macro.name(), macro.value())));
    });
  }

  private List<Macro> getNonDefaultMacros() {
    return config.getAssignments().stream()
        .filter(macro ->
            config.findDefinition(macro.name()).orElseThrow().equals(macro) && !isDefault(macro))
        .toList();
  }

  /**
   * Returns a single file that yields the same values. It omits references to other files, whose
   * settings it already contains.
   */
  String toConfigFile() {
    return getNonDefaultMacros().stream()
        .filter(macro -> !macro.name().matches("(?i)LOCAL_CONFIG_(FILE|DIR)"))
        .map(macro -> formatAssignment(macro.name(), macro.value()) + "\n")
        .collect(Collectors.joining());
  }

  void printFiles() {
    List<String> files = config.getFiles();
    if (files.isEmpty()) {
      context.println("No configuration file was read.");
      return;
    }
    context.println("Configuration source:\n\t" + files.getFirst());
    if (files.size() > 1) {
      context.println("Local configuration source" + (files.size() > 2 ? "s:" : ":"));
      files.subList(1, files.size()).forEach(file -> context.println("\t" + file));
    }
    context.println("");
  }

  private List<Macro> getAllMacros() {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(config.getAssignedNames());
    KnobTable.getAll().stream().map(Knob::name).forEach(names::add);
    return names.stream().flatMap(name -> config.findDefinition(name).stream()).distinct().toList();
  }

  private boolean isDefault(Macro macro) {
    return config
        .findDefaultDefinition(macro.name())
        .map(Macro::value)
        .orElse("")
        .equals(macro.value());
  }

  private void printComment(String label, String text) {
    String commentText = text.contains("\n") ? ("\n" + text).replace("\n", "\n #   ") : text;
    context.println(" # " + label + ": " + SecretRedactor.redactPassword(commentText));
  }

  private static String formatMaskedAssignment(String name, String value) {
    return formatAssignment(name, SecretRedactor.redactPassword(value));
  }

  private static String formatAssignment(String name, String value) {
    return value.contains("\n")
        ? name + " @=end\n" + value.indent(3) + "@end"
        : name + " = " + value;
  }

  private static String formatLocation(LogicalLine line) {
    return line.file()
        + (line.number() > 0 ? ", line " + line.number() : "")
        + (line.template().isEmpty() ? "" : ", use " + line.template());
  }

  private static Pattern compilePattern(String pattern) {
    try {
      return Pattern.compile(pattern, Pattern.CASE_INSENSITIVE);
    } catch (PatternSyntaxException e) {
      throw new CommandException(
          "\"" + pattern + "\" is not a regular expression: " + e.getDescription(), e);
    }
  }
}
