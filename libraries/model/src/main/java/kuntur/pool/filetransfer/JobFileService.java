package kuntur.pool.filetransfer;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import kuntur.classad.Expr;
import kuntur.os.OsException;

/**
 * The operations that a machine may request from the queue for one attempt. Calls block, so they
 * must not run on an event loop. Each fails once the attempt is no longer the job's current one.
 */
public interface JobFileService {
  /** The errno of a call for an attempt that the queue does not, or does not yet, track. */
  int ATTEMPT_ENDED = OsException.ESRCH;

  /** What a set of files from the sandbox is for. */
  enum TransferPurpose {
    /**
     * The job's outputs, or only its streams. They are published after the job's result is
     * committed.
     */
    OUTPUT,
    /** Kept by the queue, and put into the next attempt's sandbox. */
    CHECKPOINT
  }

  /** How a chirp request writes a file on the submit machine. */
  enum WriteMode {
    REPLACE,
    APPEND
  }

  void fetchInputs(String attempt, FileSink sandbox) throws IOException;

  /** Sends what an earlier attempt saved, if anything. */
  void fetchCheckpoint(String attempt, FileSink sandbox) throws IOException;

  void storeFiles(String attempt, TransferPurpose purpose, FileSink.Source files)
      throws IOException;

  /**
   * Appends to {@link FileTransferSpec#STDOUT} or {@link FileTransferSpec#STDERR} at its
   * destination.
   */
  void appendToStream(String attempt, String name, long offset, byte[] bytes) throws IOException;

  /** Responds to the queue's peek request {@code requestId}. */
  void sendPeekResponse(String attempt, long requestId, FileChunk chunk) throws IOException;

  /** Returns once the value is on disk. */
  void setAttribute(String attempt, String name, Expr value) throws IOException;

  void appendToEventLog(String attempt, String text) throws IOException;

  void readFile(String attempt, String path, FileSink sink) throws IOException;

  void writeFile(
      String attempt,
      String path,
      WriteMode writeMode,
      int mode,
      long size,
      ReadableByteChannel content)
      throws IOException;

  void deleteFile(String attempt, String path) throws IOException;
}
