package kuntur.pool;

import java.io.IOException;
import java.nio.file.Path;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DagAttributes;
import kuntur.os.Directory;
import kuntur.os.DirectoryTrees;
import kuntur.os.OpenFile;
import kuntur.os.PathParts;

/** The file whose presence halts a workflow. */
public final class HaltFile {

  private static final String PAUSE_CONTENT = "pause\n";

  /**
   * The requested state of a workflow. A paused workflow also runs no POST script, and does not
   * exit.
   */
  public enum HaltState {
    RUNNING,
    HALTED,
    PAUSED
  }

  private HaltFile() {}

  public static HaltState readState(Path file) {
    if (!file.toFile().exists()) {
      return HaltState.RUNNING;
    }
    return DirectoryTrees.readTail(file, PAUSE_CONTENT.length()).equals(PAUSE_CONTENT)
        ? HaltState.PAUSED
        : HaltState.HALTED;
  }

  /** Writes or deletes the halt file of the job {@code dagman}. */
  public static void writeState(ClassAd dagman, HaltState state) throws IOException {
    PathParts path = PathParts.of(dagman.getString(DagAttributes.DAG_HALT_FILE, ""));
    try (Directory directory = Directory.open(path.parent())) {
      if (state == HaltState.RUNNING) {
        directory.deleteIfExists(path.name());
        return;
      }
      String temporaryName = path.name() + ".tmp";
      try (OpenFile file =
          directory.openOrCreate(temporaryName, Directory.WriteMode.TRUNCATE_AND_APPEND, 0666)) {
        file.write(Bytes.encode(state == HaltState.PAUSED ? PAUSE_CONTENT : ""));
      }
      directory.rename(temporaryName, path.name());
    }
  }
}
