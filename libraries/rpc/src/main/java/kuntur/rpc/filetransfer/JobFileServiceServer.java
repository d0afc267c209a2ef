package kuntur.rpc.filetransfer;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.util.function.BiPredicate;
import kuntur.os.OsException;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.rpc.transport.BlockingRpcStream;

/**
 * Serves execute machines' file requests from a queue's local {@link JobFileService}.
 *
 * @param isAttemptOnMachine tests an attempt id and a machine name
 */
public record JobFileServiceServer(
    JobFileService service, BiPredicate<String, String> isAttemptOnMachine) {
  /** Unlike a broken stream, this error is not retried. */
  private static final FileStreamMessage UNSUPPORTED_METHOD =
      new FileStreamMessage.Failed(
          false, "the job's files", OsException.EINVAL, BlockingRpcStream.UNKNOWN_TYPE_ERROR);

  /**
   * Serves requests until the stream ends, or until a request fails and may have left files unread.
   */
  public void serveRequests(String machine, BlockingRpcStream stream) throws IOException {
    try (stream) {
      for (FileStreamMessage response = new FileStreamMessage.Done();
          response instanceof FileStreamMessage.Done && stream.hasMore(); ) {
        response =
            stream
                .receiveIfKnown(FileTransferCodecs.REQUEST)
                .map(request -> handleRequest(machine, request, new FileTreeStream(stream)))
                .orElse(UNSUPPORTED_METHOD);
        stream.sendMessage(FileTransferCodecs.MESSAGE, response);
        stream.flush();
      }
      stream.halfClose();
    }
  }

  private FileStreamMessage handleRequest(
      String machine, FileRpcRequest call, FileTreeStream files) {
    try {
      if (!isAttemptOnMachine.test(call.attemptId(), machine)) {
        throw new OsException(
            call.attemptId(),
            JobFileService.ATTEMPT_ENDED,
            "the attempt is no longer active, or is not this machine's");
      }
      invokeMethod(call.attemptId(), call.method(), files);
      return files.isReusable()
          ? new FileStreamMessage.Done()
          : new FileStreamMessage.DoneAndClose();
    } catch (IOException e) {
      return FileStreamMessage.Failed.of("the job's files", e);
    } catch (InvalidPathException e) {
      return new FileStreamMessage.Failed(false, e.getInput(), OsException.EINVAL, e.getReason());
    }
  }

  private void invokeMethod(String attemptId, FileRpcRequest.Method method, FileTreeStream files)
      throws IOException {
    switch (method) {
      case FileRpcRequest.FetchInputs _ -> service.fetchInputs(attemptId, files);
      case FileRpcRequest.FetchCheckpoint _ -> service.fetchCheckpoint(attemptId, files);
      case FileRpcRequest.Store call -> {
        files.expectFiles();
        service.storeFiles(attemptId, call.purpose(), files::receiveFiles);
      }
      case FileRpcRequest.Append call ->
          service.appendToStream(attemptId, call.name(), call.offset(), call.bytes());
      case FileRpcRequest.PeekResponse call ->
          service.sendPeekResponse(attemptId, call.requestId(), call.chunk());
      case FileRpcRequest.SetAttribute call ->
          service.setAttribute(attemptId, call.name(), call.value());
      case FileRpcRequest.AddToLog call -> service.appendToEventLog(attemptId, call.text());
      case FileRpcRequest.ReadFile call -> service.readFile(attemptId, call.path(), files);
      case FileRpcRequest.WriteFile call -> {
        FileTreeStream.ContentChannel content = files.openContent(call.size());
        service.writeFile(
            attemptId, call.path(), call.writeMode(), call.mode(), call.size(), content);
        content.skipRemaining();
      }
      case FileRpcRequest.DeleteFile call -> service.deleteFile(attemptId, call.path());
    }
  }
}
