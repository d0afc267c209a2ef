package kuntur.cli.jobs;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import kuntur.cedar.Query;
import kuntur.cedar.QueueClient;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.framework.ArgumentCursor;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import org.jspecify.annotations.Nullable;

/** Changes the order in which one owner's jobs start. */
public final class PrioCommand implements CliCommand {
  private final JobSelectionOptions jobSelection = new JobSelectionOptions();
  private @Nullable Integer priority;
  private boolean isRelative;
  private boolean allJobs;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        new OptionParser(
                "condor_prio -p N | +N | -N  JOB | CLUSTER | OWNER ... | -all",
                "Sets, raises or lowers jobs' priority. Among your jobs, the highest starts first.")
            .option("p", "N", "set the priority", cursor -> priority = cursor.nextInt())
            .flag("a|ll", "select every job that you may change", () -> allJobs = true);
    poolOptions
        .declareOptions(jobSelection.declareOptions(parser))
        .parse(arguments, this::addOperand);
    if (priority == null || allJobs != jobSelection.isEmpty()) {
      throw parser.createUsageError("give a priority, and then either some jobs or -all");
    }
    QueueClient queue = poolOptions.connect().queue();
    EditCommand.requireJobsExist(queue, jobSelection);
    List<QueueClient.Edit> edits =
        isRelative
            ? dropForbiddenEdits(queue, createRelativeEdits(queue, priority))
            : List.of(
                new QueueClient.Edit(
                    jobSelection.toConstraint(), JobAttributes.JOB_PRIO, Expr.of(priority)));
    if (queue.editJobs(edits).stream().allMatch(count -> count == 0) && !allJobs) {
      throw new CommandException(
          "no job in the queue matches " + jobSelection.toConstraint().toOldSyntax());
    }
    return 0;
  }

  /**
   * An edit that selects only other users' jobs fails the whole transaction. If every edit does,
   * they are all kept, so that the queue reports the error.
   */
  private static List<QueueClient.Edit> dropForbiddenEdits(
      QueueClient queue, List<QueueClient.Edit> edits) throws IOException {
    List<Integer> jobCounts = queue.countEditableJobs(edits);
    List<QueueClient.Edit> allowedEdits =
        IntStream.range(0, edits.size())
            .filter(index -> jobCounts.get(index) > 0)
            .mapToObj(edits::get)
            .toList();
    return allowedEdits.isEmpty() ? edits : allowedEdits;
  }

  private void addOperand(String argument) {
    if (argument.startsWith("+") || argument.startsWith("-")) {
      priority = ArgumentCursor.parseInt("a change of priority", argument);
      isRelative = true;
    } else {
      jobSelection.addOperand(argument);
    }
  }

  /**
   * Returns one edit for each priority in use. The queue selects the jobs of all edits before it
   * applies any.
   */
  private List<QueueClient.Edit> createRelativeEdits(QueueClient queue, int delta)
      throws IOException {
    Expr constraint = jobSelection.toConstraint();
    Set<Long> priorities = new TreeSet<>();
    queue.query(
        Query.where(constraint).select(List.of(JobAttributes.JOB_PRIO)),
        false,
        job -> priorities.add(job.getLong(JobAttributes.JOB_PRIO, 0)));
    return priorities.stream()
        .map(oldPriority ->
            new QueueClient.Edit(
                Expr.allOf(List.of(constraint, Expr.parse("(JobPrio ?: 0) == " + oldPriority))),
                JobAttributes.JOB_PRIO,
                Expr.of(oldPriority + delta)))
        .toList();
  }
}
