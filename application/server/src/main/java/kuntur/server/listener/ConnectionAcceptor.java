package kuntur.server.listener;

import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * Accepts connections and gives each a thread. Beyond {@code MAX_CONNECTIONS}, clients wait in the
 * backlog.
 */
final class ConnectionAcceptor {
  static final int BACKLOG = 4096;
  private static final int MAX_CONNECTIONS = 512;

  private ConnectionAcceptor() {}

  /** {@code handler} must close the connection. */
  static void start(
      ServerSocketChannel serverChannel, String name, Consumer<SocketChannel> handler) {
    Semaphore permits = new Semaphore(MAX_CONNECTIONS);
    // Not virtual threads: a long query would starve short ones.
    Executor executor =
        Executors.newCachedThreadPool(Thread.ofPlatform().name(name + "-", 1).daemon().factory());
    Thread.ofPlatform()
        .name(name)
        .daemon()
        .start(() -> {
          while (serverChannel.isOpen()) {
            permits.acquireUninterruptibly();
            try {
              SocketChannel channel = serverChannel.accept();
              executor.execute(() -> {
                try {
                  handler.accept(channel);
                } finally {
                  permits.release();
                }
              });
            } catch (IOException _) {
              permits.release();
            }
          }
        });
  }
}
