package kuntur.cedar.wire;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * A TCP connection that closes on a handshake timeout, or on an idle timeout in reading or writing.
 */
public final class TimeoutSocket implements ByteChannel {
  private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(20);
  private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(10);
  private static final ScheduledThreadPoolExecutor TIMEOUT_SCHEDULER =
      new ScheduledThreadPoolExecutor(
          1, Thread.ofPlatform().name("socket-timeout").daemon().factory());

  static {
    TIMEOUT_SCHEDULER.setRemoveOnCancelPolicy(true);
    // Started now, so that it never inherits the uid and gid of a thread that is impersonating a
    // user.
    TIMEOUT_SCHEDULER.prestartCoreThread();
  }

  private final SocketChannel channel;
  private volatile Future<?> timeoutCheck;
  private volatile boolean usesIdleTimeout;
  private volatile boolean timedOut;
  private volatile long lastProgressNanos = System.nanoTime();

  /** Starts the handshake timeout. */
  public TimeoutSocket(SocketChannel channel) throws IOException {
    this.channel = channel;
    channel.setOption(java.net.StandardSocketOptions.TCP_NODELAY, true);
    timeoutCheck =
        TIMEOUT_SCHEDULER.schedule(
            this::checkTimeout, HANDSHAKE_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
  }

  public static TimeoutSocket connect(InetSocketAddress address) throws IOException {
    SocketChannel channel = SocketChannel.open();
    try {
      channel.socket().connect(address, (int) HANDSHAKE_TIMEOUT.toMillis());
      return new TimeoutSocket(channel);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  /** Replaces the handshake timeout with the idle timeout. */
  public void markHandshakeComplete() {
    usesIdleTimeout = true;
  }

  public InetAddress getPeerAddress() {
    return channel.socket().getInetAddress();
  }

  /** Whether the other end is on this machine. */
  public boolean isLocal() {
    return getPeerAddress().isLoopbackAddress()
        || getPeerAddress().equals(channel.socket().getLocalAddress());
  }

  private void checkTimeout() {
    long remainingNanos =
        usesIdleTimeout ? lastProgressNanos + IDLE_TIMEOUT.toNanos() - System.nanoTime() : 0;
    if (remainingNanos > 0 && channel.isOpen()) {
      timeoutCheck =
          TIMEOUT_SCHEDULER.schedule(this::checkTimeout, remainingNanos, TimeUnit.NANOSECONDS);
      return;
    }
    timedOut = true;
    try {
      channel.close();
    } catch (IOException _) {
      // The channel is unusable whether or not close succeeded.
    }
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    try {
      return recordProgress(channel.read(target));
    } catch (ClosedChannelException e) {
      throw translateClosedException(e);
    }
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    try {
      return recordProgress(channel.write(source));
    } catch (ClosedChannelException e) {
      throw translateClosedException(e);
    }
  }

  private int recordProgress(int byteCount) {
    lastProgressNanos = System.nanoTime();
    return byteCount;
  }

  private IOException translateClosedException(IOException exception) {
    return timedOut
        ? new IOException(
            getPeerAddress().getHostAddress() + " did not respond before the timeout", exception)
        : exception;
  }

  /**
   * Shuts down output and waits up to two seconds for the peer to close. Closing with unread input
   * could make the peer lose the last response.
   */
  public void shutdownGracefully() throws IOException {
    usesIdleTimeout = false;
    timeoutCheck.cancel(false);
    timeoutCheck = TIMEOUT_SCHEDULER.schedule(this::checkTimeout, 2, TimeUnit.SECONDS);
    channel.shutdownOutput();
    Channels.newInputStream(channel).transferTo(OutputStream.nullOutputStream());
  }

  @Override
  public boolean isOpen() {
    return channel.isOpen();
  }

  @Override
  public void close() throws IOException {
    timeoutCheck.cancel(false);
    channel.close();
  }
}
