package kuntur.cli.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import kuntur.cedar.FilesClient;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.cedar.QueueClient;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Selector;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.StandardStream;
import org.jspecify.annotations.Nullable;

/**
 * {@code kuntur logs}: prints a job's standard output and error, from the execute machine, the
 * returned files or the job ad.
 */
public final class LogsCommand implements CliCommand {
  private final Set<String> printedNotes = new HashSet<>();
  private boolean follow;
  private @Nullable Integer attemptNumber;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        new OptionParser(
                "kuntur logs [-f | -attempt N] JOB",
                "Shows a job's standard output and error, on the corresponding streams, while it runs or after it has ended.")
            .flag("f|ollow", "continue until the job ends or is held", () -> follow = true)
            .option(
                "a|ttempt",
                "N",
                "show the tails of an earlier attempt's streams; the first is 1",
                cursor -> attemptNumber = cursor.nextInt());
    List<String> operands = poolOptions.declareOptions(parser).parse(arguments);
    JobId id = JobFileFollower.parseJobId(operands, parser);
    if (operands.size() > 1 || (follow && attemptNumber != null)) {
      throw parser.createUsageError("give one job, and at most one of -f and -attempt");
    }
    PoolClient pool = poolOptions.connect();
    List<JobFileFollower> streams =
        List.of(
            new JobFileFollower(FileTransferSpec.STDOUT, context.out(), 0),
            new JobFileFollower(FileTransferSpec.STDERR, context.err(), 0));
    Optional<ClassAd> inactiveJob =
        attemptNumber == null
            ? printLiveOutput(context, pool, id, streams)
            : Optional.of(requireAttemptAd(pool.queue(), id, attemptNumber));
    if (inactiveJob.isPresent()) {
      printFinalOutput(context, inactiveJob.get(), streams);
    }
    return 0;
  }

  /**
   * Prints output while the job runs. Returns its ad if it is not running, or empty if it is and
   * all of its output has been printed.
   */
  private Optional<ClassAd> printLiveOutput(
      CommandContext context, PoolClient pool, JobId id, List<JobFileFollower> streams)
      throws IOException {
    FilesClient filesClient = new FilesClient(pool);
    for (; ; JobFileFollower.sleepPollInterval()) {
      ClassAd job = JobFileFollower.requireJobAd(pool.queue(), id);
      JobStatus status = JobStatus.of(job);
      if (!status.isActive() && !(follow && status == JobStatus.IDLE)) {
        return Optional.of(job);
      }
      boolean isRunning = status.isActive();
      for (JobFileFollower stream : selectDistinct(job, streams)) {
        if (stream.isShared(job)) {
          printNote(
              context,
              StandardStream.fromTransferName(stream.name).orElseThrow().describeSharing());
        } else {
          isRunning &= stream.printNewOutput(filesClient, id);
        }
      }
      if (isRunning && !follow) {
        return Optional.empty();
      }
    }
  }

  private void printFinalOutput(CommandContext context, ClassAd job, List<JobFileFollower> streams)
      throws IOException {
    if (!job.has(JobAttributes.KUNTUR_ATTEMPT)) {
      throw new CommandException(
          "job " + JobId.of(job) + " has not run. To learn why: kuntur why " + JobId.of(job));
    }
    boolean hasOutput = job.has(JobAttributes.STDOUT_TAIL) || job.has(JobAttributes.STDERR_TAIL);
    for (JobFileFollower stream : selectDistinct(job, streams)) {
      printNote(context, stream.printRemainder(job));
      hasOutput |= new FileTransferSpec(job).findDeliveredFile(stream.name).isPresent();
    }
    if (!hasOutput && printedNotes.isEmpty()) {
      printNote(context, "no output of that attempt was retained");
    }
  }

  /** Omits standard error if it goes to the file of standard output. */
  private static List<JobFileFollower> selectDistinct(ClassAd job, List<JobFileFollower> streams) {
    return new FileTransferSpec(job).mergesStreams() ? streams.subList(0, 1) : streams;
  }

  private void printNote(CommandContext context, String note) {
    if (!note.isEmpty() && printedNotes.add(note)) {
      context.printError("note: " + note);
    }
  }

  private static ClassAd requireAttemptAd(QueueClient queue, JobId id, int number)
      throws IOException {
    List<ClassAd> attempts = new ArrayList<>();
    queue.queryHistory(
        Query.where(Selector.createConstraint(id))
            .withOption(ProtocolAttributes.HISTORY_RECORD_SOURCE, Expr.of("JOB_EPOCH")),
        attempts::add);
    if (number < 1 || number > attempts.size()) {
      throw new CommandException(
          "job %s has no attempt %d; %d of its attempts have ended"
              .formatted(id, number, attempts.size()));
    }
    return attempts.reversed().get(number - 1);
  }
}
