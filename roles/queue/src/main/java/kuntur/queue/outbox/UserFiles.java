package kuntur.queue.outbox;

import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.Executor;
import kuntur.os.UnixAccount;
import kuntur.pool.filetransfer.StagedFile;
import kuntur.pool.filetransfer.StagedNames;
import kuntur.pool.filetransfer.Stager;
import kuntur.queue.store.LogCursor;

/** The operations by which outputs and events reach users' files. Calls block. */
public interface UserFiles {
  /** An event log that is open for appending. Others may be appending to it too. */
  interface Log extends Closeable {
    LogCursor getEndCursor() throws IOException;

    /** Returns the first offset of {@code bytes} at or after {@code from}, or -1. */
    long findBytes(byte[] bytes, long from) throws IOException;

    /** Appends {@code bytes} in one write. */
    void append(byte[] bytes) throws IOException;

    /** Returns when all that was appended is on disk. Nothing may be appended afterwards. */
    void sync() throws IOException;
  }

  /** Returns the executor on which the files of {@code owner} may be accessed. */
  Executor getOwnerExecutor(String owner);

  /**
   * Returns the account whose credentials apply to the files of {@code owner}. The threads of
   * {@link #getOwnerExecutor} have them already.
   */
  UnixAccount getOwnerAccount(String owner);

  /** Blocks for as long as a standby may have taken the queue over. Call it just before a write. */
  default void awaitLeadership() {}

  /** Returns the stager for one transfer into {@code iwd}, a job's initial working directory. */
  Stager openStager(String iwd, StagedNames names);

  /** See {@link StagedFile#publish}. */
  void publishFile(StagedFile file, boolean mayBeRepeat) throws IOException;

  void deleteFile(StagedFile file) throws IOException;

  /** Returns when earlier renames in {@code directory} are on disk. */
  void syncDirectory(String directory) throws IOException;

  Log openLog(String path) throws IOException;
}
