package kuntur.queue.fakes;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.Bytes;
import kuntur.os.OsException;
import kuntur.os.UnixAccount;
import kuntur.pool.filetransfer.StagedFile;
import kuntur.pool.filetransfer.StagedNames;
import kuntur.pool.filetransfer.Stager;
import kuntur.queue.outbox.UserFiles;
import kuntur.queue.store.LogCursor;

/** Event logs and outputs in memory, with one {@link FakeThread} for each owner. */
public final class FakeUserFiles implements UserFiles {
  public final Map<String, String> logs = new HashMap<>();
  public final List<String> publishedPaths = new ArrayList<>();

  /** Unless it is 0, opening a log and publishing an output fail with this error. */
  public int errno;

  private final FakeLoop loop;
  private final Map<String, FakeThread> threads = new HashMap<>();

  public FakeUserFiles(FakeLoop loop) {
    this.loop = loop;
  }

  @Override
  public FakeThread getOwnerExecutor(String owner) {
    return threads.computeIfAbsent(owner, _ -> new FakeThread(loop));
  }

  @Override
  public UnixAccount getOwnerAccount(String owner) {
    return UnixAccount.PROCESS_ACCOUNT;
  }

  @Override
  public Stager openStager(String iwd, StagedNames names) {
    return new Stager() {
      @Override
      public void createDirectories(String path) {}

      @Override
      public Optional<Object> findFileKey(String path) {
        return Optional.of(path);
      }

      @Override
      public Optional<StagedFile> stageFile(
          String path, int mode, long size, ReadableByteChannel content) {
        return Optional.of(new StagedFile(iwd + "/" + names.createName(path), path, false, ""));
      }

      @Override
      public void syncFile(String path) {}

      @Override
      public void sync() {}

      @Override
      public void close() {}
    };
  }

  @Override
  public void publishFile(StagedFile file, boolean mayBeRepeat) throws IOException {
    throwIfFailing(file.destination());
    publishedPaths.add(file.destination());
  }

  @Override
  public void deleteFile(StagedFile file) {}

  @Override
  public void syncDirectory(String directory) {}

  @Override
  public Log openLog(String path) throws IOException {
    throwIfFailing(path);
    logs.putIfAbsent(path, "");
    return new Log() {
      @Override
      public LogCursor getEndCursor() {
        return new LogCursor(1, logs.get(path).length());
      }

      @Override
      public long findBytes(byte[] bytes, long from) {
        return logs.get(path).indexOf(Bytes.decode(bytes), (int) from);
      }

      @Override
      public void append(byte[] bytes) {
        logs.merge(path, Bytes.decode(bytes), String::concat);
      }

      @Override
      public void sync() {}

      @Override
      public void close() {}
    };
  }

  private void throwIfFailing(String path) throws OsException {
    if (errno != 0) {
      throw new OsException(path, errno);
    }
  }
}
