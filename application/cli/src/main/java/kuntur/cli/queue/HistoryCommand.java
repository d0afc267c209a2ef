package kuntur.cli.queue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.cedar.Query;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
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
import kuntur.cli.output.AdSource;
import kuntur.cli.output.AdTable;
import kuntur.cli.output.ExprArgumentParser;
import kuntur.cli.output.OutputOptions;
import kuntur.cli.watch.EventLogJobTracker;
import kuntur.pool.JobId;
import kuntur.pool.Selector;
import org.jspecify.annotations.Nullable;

/** Shows the jobs that have left the queue. */
public final class HistoryCommand implements CliCommand {
  private final OutputOptions outputOptions = new OutputOptions();
  private final JobSelectionOptions jobSelection = new JobSelectionOptions();
  private final List<Expr> stopConditions = new ArrayList<>();
  private @Nullable AdSource fileSource;
  private long limit = -1;
  private long scanLimit = -1;
  private long completedSince = -1;
  private int maxLineLength = Integer.MAX_VALUE;
  private boolean forwards;
  private boolean showEpochs;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser = createOptionParser(context);
    poolOptions
        .declareOptions(outputOptions.declareOptions(parser))
        .parse(arguments, jobSelection::addOperand);
    if (showEpochs && fileSource != null) {
      throw parser.createUsageError(
          "-epochs reads the pool's own record, so it cannot be combined with a file");
    }
    if (completedSince >= 0) {
      Expr endedEarlier =
          Expr.parse(
              "((CompletionDate ?: 0) > 0 ? CompletionDate : EnteredCurrentStatus) < "
                  + completedSince);
      jobSelection.addConstraint(new Expr.Binary(BinaryOp.IS, endedEarlier, Value.FALSE));
      if (!forwards) {
        stopConditions.add(endedEarlier);
      }
    }
    AdPrinter printer =
        outputOptions.hasCustomFormat()
            ? outputOptions.createPrinter(context.out())
            : new AdTable(
                context.out(),
                JobTableView.HISTORY.createColumns(JobTableView.TimeColumn.ALL_RUNS, false),
                maxLineLength);
    if (fileSource == null) {
      poolOptions.connect().queue().queryHistory(buildQuery(), printer::print);
    } else {
      printFromFile(fileSource, printer);
    }
    printer.finish();
    return 0;
  }

  private OptionParser createOptionParser(CommandContext context) {
    OptionParser parser =
        new OptionParser(
            "condor_history [OPTION...] [JOB | CLUSTER | OWNER]...",
            "Shows the jobs that have left the queue, newest first.");
    return jobSelection
        .declareOptions(parser)
        .option(
            "lim|it m|atch",
            "N",
            "show at most this many jobs",
            cursor -> limit = cursor.nextLong())
        .option(
            "sca|nlimit",
            "N",
            "scan at most this many records",
            cursor -> scanLimit = cursor.nextLong())
        .valueOption(
            "si|nce",
            "JOB | EXPR",
            "stop at this job, or at the first for which this is true",
            text ->
                stopConditions.add(
                    JobId.parse(text)
                        .map(Selector::createConstraint)
                        .orElseGet(() -> ExprArgumentParser.parse(text))))
        .option(
            "com|pletedsince",
            "TIME",
            "show jobs that ended at or after this Unix time",
            cursor -> completedSince = cursor.nextNonNegativeLong())
        .flag("forw|ards", "start with the oldest", () -> forwards = true)
        .flag("b|ackwards", "start with the newest (the default)", () -> forwards = false)
        .flag(
            "e|pochs",
            "show a record for each attempt to run, also of jobs still in the queue",
            () -> showEpochs = true)
        .option(
            "fi|le",
            "FILE",
            "read a file of job ads, such as HTCondor's history",
            cursor -> fileSource = AdFile.fromOption(context, cursor))
        .valueOption(
            "u|serlog",
            "FILE",
            "read an event log",
            name -> {
              fileSource = EventLogJobTracker.createAdSource(context.resolvePath(name));
              jobSelection.addConstraint(Expr.parse("JobStatus == 3 || JobStatus == 4"));
            })
        .option(
            "w|ide",
            "",
            "do not truncate lines (the default); -wide:N truncates at N characters",
            cursor -> maxLineLength = OutputOptions.parseMaxLineLength(cursor));
  }

  private Query buildQuery() {
    Query query =
        Query.where(jobSelection.toConstraint())
            .select(
                outputOptions.hasCustomFormat()
                    ? outputOptions.getProjectedAttributes()
                    : JobTableView.HISTORY.getAttributes())
            .withLimit(limit)
            .withOption(ProtocolAttributes.HISTORY_READ_FORWARDS, Expr.of(forwards))
            .withOption(
                ProtocolAttributes.HISTORY_RECORD_SOURCE, Expr.of(showEpochs ? "JOB_EPOCH" : ""));
    // HTCondor rejects the values that would mean unlimited, so omit those options.
    query =
        stopConditions.isEmpty()
            ? query
            : query.withOption(ProtocolAttributes.SINCE, Expr.anyOf(stopConditions));
    return scanLimit < 0
        ? query
        : query.withOption(ProtocolAttributes.SCAN_LIMIT, Expr.of(scanLimit));
  }

  private void printFromFile(AdSource source, AdPrinter printer) throws IOException {
    List<ClassAd> jobs = new ArrayList<>();
    source.fetch(Query.where(Value.TRUE), jobs::add);
    Expr stopCondition = Expr.anyOf(stopConditions);
    Expr constraint = jobSelection.toConstraint();
    List<ClassAd> selectedJobs =
        (forwards ? jobs : jobs.reversed())
            .stream()
                .limit(scanLimit < 0 ? Long.MAX_VALUE : scanLimit)
                .takeWhile(job -> !Evaluator.SYSTEM.evaluate(stopCondition, job).isTrue())
                .filter(job -> Evaluator.SYSTEM.evaluate(constraint, job).isTrue())
                .limit(limit < 0 ? Long.MAX_VALUE : limit)
                .toList();
    for (ClassAd job : selectedJobs) {
      printer.print(job);
    }
  }
}
