package kuntur.queue.files;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import kuntur.classad.Expr;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.JobFileService;

/** Runs each file operation of an attempt with the credentials of the job's owner. */
public record ImpersonatingJobFileService(
    JobFileService delegate, AttemptFileAccessRegistry accessRegistry) implements JobFileService {
  @Override
  public void fetchInputs(String attempt, FileSink sandbox) throws IOException {
    accessRegistry.getOwnerAccount(attempt).run(() -> delegate.fetchInputs(attempt, sandbox));
  }

  @Override
  public void fetchCheckpoint(String attempt, FileSink sandbox) throws IOException {
    accessRegistry.getOwnerAccount(attempt).run(() -> delegate.fetchCheckpoint(attempt, sandbox));
  }

  @Override
  public void storeFiles(String attempt, TransferPurpose purpose, FileSink.Source source)
      throws IOException {
    accessRegistry
        .getOwnerAccount(attempt)
        .run(() -> delegate.storeFiles(attempt, purpose, source));
  }

  @Override
  public void appendToStream(String attempt, String name, long offset, byte[] bytes)
      throws IOException {
    accessRegistry
        .getOwnerAccount(attempt)
        .run(() -> delegate.appendToStream(attempt, name, offset, bytes));
  }

  @Override
  public void readFile(String attempt, String path, FileSink sink) throws IOException {
    accessRegistry.getOwnerAccount(attempt).run(() -> delegate.readFile(attempt, path, sink));
  }

  @Override
  public void writeFile(
      String attempt,
      String path,
      WriteMode writeMode,
      int mode,
      long size,
      ReadableByteChannel content)
      throws IOException {
    accessRegistry
        .getOwnerAccount(attempt)
        .run(() -> delegate.writeFile(attempt, path, writeMode, mode, size, content));
  }

  @Override
  public void deleteFile(String attempt, String path) throws IOException {
    accessRegistry.getOwnerAccount(attempt).run(() -> delegate.deleteFile(attempt, path));
  }

  @Override
  public void sendPeekResponse(String attempt, long requestNumber, FileChunk chunk)
      throws IOException {
    delegate.sendPeekResponse(attempt, requestNumber, chunk);
  }

  @Override
  public void setAttribute(String attempt, String name, Expr value) throws IOException {
    delegate.setAttribute(attempt, name, value);
  }

  @Override
  public void appendToEventLog(String attempt, String text) throws IOException {
    delegate.appendToEventLog(attempt, text);
  }
}
