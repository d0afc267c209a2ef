package kuntur.queue.outbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import kuntur.os.Directory;
import kuntur.os.PerUserExecutor;
import kuntur.os.UnixAccount;
import kuntur.os.UserOwnedDirectories;
import kuntur.pool.filetransfer.DiskStager;
import kuntur.pool.filetransfer.StagedFile;
import kuntur.pool.filetransfer.StagedNames;
import kuntur.pool.filetransfer.Stager;
import kuntur.pool.filetransfer.WriteFence;

/** Users' files on this machine's file systems. */
public final class LocalUserFiles implements UserFiles {
  private static final int THREADS_PER_USER = 8;

  private final PerUserExecutor threads = new PerUserExecutor("outbox", THREADS_PER_USER);
  private final Path fallbackRoot;
  private final WriteFence fence;

  /** {@code fence} is {@link WriteFence#NONE} for a queue that can have no standby. */
  public LocalUserFiles(Path spool, WriteFence fence) {
    fallbackRoot = spool.resolve("staged");
    this.fence = fence;
  }

  @Override
  public void awaitLeadership() {
    fence.await();
  }

  @Override
  public Executor getOwnerExecutor(String owner) {
    return task -> threads.getExecutor(owner).execute(() -> getOwnerAccount(owner).run(task::run));
  }

  @Override
  public UnixAccount getOwnerAccount(String owner) {
    return UnixAccount.resolveForFileAccess(owner);
  }

  @Override
  public Stager openStager(String iwd, StagedNames names) {
    return new DiskStager(iwd, names, this::openFallbackDirectory, fence);
  }

  private synchronized Directory openFallbackDirectory() throws IOException {
    Path directory = fallbackRoot.resolve(Integer.toUnsignedString(UnixAccount.getCurrent().uid()));
    if (!Files.isDirectory(directory)) {
      UnixAccount.PROCESS_ACCOUNT.run(() -> UserOwnedDirectories.createTraversable(fallbackRoot));
      UserOwnedDirectories.create(directory);
    }
    return Directory.open(directory);
  }

  @Override
  public void publishFile(StagedFile file, boolean mayBeRepeat) throws IOException {
    file.publish(mayBeRepeat, fence);
  }

  @Override
  public void deleteFile(StagedFile file) throws IOException {
    fence.await();
    file.delete();
  }

  @Override
  public void syncDirectory(String directory) throws IOException {
    try (Directory opened = Directory.open(directory)) {
      opened.sync();
    }
  }

  @Override
  public Log openLog(String path) throws IOException {
    return DiskLog.open(path, fence);
  }
}
