package kuntur.cli.files;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import kuntur.cedar.FilesClient;
import kuntur.cedar.Query;
import kuntur.cedar.QueueClient;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.pool.JobId;
import kuntur.pool.Selector;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.RecordedStream;
import kuntur.pool.filetransfer.StandardStream;

/** Prints one of a job's files incrementally as it grows. */
final class JobFileFollower {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(300);

  final String name;
  private final OutputStream out;
  private String attemptId = "";
  private long offset;

  /**
   * Creates a follower of the file {@code name}.
   *
   * @param offset negative to start with the file's last bytes
   */
  JobFileFollower(String name, OutputStream out, long offset) {
    this.name = name;
    this.out = out;
    this.offset = offset;
  }

  static JobId parseJobId(List<String> operands, OptionParser parser) {
    JobId id =
        operands.stream()
            .findFirst()
            .flatMap(JobId::parse)
            .orElseThrow(() -> parser.createUsageError("name a job, such as 12.0"));
    return id.isCluster() ? new JobId(id.cluster(), 0) : id;
  }

  static void sleepPollInterval() {
    LockSupport.parkNanos(POLL_INTERVAL.toNanos());
  }

  /**
   * Prints the next chunk, and returns its length, or -1 if the job is not running on any machine.
   */
  int printNextChunk(FilesClient filesClient, JobId job, int maxBytes) throws IOException {
    Optional<FilesClient.AttemptFileChunk> peekResult =
        filesClient.peekFile(job, new FileChunk.Request(name, offset, maxBytes));
    if (peekResult.isEmpty()) {
      return -1;
    } else if (offset > 0 && !peekResult.get().attempt().equals(attemptId)) {
      offset = 0;
      return printNextChunk(filesClient, job, maxBytes);
    }
    attemptId = peekResult.get().attempt();
    return printExcerpt(peekResult.get().chunk());
  }

  /** Prints all new output, and returns whether the job is running on a machine. */
  boolean printNewOutput(FilesClient filesClient, JobId job) throws IOException {
    int length;
    do {
      length = printNextChunk(filesClient, job, FileChunk.MAX_BYTES);
    } while (length == FileChunk.MAX_BYTES);
    return length >= 0;
  }

  /**
   * Prints the part of the output of the job's last attempt that was not printed while it ran.
   *
   * @return why the file is not printed, or an empty string
   */
  String printRemainder(ClassAd job) throws IOException {
    if (!attemptId.equals(job.getString(JobAttributes.KUNTUR_ATTEMPT, ""))) {
      offset = 0;
    }
    Optional<StandardStream> stream = StandardStream.fromTransferName(name);
    if (stream.isPresent()) {
      return printRecordedStream(new RecordedStream(job, stream.get()));
    }
    Optional<Path> file = new FileTransferSpec(job).findDeliveredFile(name);
    for (boolean hasMore = file.isPresent(); hasMore; ) {
      hasMore = printExcerpt(FileChunk.of(file.get(), createRequest())) == FileChunk.MAX_BYTES;
    }
    return "";
  }

  private String printRecordedStream(RecordedStream recorded) throws IOException {
    RecordedStream.Chunk chunk;
    do {
      chunk = recorded.read(createRequest());
      // A tail would repeat text that has been shown.
      if (chunk.isTail() && offset > 0) {
        break;
      }
    } while (printExcerpt(chunk.excerpt()) == FileChunk.MAX_BYTES);
    return chunk.note();
  }

  private FileChunk.Request createRequest() {
    return new FileChunk.Request(name, offset, FileChunk.MAX_BYTES);
  }

  boolean isShared(ClassAd job) {
    return StandardStream.fromTransferName(name)
        .filter(stream -> job.has(stream.sharedAttribute))
        .isPresent();
  }

  /** Returns the job's ad from the queue or the history, and fails if it is in neither. */
  static ClassAd requireJobAd(QueueClient queue, JobId id) throws IOException {
    List<ClassAd> matches = new ArrayList<>(queue.findJob(id).stream().toList());
    if (matches.isEmpty()) {
      queue.queryHistory(Query.where(Selector.createConstraint(id)).withLimit(1), matches::add);
    }
    return matches.stream()
        .findFirst()
        .orElseThrow(
            () -> new CommandException("there is no job " + id + " in the queue or the history"));
  }

  private int printExcerpt(FileChunk excerpt) throws IOException {
    out.write(excerpt.bytes());
    out.flush();
    offset = excerpt.getEndOffset();
    return excerpt.bytes().length;
  }
}
