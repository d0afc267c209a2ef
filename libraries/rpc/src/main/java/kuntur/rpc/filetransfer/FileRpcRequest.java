package kuntur.rpc.filetransfer;

import kuntur.classad.Expr;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.JobFileService;

/** One call of {@link JobFileService}. Its files follow as {@link FileStreamMessage}s. */
record FileRpcRequest(String attemptId, Method method) {
  /** A method and its arguments other than the attempt id. */
  sealed interface Method {}

  record FetchInputs() implements Method {}

  record FetchCheckpoint() implements Method {}

  record Store(JobFileService.TransferPurpose purpose) implements Method {}

  @SuppressWarnings("ArrayRecordComponent") // It is only passed on, never compared.
  record Append(String name, long offset, byte[] bytes) implements Method {}

  record PeekResponse(long requestId, FileChunk chunk) implements Method {}

  record SetAttribute(String name, Expr value) implements Method {}

  record AddToLog(String text) implements Method {}

  record ReadFile(String path) implements Method {}

  record WriteFile(String path, JobFileService.WriteMode writeMode, int mode, long size)
      implements Method {}

  record DeleteFile(String path) implements Method {}
}
