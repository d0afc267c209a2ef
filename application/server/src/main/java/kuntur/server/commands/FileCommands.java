package kuntur.server.commands;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.FileTransfer;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.WireDialect;
import kuntur.classad.ClassAd;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Refusal;
import kuntur.pool.Selector;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.MissingFileException;
import kuntur.queue.JobService;
import kuntur.queue.files.PeekCoordinator;
import kuntur.queue.files.SpoolTransferService;
import kuntur.server.listener.CommandRegistry;

/** The queue's commands about jobs' files. */
public record FileCommands(JobService jobs, SpoolTransferService spooling, PeekCoordinator peeks) {
  public void register(CommandRegistry registry) {
    registry.registerCommand(
        ServiceType.SCHEDD, CommandCodes.SPOOL_FILES, AccessLevel.WRITE, this::handleSpool);
    registry.registerCommand(
        ServiceType.SCHEDD, CommandCodes.FETCH_FILES, AccessLevel.WRITE, this::handleFetch);
    registry.registerCommand(
        ServiceType.SCHEDD, CommandCodes.PEEK, AccessLevel.WRITE, this::handlePeek);
  }

  private void handleSpool(CedarStream stream, CallerIdentity caller) throws IOException {
    stream.discardRestOfMessage();
    List<JobId> ids = new ArrayList<>();
    while (!stream.isAtEndOfMessage()) {
      jobs.requireWithinSubmissionLimit(ids.size() + 1L, ClassAd.EMPTY);
      ids.add(stream.getJobId());
    }
    stream.discardRestOfMessage();
    try {
      spooling.stageIn(
          caller,
          ids,
          (_, sink) -> {
            FileTransfer.receiveFiles(stream, sink);
            FileTransfer.sendAcknowledgment(stream, Optional.empty());
          });
    } catch (MissingFileException e) {
      FileTransfer.sendAcknowledgment(stream, Optional.of("cannot spool " + e.getMessage()));
      return;
    } catch (IOException e) {
      throw new Refusal(ErrorCode.UNAVAILABLE, "cannot spool " + e.getMessage(), e);
    }
    stream.putLong(1).endMessage();
  }

  private void handleFetch(CedarStream stream, CallerIdentity caller) throws IOException {
    stream.getString();
    Selector selector = Selector.of(stream.getExpr());
    stream.discardRestOfMessage();
    Instant start = Instant.now();
    List<ClassAd> spooled = new ArrayList<>();
    jobs.queryJobs(
        caller,
        selector,
        job ->
            !new FileTransferSpec(job).isSpooled() || !caller.canModify(job) || spooled.add(job));
    stream.putLong(spooled.size()).endMessage();
    List<JobId> transferred = new ArrayList<>();
    for (ClassAd job : spooled) {
      stream
          .putAd(
              stream.getDialect() == WireDialect.KUNTUR
                  ? job
                  : SpoolTransferService.withStreamsRemapped(job))
          .endMessage();
      if (FileTransfer.sendFiles(stream, true, sink -> spooling.sendOutputs(caller, job, sink))
              .isEmpty()
          && JobStatus.of(job).isTerminal()) {
        transferred.add(JobId.of(job));
      }
    }
    if (stream.receiveLong() == 1) {
      spooling.recordStageOut(caller, transferred, start);
    }
  }

  private void handlePeek(CedarStream stream, CallerIdentity caller) throws IOException {
    JobId job = stream.getJobId();
    FileChunk.Request request =
        new FileChunk.Request(stream.getString(), stream.getLong(), stream.getInt());
    stream.discardRestOfMessage();
    Optional<PeekCoordinator.PeekResult> result = peeks.peekFile(caller, job, request).join();
    if (result.isPresent()) {
      FileChunk excerpt = result.get().chunk();
      stream.putString(result.get().attempt()).putLong(excerpt.offset());
      stream.putLong(excerpt.bytes().length).putBytes(excerpt.bytes());
    }
    stream.endMessage();
  }
}
