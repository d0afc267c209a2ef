package kuntur.cli.jobs;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.cedar.QueueClient;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.classad.format.AdReader;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.cli.output.ExprArgumentParser;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.JobId;
import org.jspecify.annotations.Nullable;

/** {@code condor_qedit}: sets attributes of jobs atomically. */
public final class EditCommand implements CliCommand {
  private static final int MAX_WARNINGS = 10;

  private record Assignment(String name, Expr value) {}

  private final JobSelectionOptions jobSelection = new JobSelectionOptions();
  private final List<Assignment> assignments = new ArrayList<>();
  private final List<String> files = new ArrayList<>();
  private @Nullable String pendingName;
  private boolean dryRun;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        poolOptions
            .declareOptions(
                jobSelection.declareOptions(
                    new OptionParser(
                        "condor_qedit [OPTION...] JOB | CLUSTER | OWNER | -constraint EXPR  NAME VALUE | NAME=VALUE ...",
                        "Sets attributes of jobs. A value is an expression, so a string needs its quotes: '\"blue\"'.")))
            .valueOption("ow|ner", "NAME", "select this owner's jobs", jobSelection::addOperand)
            .valueOption(
                "jo|bids",
                "ID,...",
                "select these jobs",
                ids -> DelimitedLists.split(ids).forEach(jobSelection::addOperand))
            .valueOption(
                "ed|its",
                "FILE",
                "read NAME = VALUE lines from a file, or - for standard input",
                files::add)
            .flag("fo|rward", "pass the edits on to running jobs, which always happens", () -> {})
            .flag("dry|-run", "show what would be set, and change nothing", () -> dryRun = true);
    parser.parse(arguments, () -> pendingName != null, this::addOperand);
    for (String file : files) {
      readEdits(context, file);
    }
    if (pendingName != null || assignments.isEmpty() || jobSelection.isEmpty()) {
      throw parser.createUsageError(
          pendingName != null
              ? pendingName + " needs a value"
              : "name the jobs, and then what to set");
    }
    PoolClient client = poolOptions.connect();
    long count =
        dryRun
            ? countJobs(client.queue(), jobSelection.toConstraint())
            : applyEdits(client.queue());
    for (Assignment assignment : assignments) {
      context.println(
          (dryRun ? "Would set" : "Set")
              + " attribute \""
              + assignment.name()
              + "\" for "
              + count
              + " matching jobs.");
    }
    if (!dryRun) {
      warnAboutUnmetRequirements(context, client);
    }
    return 0;
  }

  private void addOperand(String argument) {
    int equalsIndex = argument.indexOf('=');
    if (pendingName != null) {
      assignments.add(new Assignment(pendingName, ExprArgumentParser.parse(argument)));
      pendingName = null;
    } else if (equalsIndex > 0) {
      assignments.add(
          new Assignment(
              argument.substring(0, equalsIndex).strip(),
              ExprArgumentParser.parse(argument.substring(equalsIndex + 1))));
    } else if (jobSelection.isEmpty() || JobId.parse(argument).isPresent()) {
      jobSelection.addOperand(argument);
    } else {
      pendingName = argument;
    }
  }

  private void readEdits(CommandContext context, String file) throws IOException {
    try (InputStream stream = context.openInput(file)) {
      for (ClassAd ad : new AdReader(stream, file, null).readAll()) {
        ad.forEach((name, value) -> assignments.add(new Assignment(name, value)));
      }
    }
  }

  private long applyEdits(QueueClient queue) throws IOException {
    requireJobsExist(queue, jobSelection);
    Expr constraint = jobSelection.toConstraint();
    int count =
        queue
            .editJobs(
                assignments.stream()
                    .map(assignment ->
                        new QueueClient.Edit(constraint, assignment.name(), assignment.value()))
                    .toList())
            .getFirst();
    if (count == 0) {
      throw new CommandException("no job in the queue matches " + constraint.toOldSyntax());
    }
    return count;
  }

  /** Fails, before anything is changed, if a selected id is not in the queue. */
  static void requireJobsExist(QueueClient queue, JobSelectionOptions jobSelection)
      throws IOException {
    for (JobId id : jobSelection.getIds()) {
      if (queue.findJob(id).isEmpty()) {
        throw new CommandException(
            "there is no " + (id.isCluster() ? "cluster " : "job ") + id + " in the queue");
      }
    }
  }

  private static long countJobs(QueueClient queue, Expr constraint) throws IOException {
    return queue
        .query(
            Query.where(constraint).withOption(ProtocolAttributes.SUMMARY_ONLY, Value.TRUE),
            false,
            _ -> {})
        .getLong(ProtocolAttributes.JOBS, 0);
  }

  /**
   * Warns about running jobs whose slot no longer meets their Requirements. Finds them by the new
   * values, since the edit may have made the user's constraint false.
   */
  private void warnAboutUnmetRequirements(CommandContext context, PoolClient pool)
      throws IOException {
    List<Expr> terms =
        List.of(
            jobSelection.createIdAndOwnerConstraint(),
            Expr.parse("JobStatus == 2 && MoveWhenUnfit =!= true"));
    Map<String, ClassAd> jobsBySlotName = new HashMap<>();
    pool.queue()
        .query(
            Query.where(Expr.allOf(terms)),
            false,
            job -> {
              if (job.has(JobAttributes.REMOTE_HOST) && hasEdits(job)) {
                jobsBySlotName.put(job.getString(JobAttributes.REMOTE_HOST, ""), job);
              }
            });
    if (jobsBySlotName.isEmpty()) {
      return;
    }
    Expr slotConstraint =
        Expr.anyOf(
            jobsBySlotName.keySet().stream()
                .map(name ->
                    new Expr.Binary(
                        BinaryOp.EQUAL, Expr.ofAttribute(CommonAttributes.NAME), Expr.of(name)))
                .toList());
    SortedMap<JobId, String> unmatchedSlotsByJob = new TreeMap<>();
    pool.manager()
        .query(
            "Machine",
            Query.where(slotConstraint),
            slot -> {
              ClassAd job = jobsBySlotName.get(slot.getString(CommonAttributes.NAME, ""));
              if (job != null
                  && !Evaluator.SYSTEM
                      .evaluate(CommonAttributes.REQUIREMENTS, job, slot)
                      .isTrue()) {
                unmatchedSlotsByJob.put(JobId.of(job), slot.getString(CommonAttributes.NAME, ""));
              }
            });
    unmatchedSlotsByJob.entrySet().stream()
        .limit(MAX_WARNINGS)
        .forEach(entry ->
            context.printError(
                "Job "
                    + entry.getKey()
                    + " stays on "
                    + entry.getValue()
                    + ", although that slot no longer meets its Requirements. To move it now: condor_vacate_job "
                    + entry.getKey()
                    + ". With move_when_unfit = true a job moves by itself."));
    if (unmatchedSlotsByJob.size() > MAX_WARNINGS) {
      context.printError(
          "The same applies to " + (unmatchedSlotsByJob.size() - MAX_WARNINGS) + " more jobs.");
    }
  }

  private boolean hasEdits(ClassAd job) {
    Assignment last = assignments.getLast();
    Expr value = job.lookup(last.name());
    return value != null && value.toOldSyntax().equals(last.value().toOldSyntax());
  }
}
