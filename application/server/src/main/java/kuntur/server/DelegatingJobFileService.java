package kuntur.server;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import kuntur.classad.Expr;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.filetransfer.PeerUnreachableException;

/** Resolves a job's file service at each call, because its queue may restart while the job runs. */
record DelegatingJobFileService(ServiceResolver resolver) implements JobFileService {
  interface ServiceResolver {
    JobFileService resolveService() throws PeerUnreachableException;
  }

  @Override
  public void fetchInputs(String attemptId, FileSink sandbox) throws IOException {
    resolver.resolveService().fetchInputs(attemptId, sandbox);
  }

  @Override
  public void fetchCheckpoint(String attemptId, FileSink sandbox) throws IOException {
    resolver.resolveService().fetchCheckpoint(attemptId, sandbox);
  }

  @Override
  public void storeFiles(String attemptId, TransferPurpose purpose, FileSink.Source files)
      throws IOException {
    resolver.resolveService().storeFiles(attemptId, purpose, files);
  }

  @Override
  public void appendToStream(String attemptId, String name, long offset, byte[] bytes)
      throws IOException {
    resolver.resolveService().appendToStream(attemptId, name, offset, bytes);
  }

  @Override
  public void sendPeekResponse(String attemptId, long requestId, FileChunk excerpt)
      throws IOException {
    resolver.resolveService().sendPeekResponse(attemptId, requestId, excerpt);
  }

  @Override
  public void setAttribute(String attemptId, String name, Expr value) throws IOException {
    resolver.resolveService().setAttribute(attemptId, name, value);
  }

  @Override
  public void appendToEventLog(String attemptId, String text) throws IOException {
    resolver.resolveService().appendToEventLog(attemptId, text);
  }

  @Override
  public void readFile(String attemptId, String path, FileSink sink) throws IOException {
    resolver.resolveService().readFile(attemptId, path, sink);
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
    resolver.resolveService().writeFile(attemptId, path, writeMode, mode, size, content);
  }

  @Override
  public void deleteFile(String attemptId, String path) throws IOException {
    resolver.resolveService().deleteFile(attemptId, path);
  }
}
