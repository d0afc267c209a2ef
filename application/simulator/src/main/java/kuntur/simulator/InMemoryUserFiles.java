package kuntur.simulator;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import kuntur.os.OsException;
import kuntur.os.PathParts;
import kuntur.os.UnixAccount;
import kuntur.pool.filetransfer.StagedFile;
import kuntur.pool.filetransfer.StagedNames;
import kuntur.pool.filetransfer.Stager;
import kuntur.queue.outbox.UserFiles;
import kuntur.queue.store.LogCursor;

/**
 * Simulated user files, as text by path. A process can crash between two renames, or in the middle
 * of a write.
 */
public final class InMemoryUserFiles implements UserFiles {
  private final SimulationScheduler scheduler;
  private final BooleanSupplier shouldCrash;
  private final Map<String, StringBuilder> files = new TreeMap<>();
  private final Set<String> readOnlyPaths = new HashSet<>();
  private Consumer<String> logListener = _ -> {};
  Executor executor = Runnable::run;

  InMemoryUserFiles(SimulationScheduler scheduler, BooleanSupplier shouldCrash) {
    this.scheduler = scheduler;
    this.shouldCrash = shouldCrash;
  }

  public Set<String> getPaths() {
    return Collections.unmodifiableSet(files.keySet());
  }

  public String readFile(String path) {
    return files.getOrDefault(path, new StringBuilder()).toString();
  }

  /** Makes publishing an output to {@code path} fail, or succeed again. */
  public void setReadOnly(String path, boolean isReadOnly) {
    if (isReadOnly) {
      readOnlyPaths.add(path);
    } else {
      readOnlyPaths.remove(path);
    }
  }

  /** Sets a listener that receives any text before it is appended to a log. */
  public void setLogListener(Consumer<String> listener) {
    logListener = listener;
  }

  @Override
  public Executor getOwnerExecutor(String owner) {
    return executor;
  }

  @Override
  public UnixAccount getOwnerAccount(String owner) {
    return UnixAccount.PROCESS_ACCOUNT;
  }

  @Override
  public Stager openStager(String iwd, StagedNames stagedNames) {
    return new Stager() {
      @Override
      public void createDirectories(String path) {}

      @Override
      public Optional<Object> findFileKey(String path) {
        return Optional.of(resolve(path));
      }

      @Override
      public Optional<StagedFile> stageFile(
          String path, int mode, long size, ReadableByteChannel content) throws IOException {
        String destination = resolve(path);
        if (stagedNames.beginSweep(PathParts.of(destination).parent())) {
          files.keySet().removeIf(stagedNames::isAbandoned);
        }
        String staged = destination + ".staged" + stagedNames.createName(destination);
        byte[] bytes = Channels.newInputStream(content).readNBytes((int) size);
        files.put(staged, new StringBuilder(new String(bytes, ISO_8859_1)));
        return Optional.of(new StagedFile(staged, destination, false, ""));
      }

      @Override
      public void syncFile(String path) {}

      @Override
      public void sync() {}

      @Override
      public void close() {}

      private String resolve(String path) {
        return Path.of(iwd).resolve(path).toString();
      }
    };
  }

  @Override
  public void deleteFile(StagedFile file) {
    files.remove(file.path());
  }

  @Override
  public void publishFile(StagedFile file, boolean mayBeRepeat) throws IOException {
    if (readOnlyPaths.contains(file.destination())) {
      throw new OsException(file.destination(), OsException.EROFS);
    }
    StringBuilder content = files.remove(file.path());
    if (content != null) {
      files.put(file.destination(), content);
    } else if (!mayBeRepeat) {
      throw new OsException(file.path(), OsException.ENOENT);
    }
    if (shouldCrash.getAsBoolean()) {
      throw new SimulationScheduler.SimulatedCrashError();
    }
  }

  @Override
  public void syncDirectory(String directory) {}

  @Override
  public Log openLog(String path) {
    StringBuilder text = files.computeIfAbsent(path, _ -> new StringBuilder());
    return new Log() {
      @Override
      public LogCursor getEndCursor() {
        return new LogCursor(1, text.length());
      }

      @Override
      public long findBytes(byte[] bytes, long from) {
        return text.indexOf(new String(bytes, ISO_8859_1), (int) from);
      }

      @Override
      public void append(byte[] bytes) {
        String appended = new String(bytes, ISO_8859_1);
        logListener.accept(appended);
        if (shouldCrash.getAsBoolean()) {
          text.append(appended, 0, scheduler.getRandom().nextInt(bytes.length + 1));
          throw new SimulationScheduler.SimulatedCrashError();
        }
        text.append(appended);
      }

      @Override
      public void sync() {}

      @Override
      public void close() {}
    };
  }
}
