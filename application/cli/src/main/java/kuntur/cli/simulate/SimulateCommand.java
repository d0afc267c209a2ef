package kuntur.cli.simulate;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.format.AdReader;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.match.PoolDescriptionLoader;
import kuntur.cli.output.TextTable;
import kuntur.config.Config;
import kuntur.pool.Refusal;
import kuntur.simulator.replay.RecordedMachines;
import kuntur.simulator.replay.ReplayResult;
import kuntur.simulator.replay.ReplayWorkload;
import kuntur.simulator.replay.WorkloadReplayer;
import kuntur.submit.Submission;

/** {@code kuntur simulate}: evaluates a scheduling policy on a simulated pool. */
public final class SimulateCommand implements CliCommand {
  private static final int MAX_JOBS = 2_000_000;
  private static final double MAX_HOURS = 24 * 366;

  private final List<String> configFiles = new ArrayList<>();
  private String htmlFile = "simulation.html";
  private String prioritiesFile = "";
  private double hours = MAX_HOURS;
  private long seed = 1;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser = createOptionParser();
    List<String> files = parser.parse(arguments);
    if (files.size() < 2 || configFiles.isEmpty() || configFiles.size() > 2) {
      throw parser.createUsageError(
          "name one or two configurations, a file of slots, and at least one workload file");
    } else if (!(hours > 0 && hours <= MAX_HOURS)) {
      throw parser.createUsageError("-hours must be above 0, and at most one year");
    }
    List<Config> configs =
        configFiles.stream()
            .map(file -> WorkloadReplayer.loadConfig(context.resolvePath(file), context.env()))
            .toList();
    RecordedMachines machines =
        new RecordedMachines(PoolDescriptionLoader.readSlots(context, files.getFirst()));
    if (machines.getCoreCount() == 0) {
      throw new CommandException(
          files.getFirst() + " has no slot with Cpus; make it with condor_status -long");
    }
    ReplayWorkload workload =
        loadWorkload(context, configs.getFirst(), files.subList(1, files.size()));
    List<ClassAd> users =
        prioritiesFile.isEmpty()
            ? List.of()
            : AdReader.readAll(context.resolvePath(prioritiesFile));
    WorkloadReplayer replay =
        new WorkloadReplayer(
            machines, workload, users, Duration.ofSeconds((long) (3600 * hours)), seed);

    // Open the output first, so that an invalid path fails before the simulation runs.
    try (OutputStream html = Files.newOutputStream(context.resolvePath(htmlFile))) {
      List<ReplayResult> outcomes =
          IntStream.range(0, configs.size())
              .mapToObj(i -> replay.replay(configFiles.get(i), configs.get(i)))
              .toList();
      for (ReplayResult outcome : outcomes) {
        outcome
            .getWarnings()
            .forEach(warning -> context.printError("under " + outcome.getTitle() + ", " + warning));
      }
      SimulationTextReport report = new SimulationTextReport(outcomes);
      printGrid(context, report.createPoolGrid());
      printGrid(context, report.createSubmitterGrid());
      html.write(Bytes.encode(new SimulationHtmlReport(report).toHtml()));
    }
    context.println("The charts are in " + htmlFile);
    return 0;
  }

  private OptionParser createOptionParser() {
    return new OptionParser(
            "kuntur simulate -config FILE [-config FILE] [OPTION...] SLOTS WORK...",
            "Runs a workload on a simulated pool. SLOTS is from condor_status -long; WORK is from condor_history -long,\n"
                + "or submit files with +SimSeconds, and optionally +SimOwner and +SimSubmitSeconds.")
        .valueOption(
            "c|onfig", "FILE", "a configuration to try; give two to compare them", configFiles::add)
        .valueOption(
            "p|riorities",
            "FILE",
            "start from what condor_userprio -long printed",
            file -> prioritiesFile = file)
        .valueOption(
            "ht|ml", "FILE", "the HTML report's path (simulation.html)", file -> htmlFile = file)
        .option(
            "ho|urs",
            "N",
            "stop after this simulated time, even if jobs remain",
            cursor -> hours = cursor.nextDouble())
        .option(
            "s|eed",
            "N",
            "the seed for random run times and the order of events (1)",
            cursor -> seed = cursor.nextInt());
  }

  private ReplayWorkload loadWorkload(CommandContext context, Config config, List<String> files)
      throws IOException {
    ReplayWorkload workload = new ReplayWorkload(seed);
    for (String file : files) {
      if (PoolDescriptionLoader.containsJobAds(context, file)) {
        workload.addHistory(AdReader.readAll(context.resolvePath(file)));
        continue;
      }
      Submission submission =
          Submission.ofFile(file, config, context.env(), context.workingDirectory())
              .allowMissingFiles()
              .setMaxJobs(MAX_JOBS)
              .setRandom(new Random(seed));
      try {
        workload.addSubmitFileJobs(
            submission.expand(1).jobs(), config.getString("USERNAME").orElse(""));
      } catch (Refusal e) {
        throw new CommandException(file + ": " + e.getMessage(), e);
      }
    }
    if (workload.getSkippedCount() > 0) {
      context.printError(
          "skipped " + workload.getSkippedCount() + " jobs that never ran, or need no slot");
    }
    if (workload.isEmpty()) {
      throw new CommandException("there is no job to simulate; give the history of jobs that ran");
    }
    return workload;
  }

  private static void printGrid(CommandContext context, SimulationTextReport.Grid grid)
      throws IOException {
    List<TextTable.Column> columns = new ArrayList<>();
    for (String heading : grid.headings()) {
      columns.add(new TextTable.Column(heading, 0, columns.size() >= grid.labelColumnCount()));
    }
    TextTable table = new TextTable(columns, "  ");
    grid.rows().forEach(table::addRow);
    table.addBlankLine();
    table.writeTo(context.out());
  }
}
