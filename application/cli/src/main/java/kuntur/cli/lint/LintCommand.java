package kuntur.cli.lint;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;
import kuntur.config.ConfigSourceCache;
import kuntur.config.Diagnostic;
import kuntur.config.DiagnosticException;
import kuntur.config.lint.ConfigLint;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.dag.lint.DagLint;
import kuntur.submit.Submission;

/**
 * {@code kuntur lint}: reports errors in submit, DAG and configuration files, and fails if there
 * are any.
 */
public final class LintCommand implements CliCommand {
  private final List<Config> configs = new ArrayList<>();
  private boolean forceSubmit;
  private boolean forceConfig;
  private int exitStatus;

  @Override
  public int run(CommandContext context, List<String> arguments) {
    OptionParser parser =
        new OptionParser(
                "kuntur lint [OPTION...] FILE...",
                "Finds errors in submit, DAG and configuration files. The status is 1 if it finds any.")
            .flag("s|ubmit", "read every file as a submit file", () -> forceSubmit = true)
            .flag("c|onfig", "read every file as configuration", () -> forceConfig = true);
    List<String> files = parser.parse(arguments);
    if (files.isEmpty()) {
      throw parser.createUsageError("name at least one file");
    }
    for (String file : files) {
      runAndReportErrors(context, () -> checkFile(context, file));
    }
    // Files named together may be parts of one configuration, and use each other's macros.
    List<String> definedNames =
        configs.stream().flatMap(config -> config.getAssignedNames().stream()).toList();
    for (Config config : configs) {
      runAndReportErrors(
          context, () -> printWarnings(context, ConfigLint.check(config, definedNames)));
    }
    return exitStatus;
  }

  private void checkFile(CommandContext context, String file) {
    if (!forceSubmit && !forceConfig && LintFileType.isDag(context.resolvePath(file))) {
      List<String> findings = DagLint.checkFile(context.workingDirectory(), file, context.env());
      findings.forEach(context::println);
      exitStatus |= findings.isEmpty() ? 0 : 1;
      return;
    }
    String text =
        new ConfigSourceCache(context.workingDirectory(), context.env()).readTopLevelFile(file);
    if (forceSubmit || (!forceConfig && LintFileType.isSubmitFile(file, text))) {
      checkSubmitFile(context, file);
    } else {
      Map<String, String> env = new HashMap<>(context.env());
      env.keySet().removeIf(name -> MacroCharacterClasses.startsWithIgnoreCase(name, "_CONDOR_"));
      env.put("CONDOR_CONFIG", file);
      configs.add(Config.load(env, context.workingDirectory()));
    }
  }

  private void checkSubmitFile(CommandContext context, String file) {
    Config config = Config.load(context.env(), context.workingDirectory());
    Submission submission =
        Submission.ofFile(file, config, context.env(), context.workingDirectory());
    try {
      submission.setStandardInput(context.in()).validate();
    } finally {
      printWarnings(context, submission.getWarnings());
    }
  }

  private void runAndReportErrors(CommandContext context, Runnable check) {
    try {
      check.run();
    } catch (DiagnosticException e) {
      context.println(String.valueOf(e.getMessage()));
      exitStatus = 1;
    }
  }

  private void printWarnings(CommandContext context, List<Diagnostic> warnings) {
    for (Diagnostic warning : warnings) {
      context.println(warning.formatAsWarning());
      exitStatus = 1;
    }
  }
}
