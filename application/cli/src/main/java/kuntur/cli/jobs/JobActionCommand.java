package kuntur.cli.jobs;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kuntur.cedar.QueueClient;
import kuntur.classad.Expr;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.Selector;

/**
 * {@code condor_rm}, {@code condor_hold} and the other commands that apply a {@link JobAction} to
 * jobs.
 */
public final class JobActionCommand implements CliCommand {
  private final JobSelectionOptions jobSelection = new JobSelectionOptions();
  private JobAction action;
  private String reason;
  private int subcode;
  private boolean allJobs;
  private boolean reportEachJob;
  private boolean printTotals;

  public JobActionCommand(JobAction action) {
    this.action = action;
    reason = "via " + JobActionMessages.of(action).programName();
  }

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser = poolOptions.declareOptions(createOptionParser());
    parser.parse(arguments, jobSelection::addOperand);
    if (allJobs != jobSelection.isEmpty()) {
      throw parser.createUsageError(
          allJobs ? "-all cannot be combined with jobs, owners or a constraint" : "name some jobs");
    }
    QueueClient queue = poolOptions.connect().queue();
    Expr constraint = Expr.allOf(jobSelection.getConstraints());
    String constraintText =
        jobSelection.getConstraints().isEmpty()
            ? ""
            : " matching constraint (" + constraint.toOldSyntax() + ")";
    boolean succeeded = actOnSingleJobs(context, queue, constraint);
    for (JobId id : jobSelection.getIds()) {
      if (id.isCluster()) {
        succeeded &=
            actOnGroup(
                context,
                queue,
                new Selector(List.of(id), constraint),
                " in cluster " + id + constraintText);
      }
    }
    for (String owner : jobSelection.getOwners()) {
      Selector ownerSelector =
          Selector.of(
              Expr.allOf(List.of(JobSelectionOptions.createOwnerConstraint(owner), constraint)));
      succeeded &=
          actOnGroup(context, queue, ownerSelector, " of user \"" + owner + "\"" + constraintText);
    }
    if (!jobSelection.hasIdsOrOwners()) {
      succeeded = actOnGroup(context, queue, Selector.of(constraint), constraintText);
    }
    return succeeded ? 0 : 1;
  }

  private OptionParser createOptionParser() {
    JobActionMessages messages = JobActionMessages.of(action);
    OptionParser parser =
        jobSelection
            .declareOptions(
                new OptionParser(
                    messages.programName()
                        + " [OPTION...] JOB | CLUSTER | OWNER ... | -constraint EXPR | -all",
                    messages.summary()))
            .flag("a|ll", "select every job that you may change", () -> allJobs = true)
            .valueOption("r|eason", "TEXT", "record this reason", text -> reason = text)
            .flag("l|ong", "report the result for each job of a group", () -> reportEachJob = true)
            .flag("t|otals", "count the outcomes", () -> printTotals = true);
    return switch (action) {
      case REMOVE ->
          parser.flag(
              "f|orcex",
              "drop jobs that are already removed but still in the queue",
              () -> action = JobAction.FORCE_REMOVE);
      case VACATE ->
          parser.flag("f|ast", "kill them at once", () -> action = JobAction.VACATE_FAST);
      case HOLD ->
          parser.option(
              "s|ubcode", "N", "set HoldReasonSubCode", cursor -> subcode = cursor.nextInt());
      default -> parser;
    };
  }

  private boolean actOnSingleJobs(CommandContext context, QueueClient queue, Expr constraint)
      throws IOException {
    List<JobId> jobs =
        jobSelection.getIds().stream().filter(id -> !id.isCluster()).distinct().toList();
    if (jobs.isEmpty()) {
      return true;
    }
    Map<JobId, JobAction.Outcome> outcomes =
        queue.act(action, new Selector(jobs, constraint), reason, subcode);
    printOutcomes(context, outcomes, true);
    return outcomes.values().stream().allMatch(JobAction.Outcome.DONE::equals);
  }

  /** A group succeeds if any of its jobs does. So does {@code -all} on an empty queue. */
  private boolean actOnGroup(
      CommandContext context, QueueClient queue, Selector selector, String groupDescription)
      throws IOException {
    Map<JobId, JobAction.Outcome> outcomes = queue.act(action, selector, reason, subcode);
    outcomes.keySet().removeIf(JobId::isCluster);
    JobActionMessages messages = JobActionMessages.of(action);
    printOutcomes(context, outcomes, reportEachJob);
    if (outcomes.containsValue(JobAction.Outcome.DONE)) {
      context.println("All jobs" + groupDescription + " have been " + messages.successText());
      return true;
    } else if (allJobs && outcomes.isEmpty()) {
      context.println("There are no jobs in the queue");
      return true;
    }
    String example =
        outcomes.entrySet().stream()
            .findFirst()
            .map(first -> "\n" + messages.formatOutcome(first.getKey(), first.getValue()))
            .orElse("");
    context.printError(
        "Couldn't find/"
            + messages.verb()
            + " all jobs"
            + groupDescription
            + (reportEachJob ? "" : example));
    return false;
  }

  private void printOutcomes(
      CommandContext context, Map<JobId, JobAction.Outcome> outcomes, boolean printEachJob) {
    JobActionMessages messages = JobActionMessages.of(action);
    if (printEachJob) {
      outcomes.forEach((job, outcome) -> {
        if (outcome == JobAction.Outcome.DONE) {
          context.println(messages.formatOutcome(job, outcome));
        } else {
          context.printError(messages.formatOutcome(job, outcome));
        }
      });
    }
    if (printTotals) {
      context.println(
          "%d Succeeded, 0 Failed, %d Not Found, %d Bad Status, %d Already Done, %d Permission Denied"
              .formatted(
                  Stream.of(JobAction.Outcome.values())
                      .map(outcome -> Collections.frequency(outcomes.values(), outcome))
                      .toArray()));
    }
  }
}
