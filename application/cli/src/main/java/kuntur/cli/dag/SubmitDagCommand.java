package kuntur.cli.dag;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.cli.pool.VersionCommand;
import kuntur.cli.submit.SubmitCommand;
import kuntur.dag.launch.DagFiles;
import kuntur.dag.launch.DagOptions;
import kuntur.dag.launch.DagSubmitPreparer;

/** Writes the submit file of a workflow's DAGMan, and submits it. */
public final class SubmitDagCommand implements CliCommand {
  private boolean shouldSubmit = true;
  private boolean showVersion;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    DagOptions dagOptions = new DagOptions();
    List<String> submitArguments = new ArrayList<>();
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        new OptionParser(
                "condor_submit_dag [OPTION...] FILE.dag...",
                "Puts a workflow in the queue. After a failure, the same command resumes it.")
            .flag("no_s|ubmit", "only write FILE.dag.condor.sub", () -> shouldSubmit = false)
            .valueOption(
                "r rem|ote",
                "NAME",
                "another queue of this pool, which must see the same files",
                poolOptions::addName)
            .flag("vers|ion", "show the version", () -> showVersion = true);
    DagCommandLine.declareOptions(parser, dagOptions).parse(arguments).forEach(dagOptions::addFile);
    if (showVersion) {
      return new VersionCommand().run(context, List.of());
    } else if (dagOptions.getFiles().isEmpty()) {
      throw parser.createUsageError("name a DAG file");
    }
    DagFiles files = new DagFiles(context.workingDirectory(), dagOptions);
    DagSubmitPreparer preparer = new DagSubmitPreparer(files, context.env());
    preparer
        .getDag()
        .getWarnings()
        .forEach(warning -> context.printError(warning.formatAsWarning()));
    if (shouldSubmit) {
      DagManJobFinder.requireNotQueued(poolOptions.connect(), files.resolvePath(""));
    }
    poolOptions.getNames().forEach(name -> submitArguments.addAll(List.of("-name", name)));
    submitArguments.add(preparer.prepareSubmitFile());
    preparer
        .findResumeFile()
        .ifPresent(file ->
            context.println("Running rescue DAG " + context.workingDirectory().relativize(file)));
    context.println(
        "File for submitting this DAG: "
            + files.getFileName(DagFiles.SUBMIT_SUFFIX)
            + "\nDAGMan's debug log: "
            + files.getDebugLogName());
    if (!shouldSubmit) {
      context.println(
          "Nothing was submitted. To submit it: condor_submit "
              + files.getFileName(DagFiles.SUBMIT_SUFFIX));
      return 0;
    }
    return new SubmitCommand().run(context, submitArguments);
  }
}
