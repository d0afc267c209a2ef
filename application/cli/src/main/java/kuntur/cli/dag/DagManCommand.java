package kuntur.cli.dag;

import java.io.IOException;
import java.util.List;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.dag.dagman.DagMan;
import kuntur.dag.launch.DagFiles;
import kuntur.dag.launch.DagOptions;

/** The program that runs a workflow, which {@code condor_submit_dag} puts in the queue as a job. */
public final class DagManCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    DagOptions dagOptions = new DagOptions();
    String ignoredOptionHelp = "no effect: HTCondor's submit files pass it";
    OptionParser parser =
        new OptionParser(
                "condor_dagman -dag FILE.dag [OPTION...]",
                "Runs a workflow. It is usually started by condor_submit_dag.")
            .valueOption("dag", "FILE", "a DAG file", dagOptions::addFile)
            .valueOption("p", "PORT", ignoredOptionHelp, _ -> {})
            .flag("f", ignoredOptionHelp, () -> {})
            .valueOption("l", "DIRECTORY", ignoredOptionHelp, _ -> {})
            .valueOption("csd|version", "TEXT", ignoredOptionHelp, _ -> {});
    DagCommandLine.declareOptions(parser, dagOptions).parseWithoutOperands(arguments);
    if (dagOptions.getFiles().isEmpty()) {
      throw parser.createUsageError("name a DAG file with -dag");
    }
    return DagMan.run(new DagFiles(context.workingDirectory(), dagOptions), context.env());
  }
}
