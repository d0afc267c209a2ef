package kuntur.cli.config;

import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import kuntur.classad.Bytes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;
import kuntur.config.Diagnostic;
import kuntur.config.Macro;
import kuntur.config.MetaknobTable;
import kuntur.config.SecretRedactor;
import kuntur.config.knobs.KnobReference;
import kuntur.config.syntax.MacroCharacterClasses;

/** {@code condor_config_val}: prints values from this machine's configuration files. */
public final class ConfigValCommand implements CliCommand {
  private enum OutputMode {
    VALUES,
    MACROS,
    DUMP,
    SUMMARY,
    IGNORED,
    REFERENCE,
    WRITE
  }

  private OutputMode mode = OutputMode.VALUES;
  private String subsystem = "TOOL";
  private String localName = "";
  private String rootFile = "";
  private String outputFile = "";
  private boolean verbose;
  private boolean raw;
  private boolean expanded;
  private boolean showDefaults;
  private boolean includeDetected;
  private boolean showFiles;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser = createOptionParser();
    List<String> operands = parser.parse(arguments);
    if (mode == OutputMode.VALUES
        && operands.size() > 1
        && operands.getFirst().equalsIgnoreCase("use")) {
      return printTemplate(context, String.join("", operands.subList(1, operands.size())));
    }
    if (mode == OutputMode.VALUES && operands.isEmpty() && !showFiles) {
      throw parser.createUsageError("name at least one knob");
    }
    Config config = loadConfig(context);
    for (Diagnostic warning : config.getWarnings()) {
      context.printError(warning.formatAsWarning());
    }
    ConfigValFormatter formatter = new ConfigValFormatter(context, config, verbose);
    int exitStatus = 0;
    switch (mode) {
      case VALUES -> {
        for (String name : operands) {
          exitStatus |= printValue(context, config, formatter, name);
        }
      }
      case MACROS ->
          operands.forEach(
              text -> context.println(SecretRedactor.redactPassword(config.expand(text))));
      case DUMP -> formatter.printDump(operands, expanded);
      case SUMMARY -> formatter.printSummary(includeDetected);
      case WRITE ->
          Files.write(context.resolvePath(outputFile), Bytes.encode(formatter.toConfigFile()));
      case IGNORED -> config.audit().ignored().forEach(context::println);
      case REFERENCE -> context.print(KnobReference.renderMarkdown());
    }
    if (showFiles) {
      formatter.printFiles();
    }
    return exitStatus;
  }

  private OptionParser createOptionParser() {
    OptionParser parser =
        new OptionParser(
                "condor_config_val [OPTION...] KNOB... | use CATEGORY[:TEMPLATE]",
                "Shows values from the configuration files on this machine.")
            .flag("v|erbose", "also show where each value was set", () -> verbose = true)
            .flag("raw", "do not expand macros", () -> raw = true)
            .flag("exp|anded", "expand macros, even with -dump", () -> expanded = true)
            .flag("def|ault", "show the default instead of the value", () -> showDefaults = true)
            .flag(
                "du|mp",
                "show all knobs, or those that match patterns",
                () -> mode = OutputMode.DUMP)
            .option(
                "sum|mary",
                "",
                "show what differs from the defaults; :detected adds detected values",
                cursor -> {
                  mode = OutputMode.SUMMARY;
                  includeDetected = cursor.getModifiers().contains("detected");
                })
            .flag(
                "ignored unu|sed",
                "list set knobs that have no effect",
                () -> mode = OutputMode.IGNORED)
            .flag(
                "mac|ro",
                "expand each argument as if it were a value",
                () -> mode = OutputMode.MACROS)
            .valueOption(
                "w|riteconfig",
                "FILE",
                "write all that differs from the defaults as one file",
                file -> {
                  mode = OutputMode.WRITE;
                  outputFile = file;
                })
            .flag("con|fig", "list the files that were read", () -> showFiles = true)
            .flag("reference", "print the table of knobs", () -> mode = OutputMode.REFERENCE)
            .valueOption(
                "root|-config", "FILE", "use FILE as the root file", file -> rootFile = file)
            .valueOption(
                "loc|al-name", "NAME", "give NAME.KNOB precedence", name -> localName = name)
            .valueOption(
                "sub|system", "NAME", "read as that subsystem does", name -> subsystem = name);
    for (String daemon : List.of("mas|ter", "sch|edd", "sta|rtd", "col|lector", "neg|otiator")) {
      String name = daemon.replace("|", "").toUpperCase(Locale.ROOT);
      parser.flag(daemon, "the same as -subsystem " + name, () -> subsystem = name);
    }
    return parser.flag(
        "n|ame p|ool add|ress eval|uate set unset rset runset",
        "unsupported: a running daemon cannot be queried or changed",
        () -> {
          throw new CommandException(
              "only this machine's files can be read; to change a knob, edit them");
        });
  }

  private Config loadConfig(CommandContext context) {
    Map<String, String> env = new HashMap<>(context.env());
    if (!rootFile.isEmpty()) {
      env.put("CONDOR_CONFIG", rootFile);
    }
    Config config = Config.load(env, context.workingDirectory());
    return subsystem.equals("TOOL") && localName.isEmpty()
        ? config
        : config.forSubsystem(subsystem, localName);
  }

  private int printValue(
      CommandContext context, Config config, ConfigValFormatter formatter, String name) {
    Macro macro =
        (showDefaults ? config.findDefaultDefinition(name) : config.findDefinition(name))
            .orElse(null);
    if (macro == null || macro.value().isEmpty()) {
      context.printError("Not defined: " + name.toUpperCase(Locale.ROOT));
      return 1;
    }
    String value = raw || showDefaults ? macro.value() : config.getString(name).orElse("");
    if (verbose) {
      formatter.printVerbose(macro, value, !raw);
    } else {
      context.println(SecretRedactor.redactPassword(value));
    }
    return 0;
  }

  private static int printTemplate(CommandContext context, String name) {
    if (!MetaknobTable.exists(name)) {
      context.printError("Not defined: use " + name);
      return 1;
    }
    int colon = name.indexOf(':');
    if (colon < 0) {
      context.println("use " + name + " accepts");
      MetaknobTable.getNames(name).forEach(template -> context.println("  " + template));
    } else {
      context.println("use " + name + " is");
      MetaknobTable.getBody(
              MacroCharacterClasses.toKey(name.substring(0, colon)), name.substring(colon + 1))
          .lines()
          .forEach(line -> context.println("\t" + line));
    }
    return 0;
  }
}
