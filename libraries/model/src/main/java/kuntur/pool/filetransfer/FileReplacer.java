package kuntur.pool.filetransfer;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import kuntur.os.Directory;
import kuntur.os.PathParts;

/** Stages one file and publishes it at once, so that no reader sees part of it. */
public final class FileReplacer {
  private FileReplacer() {}

  /** Replaces {@code path} durably, and closes {@code stager}. */
  public static void replace(
      Stager stager,
      WriteFence fence,
      String path,
      int mode,
      long size,
      ReadableByteChannel content)
      throws IOException {
    try (stager) {
      stager.createDirectories(PathParts.of(path).parent());
      StagedFile staged = stager.stageFile(path, mode, size, content).orElse(null);
      if (staged != null) {
        try {
          stager.sync();
          staged.publish(false, fence);
        } catch (IOException e) {
          staged.delete();
          throw e;
        }
        try (Directory directory = Directory.open(staged.getDestinationDirectory())) {
          directory.sync();
        }
      }
    }
  }
}
