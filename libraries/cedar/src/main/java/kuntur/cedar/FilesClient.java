package kuntur.cedar;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.FileTransfer;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.pool.CondorVersion;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobId;
import kuntur.pool.Refusal;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.InputFileSender;

/** Client for jobs' files, in a queue's spool and in running jobs' sandboxes. */
public record FilesClient(PoolClient pool) {
  /**
   * Receives one job's outputs, and returns whether all were stored. It must consume the source.
   */
  public interface OutputReceiver {
    boolean receiveOutputs(ClassAd job, FileSink.Source outputs) throws IOException;
  }

  /** A chunk of a file, and the id of the attempt that it was read from. */
  public record AttemptFileChunk(String attempt, FileChunk chunk) {}

  /**
   * Uploads the inputs of jobs that are held for spooling. The jobs are released when this returns.
   */
  public void spoolInputs(List<ClassAd> jobs) throws IOException {
    try (CedarStream stream = pool.openStream(ServiceType.SCHEDD, CommandCodes.SPOOL_FILES)) {
      stream.putString(CondorVersion.CONDOR).putLong(jobs.size()).endMessage();
      for (ClassAd job : jobs) {
        stream.putLong(JobId.of(job).cluster()).putLong(JobId.of(job).proc());
      }
      stream.endMessage();
      for (ClassAd job : jobs) {
        Optional<String> errorMessage =
            FileTransfer.sendFiles(
                stream, false, sink -> InputFileSender.sendInputs(new FileTransferSpec(job), sink));
        if (errorMessage.isPresent()) {
          throw new Refusal(ErrorCode.FAILED_PRECONDITION, errorMessage.get());
        }
      }
      if (stream.receiveLong() != 1) {
        throw new Refusal(ErrorCode.UNKNOWN, "the queue did not store the spooled files");
      }
    }
  }

  /**
   * Downloads the outputs of the spooled jobs that match {@code constraint}, and returns the number
   * of those jobs.
   */
  public int fetchOutputs(Expr constraint, OutputReceiver receiver) throws IOException {
    try (CedarStream stream = pool.openStream(ServiceType.SCHEDD, CommandCodes.FETCH_FILES)) {
      int jobCount =
          (int)
              stream.putString(CondorVersion.CONDOR).putExpr(constraint).endMessage().receiveLong();
      for (int i = 0; i < jobCount; i++) {
        boolean allStored =
            receiver.receiveOutputs(
                stream.receiveAd(), sink -> FileTransfer.receiveFiles(stream, sink));
        FileTransfer.sendAcknowledgment(
            stream,
            allStored ? Optional.empty() : Optional.of("some output files could not be stored"));
      }
      stream.putLong(1).endMessage().awaitCompletion();
      return jobCount;
    }
  }

  /** Reads from a running job's file. Returns empty if the job is not on a machine. */
  public Optional<AttemptFileChunk> peekFile(JobId job, FileChunk.Request request)
      throws IOException {
    try (CedarStream stream = pool.openStream(ServiceType.SCHEDD, CommandCodes.PEEK)) {
      stream.putLong(job.cluster()).putLong(job.proc()).putString(request.name());
      if (stream
          .putLong(request.offset())
          .putLong(request.maxBytes())
          .endMessage()
          .isAtEndOfMessage()) {
        return Optional.empty();
      }
      return Optional.of(
          new AttemptFileChunk(
              stream.getString(),
              new FileChunk(stream.getLong(), stream.getBytes(stream.getInt()))));
    }
  }
}
