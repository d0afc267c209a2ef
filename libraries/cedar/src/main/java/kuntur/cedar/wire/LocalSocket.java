package kuntur.cedar.wire;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import kuntur.classad.Bytes;
import kuntur.config.Config;
import kuntur.os.DirectoryTrees;

/** The Unix socket through which tools reach the pool on the same machine. */
public final class LocalSocket {
  /** Linux limits a socket path to 107 bytes. */
  private static final int MAX_PATH_BYTES = 100;

  /** Connecting or binding. */
  public interface SocketOperation<T> {
    T apply(UnixDomainSocketAddress address) throws IOException;
  }

  private LocalSocket() {}

  public static Path getPath(Config config) {
    return config.getPath("RUN").resolve("kuntur.sock");
  }

  /**
   * The JDK initializes its security providers for the first Unix socket, which takes as long as
   * loading the configuration. This starts that work on a background thread.
   */
  public static void prepareInBackground() {
    Thread.ofPlatform()
        .daemon()
        .start(() -> {
          try {
            SocketChannel.open(StandardProtocolFamily.UNIX).close();
          } catch (IOException _) {
            // Opening the real socket will fail in the same way, and report the error.
          }
        });
  }

  /**
   * Runs {@code operation} with the address of {@code socket}. A path that is too long is reached
   * through a temporary symbolic link.
   */
  public static <T> T withAddress(Path socket, SocketOperation<T> operation) throws IOException {
    if (Bytes.encode(socket.toString()).length <= MAX_PATH_BYTES) {
      return operation.apply(UnixDomainSocketAddress.of(socket));
    }
    Path temporaryDirectory = Files.createTempDirectory(Path.of("/tmp"), "kuntur");
    try {
      Path link =
          Files.createSymbolicLink(
              temporaryDirectory.resolve("run"), requireNonNull(socket.getParent()));
      return operation.apply(UnixDomainSocketAddress.of(link.resolve(socket.getFileName())));
    } finally {
      DirectoryTrees.delete(temporaryDirectory);
    }
  }
}
