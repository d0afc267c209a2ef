package kuntur.cli.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.cedar.FilesClient;
import kuntur.cedar.PoolClient;
import kuntur.classad.ClassAd;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileTransferSpec;

/** Shows the last bytes of a running job's files. */
public final class TailCommand implements CliCommand {
  private int maxBytes = 1024;
  private boolean follow;
  private boolean waitForStart;
  private boolean includeStdout = true;
  private boolean includeStderr;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        new OptionParser(
                "condor_tail [OPTION...] JOB [FILE...]",
                "Shows the end of a running job's standard output, and of the named files in its sandbox directory.")
            .option(
                "m|axbytes",
                "N",
                "show at most N bytes of each file (1024)",
                cursor -> maxBytes = cursor.nextInt())
            .flag("f|ollow", "continue until the job stops running", () -> follow = true)
            .flag("a|uto-retry", "wait for a job that has not started", () -> waitForStart = true)
            .flag("no|-stdout", "omit standard output", () -> includeStdout = false)
            .flag("s|tderr", "show standard error too", () -> includeStderr = true);
    List<String> operands = poolOptions.declareOptions(parser).parse(arguments);
    JobId id = JobFileFollower.parseJobId(operands, parser);
    if (maxBytes < 1 || maxBytes > FileChunk.MAX_BYTES) {
      throw parser.createUsageError(
          "-maxbytes must be from 1 to "
              + FileChunk.MAX_BYTES
              + "; kuntur logs shows a whole stream");
    }
    List<String> names = new ArrayList<>(operands.subList(1, operands.size()));
    if (includeStderr) {
      names.addFirst(FileTransferSpec.STDERR);
    }
    if (includeStdout) {
      names.addFirst(FileTransferSpec.STDOUT);
    }
    if (names.isEmpty()) {
      throw parser.createUsageError("with -no-stdout, give -stderr or a file");
    }
    printTails(
        poolOptions.connect(),
        id,
        names.stream().map(name -> new JobFileFollower(name, context.out(), -1)).toList());
    return 0;
  }

  private void printTails(PoolClient pool, JobId id, List<JobFileFollower> followers)
      throws IOException {
    FilesClient filesClient = new FilesClient(pool);
    for (JobFileFollower file : followers) {
      while (file.printNextChunk(filesClient, id, maxBytes) < 0) {
        if (JobStatus.of(JobFileFollower.requireJobAd(pool.queue(), id)).isTerminal()
            || !waitForStart) {
          throw new CommandException(
              "job " + id + " is not running. See what it wrote with: kuntur logs " + id);
        }
        JobFileFollower.sleepPollInterval();
      }
    }
    for (boolean isRunning = follow; isRunning; ) {
      JobFileFollower.sleepPollInterval();
      for (JobFileFollower file : followers) {
        isRunning &= file.printNewOutput(filesClient, id);
      }
    }
    if (follow) {
      ClassAd job = JobFileFollower.requireJobAd(pool.queue(), id);
      // The queue reports a job's termination only after its outputs have been delivered.
      for (;
          JobStatus.of(job).isActive()
              && filesClient
                  .peekFile(id, new FileChunk.Request(FileTransferSpec.STDOUT, 0, 0))
                  .isEmpty();
          job = JobFileFollower.requireJobAd(pool.queue(), id)) {
        JobFileFollower.sleepPollInterval();
      }
      for (JobFileFollower file : followers) {
        if (new FileTransferSpec(job).findDeliveredFile(file.name).isPresent()) {
          String note = file.printRemainder(job);
          if (!note.isEmpty()) {
            throw new CommandException(note);
          }
        }
      }
    }
  }
}
