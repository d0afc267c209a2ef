package kuntur.cli.queue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.cedar.Query;
import kuntur.cedar.QueueClient;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.cli.jobs.JobSelectionOptions;
import kuntur.cli.output.AdFile;
import kuntur.cli.output.AdPrinter;
import kuntur.cli.output.AdTable;
import kuntur.cli.output.OutputOptions;
import kuntur.cli.watch.EventLogJobTracker;
import kuntur.pool.BatchSummarizer;
import org.jspecify.annotations.Nullable;

/** Shows the jobs in the queue. */
public final class QueueCommand implements CliCommand {
  private enum OutputMode {
    DEFAULT,
    BATCHES,
    JOBS,
    TOTALS,
    ANALYSIS,
    FULL_ANALYSIS
  }

  private final OutputOptions outputOptions = new OutputOptions();
  private final JobSelectionOptions jobSelection = new JobSelectionOptions();
  private OutputMode mode = OutputMode.DEFAULT;
  private JobTableView view = JobTableView.DEFAULT;
  private JobTableView.TimeColumn timeColumn = JobTableView.TimeColumn.CURRENT_RUN;
  private @Nullable JobSource fileSource;
  private long limit = -1;
  private int maxLineLength = Integer.MAX_VALUE;
  private boolean allUsers;
  private boolean includeDagNodes;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        createOptionParser(context)
            .flag(
                "g|lobal",
                "query every queue of the pool",
                () -> poolOptions.selectAllMachines("Scheduler"));
    poolOptions
        .declareOptions(outputOptions.declareOptions(parser))
        .parse(arguments, jobSelection::addOperand);
    boolean onlyMine =
        fileSource == null
            && !allUsers
            && !jobSelection.hasIdsOrOwners()
            && poolOptions.getConfig().getBoolean("CONDOR_Q_ONLY_MY_JOBS");
    Query query = Query.where(buildConstraint()).withLimit(limit);
    if (outputOptions.hasCustomFormat()) {
      AdPrinter printer = outputOptions.createPrinter(context.out());
      int exitStatus =
          forEachSource(
              poolOptions,
              onlyMine,
              source ->
                  source.query(
                      query.select(outputOptions.getProjectedAttributes()), printer::print));
      printer.finish();
      return exitStatus;
    }
    if (mode == OutputMode.DEFAULT) {
      mode =
          view == JobTableView.DEFAULT
                  && timeColumn == JobTableView.TimeColumn.CURRENT_RUN
                  && poolOptions.getConfig().getBoolean("CONDOR_Q_DASH_BATCH_IS_DEFAULT")
              ? OutputMode.BATCHES
              : OutputMode.JOBS;
    }
    return forEachSource(
        poolOptions,
        onlyMine,
        source -> printSource(context, poolOptions, source, query, onlyMine));
  }

  private interface JobSourceConsumer {
    void accept(JobSource source) throws IOException;
  }

  private int forEachSource(PoolOptions poolOptions, boolean onlyMine, JobSourceConsumer consumer)
      throws IOException {
    if (fileSource != null) {
      consumer.accept(fileSource);
      return 0;
    }
    return poolOptions.runOnEachMachine(
        (machine, _) -> consumer.accept(createQueueSource(machine.queue(), onlyMine)));
  }

  private void printSource(
      CommandContext context,
      PoolOptions poolOptions,
      JobSource source,
      Query query,
      boolean onlyMine)
      throws IOException {
    QueueSummaryFormatter formatter = new QueueSummaryFormatter(context);
    switch (mode) {
      case BATCHES -> {
        List<ClassAd> batches = new ArrayList<>();
        ClassAd summary =
            source.query(query.withOption(BatchSummarizer.QUERY_OPTION, Value.TRUE), batches::add);
        formatter.printHeading(summary);
        formatter.printBatches(
            batches,
            limit < 0 && view == JobTableView.DEFAULT && jobSelection.selectsEntireClusters(),
            maxLineLength);
        context.println("");
        formatter.printTotals(summary, onlyMine);
      }
      case TOTALS -> {
        ClassAd summary =
            source.query(query.withOption(ProtocolAttributes.SUMMARY_ONLY, Value.TRUE), _ -> {});
        formatter.printHeading(summary);
        formatter.printTotals(summary, onlyMine);
      }
      case JOBS -> printJobs(context, source, query, onlyMine);
      case DEFAULT, ANALYSIS, FULL_ANALYSIS ->
          new JobAnalysisPrinter(
                  context,
                  source,
                  poolOptions.connectToPool().manager(),
                  mode == OutputMode.FULL_ANALYSIS)
              .printAnalysis(query, jobSelection.getIds());
    }
  }

  private static JobSource createQueueSource(QueueClient queue, boolean onlyMine) {
    return (query, sink) -> queue.query(query, onlyMine, sink);
  }

  private OptionParser createOptionParser(CommandContext context) {
    OptionParser parser =
        new OptionParser(
            "condor_q [OPTION...] [JOB | CLUSTER | OWNER]...",
            "Shows your jobs in the queue, or the ones that you name, with a line for each batch.");
    return jobSelection
        .declareOptions(parser)
        .flag("al|lusers all-|users", "show everyone's jobs", () -> allUsers = true)
        .valueOption("sub|mitter", "OWNER", "show this owner's jobs", jobSelection::addOperand)
        .option(
            "lim|it",
            "N",
            "show at most this many jobs",
            cursor -> limit = cursor.nextNonNegativeLong())
        .flag("ba|tch", "show a line for each batch", () -> mode = OutputMode.BATCHES)
        .flag("nob|atch", "show a line for each job", () -> mode = OutputMode.JOBS)
        .flag("ho|ld he|ld", "show held jobs, and why", () -> view = JobTableView.HOLD)
        .flag("r|unning", "show running jobs, and where", () -> view = JobTableView.RUN)
        .flag("id|le", "show idle jobs, and what they request", () -> view = JobTableView.IDLE)
        .flag("io", "show how much jobs have transferred", () -> view = JobTableView.IO)
        .flag(
            "dag",
            "include a DAG's node jobs; with -nobatch, list them under it",
            () -> includeDagNodes = true)
        .flag("t|otals", "show only the totals", () -> mode = OutputMode.TOTALS)
        .flag(
            "cur|rentrun",
            "show the time of the current run (the default)",
            () -> timeColumn = JobTableView.TimeColumn.CURRENT_RUN)
        .flag(
            "cum|ulative-time",
            "show the time of all runs",
            () -> timeColumn = JobTableView.TimeColumn.ALL_RUNS)
        .flag("cp|utime", "show processor time", () -> timeColumn = JobTableView.TimeColumn.CPU)
        .option(
            "w|ide",
            "",
            "do not truncate lines (the default); -wide:N truncates at N characters",
            cursor -> maxLineLength = OutputOptions.parseMaxLineLength(cursor))
        .flag(
            "an|alyze an|alyse",
            "explain why jobs are not running",
            () -> mode = OutputMode.ANALYSIS)
        .flag(
            "be|tter-analyze be|tter-analyse",
            "like -analyze, and also count the slots that meet each clause",
            () -> mode = OutputMode.FULL_ANALYSIS)
        .option(
            "joba|ds",
            "FILE",
            "read the jobs from a file of ads",
            cursor -> {
              AdFile ads = AdFile.fromOption(context, cursor);
              fileSource = JobSource.of(ads.name(), ads);
            })
        .valueOption(
            "userl|og",
            "FILE",
            "read the jobs from an event log",
            name ->
                fileSource =
                    JobSource.of(
                        name, EventLogJobTracker.createAdSource(context.resolvePath(name))));
  }

  private Expr buildConstraint() {
    if (includeDagNodes) {
      jobSelection.includeDagNodes();
    }
    return view == JobTableView.DEFAULT
        ? jobSelection.toConstraint()
        : Expr.allOf(List.of(jobSelection.toConstraint(), view.getConstraint()));
  }

  private void printJobs(CommandContext context, JobSource source, Query query, boolean onlyMine)
      throws IOException {
    QueueSummaryFormatter formatter = new QueueSummaryFormatter(context);
    // The queue's name is in the summary ad that ends a response, but jobs are printed as they
    // arrive, so fetch the heading with an empty query.
    formatter.printHeading(source.query(Query.where(Value.FALSE).withLimit(0), _ -> {}));
    AdPrinter table =
        new AdTable(context.out(), view.createColumns(timeColumn, includeDagNodes), maxLineLength);
    AdPrinter printer = includeDagNodes ? new DagNodeSorter(table) : table;
    ClassAd summary = source.query(query.select(view.getAttributes()), printer::print);
    printer.finish();
    if (view != JobTableView.RUN && view != JobTableView.IDLE) {
      context.println("");
      formatter.printTotals(summary, onlyMine);
    }
  }
}
