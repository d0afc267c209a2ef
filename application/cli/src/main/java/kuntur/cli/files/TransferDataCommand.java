package kuntur.cli.files;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import kuntur.cedar.FilesClient;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.cli.jobs.JobSelectionOptions;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobId;
import kuntur.queue.files.SpoolTransferService;

/**
 * {@code condor_transfer_data}: fetches spooled jobs' outputs to the paths that were specified at
 * submission.
 */
public final class TransferDataCommand implements CliCommand {
  private boolean allJobs;
  private int failureCount;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    JobSelectionOptions jobSelection = new JobSelectionOptions();
    OptionParser parser =
        new OptionParser(
                "condor_transfer_data JOB | CLUSTER | OWNER ... | -constraint EXPR | -all",
                "Fetches the outputs of jobs that were submitted with -spool.")
            .flag("a|ll", "select every spooled job that you may change", () -> allJobs = true);
    poolOptions
        .declareOptions(jobSelection.declareOptions(parser))
        .parse(arguments, jobSelection::addOperand);
    if (allJobs != jobSelection.isEmpty()) {
      throw parser.createUsageError("give either some jobs or -all");
    }
    FilesClient filesClient = new FilesClient(poolOptions.connect());
    context.println("Fetching data files...");
    Set<JobId> unmatchedIds = new LinkedHashSet<>(jobSelection.getIds());
    int fetchedCount =
        filesClient.fetchOutputs(
            jobSelection.toConstraint(),
            (job, outputs) -> {
              unmatchedIds.removeIf(id -> id.includes(JobId.of(job)));
              Optional<HoldOrEvictReason> failure =
                  SpoolTransferService.deliverOutputs(job, outputs);
              failure.ifPresent(cause -> {
                failureCount++;
                context.printError("job " + JobId.of(job) + ": " + cause.message());
              });
              return failure.isEmpty();
            });
    if (!unmatchedIds.isEmpty() || (fetchedCount == 0 && !allJobs)) {
      throw new CommandException(
          "no spooled job in the queue matches "
              + (unmatchedIds.isEmpty()
                  ? jobSelection.toConstraint().toOldSyntax()
                  : unmatchedIds.iterator().next())
              + ". Only a job that was submitted with -spool has files to fetch");
    }
    return failureCount == 0 ? 0 : 1;
  }
}
