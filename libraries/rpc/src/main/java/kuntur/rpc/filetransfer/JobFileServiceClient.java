package kuntur.rpc.filetransfer;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.Optional;
import java.util.function.Supplier;
import kuntur.classad.Expr;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.filetransfer.PeerUnreachableException;
import kuntur.rpc.transport.BlockingRpcStream;
import kuntur.rpc.transport.RpcConnection;
import kuntur.rpc.transport.RpcMethod;

/**
 * The client for a queue on another machine. A file error on either side is thrown as it would be
 * in one process; any other failure is an I/O exception for a lost connection.
 *
 * @param connectionSupplier returns the connection to the queue, or empty while disconnected
 */
public record JobFileServiceClient(
    String machine,
    String queue,
    Supplier<Optional<RpcConnection>> connectionSupplier,
    RpcStreamPool streamPool)
    implements JobFileService {
  private interface FileStreamOperation {
    void run(FileTreeStream files) throws IOException;
  }

  @Override
  public void fetchInputs(String attemptId, FileSink sandbox) throws IOException {
    download(attemptId, new FileRpcRequest.FetchInputs(), sandbox);
  }

  @Override
  public void fetchCheckpoint(String attemptId, FileSink sandbox) throws IOException {
    download(attemptId, new FileRpcRequest.FetchCheckpoint(), sandbox);
  }

  @Override
  public void storeFiles(String attemptId, TransferPurpose purpose, FileSink.Source files)
      throws IOException {
    invoke(
        attemptId,
        new FileRpcRequest.Store(purpose),
        fileStream -> {
          files.sendTo(fileStream);
          fileStream
              .getStream()
              .sendMessage(FileTransferCodecs.MESSAGE, new FileStreamMessage.Done());
        },
        FileTreeStream::awaitDone);
  }

  @Override
  public void appendToStream(String attemptId, String name, long offset, byte[] bytes)
      throws IOException {
    invoke(attemptId, new FileRpcRequest.Append(name, offset, bytes));
  }

  @Override
  public void sendPeekResponse(String attemptId, long requestId, FileChunk excerpt)
      throws IOException {
    invoke(attemptId, new FileRpcRequest.PeekResponse(requestId, excerpt));
  }

  @Override
  public void setAttribute(String attemptId, String name, Expr value) throws IOException {
    invoke(attemptId, new FileRpcRequest.SetAttribute(name, value));
  }

  @Override
  public void appendToEventLog(String attemptId, String text) throws IOException {
    invoke(attemptId, new FileRpcRequest.AddToLog(text));
  }

  @Override
  public void readFile(String attemptId, String path, FileSink sink) throws IOException {
    download(attemptId, new FileRpcRequest.ReadFile(path), sink);
  }

  @Override
  public void writeFile(
      String attemptId,
      String path,
      WriteMode writeMode,
      int mode,
      long size,
      ReadableByteChannel content)
      throws IOException {
    invoke(
        attemptId,
        new FileRpcRequest.WriteFile(path, writeMode, mode, size),
        fileStream -> fileStream.getStream().sendBytes(size, content),
        FileTreeStream::awaitDone);
  }

  @Override
  public void deleteFile(String attemptId, String path) throws IOException {
    invoke(attemptId, new FileRpcRequest.DeleteFile(path));
  }

  private void download(String attemptId, FileRpcRequest.Method method, FileSink sink)
      throws IOException {
    invoke(attemptId, method, _ -> {}, fileStream -> fileStream.receiveFiles(sink));
  }

  private void invoke(String attemptId, FileRpcRequest.Method method) throws IOException {
    invoke(attemptId, method, _ -> {}, FileTreeStream::awaitDone);
  }

  private void invoke(
      String attemptId,
      FileRpcRequest.Method method,
      FileStreamOperation requestWriter,
      FileStreamOperation responseReader)
      throws IOException {
    RpcConnection connection =
        connectionSupplier.get().orElseThrow(() -> createConnectionError("not connected"));
    BlockingRpcStream stream =
        streamPool
            .acquireStream()
            .orElseGet(() -> connection.openBlockingStream(RpcMethod.JOB_FILES, machine));
    boolean isReusable = false;
    try {
      FileTreeStream files = new FileTreeStream(stream);
      sendRequest(new FileRpcRequest(attemptId, method), requestWriter, files);
      responseReader.run(files);
      isReusable = files.isReusable();
    } catch (IOException e) {
      // A sink may have wrapped the stream's failure as a file error.
      throw stream.getFailureReason().<IOException>map(this::createConnectionError).orElse(e);
    } finally {
      if (isReusable) {
        streamPool.releaseStream(stream);
      } else {
        stream.close();
      }
    }
  }

  private static void sendRequest(
      FileRpcRequest fileRequest, FileStreamOperation requestWriter, FileTreeStream files)
      throws IOException {
    try {
      files.getStream().sendMessage(FileTransferCodecs.REQUEST, fileRequest);
      requestWriter.run(files);
      files.getStream().flush();
    } catch (IOException e) {
      if (files.getStream().isClosed()) {
        // A queue that stops reading files has sent an error response.
        files.awaitDone();
      }
      throw e;
    }
  }

  private PeerUnreachableException createConnectionError(String reason) {
    return new PeerUnreachableException("cannot reach the queue " + queue + ": " + reason);
  }
}
