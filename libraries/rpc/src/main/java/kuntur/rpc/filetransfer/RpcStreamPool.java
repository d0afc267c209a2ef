package kuntur.rpc.filetransfer;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import kuntur.rpc.transport.BlockingRpcStream;

/** Idle streams to one queue. Reusing them saves a busy machine from opening a stream per job. */
public final class RpcStreamPool {
  /** Each idle stream occupies one of the queue's threads for this machine. */
  private static final int MAX_IDLE_STREAMS = 16;

  private static final Executor EVICTION_EXECUTOR =
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run);

  private final Deque<BlockingRpcStream> streams = new ArrayDeque<>();
  private boolean isEvictionScheduled;

  synchronized Optional<BlockingRpcStream> acquireStream() {
    streams.removeIf(BlockingRpcStream::isClosed);
    return Optional.ofNullable(streams.poll());
  }

  /** Returns {@code stream}, which must have no call in progress, to the pool. */
  void releaseStream(BlockingRpcStream stream) {
    if (!tryAddStream(stream)) {
      closeStream(stream);
    }
  }

  private synchronized boolean tryAddStream(BlockingRpcStream stream) {
    if (!isEvictionScheduled) {
      isEvictionScheduled = true;
      EVICTION_EXECUTOR.execute(() -> removeAllStreams().forEach(RpcStreamPool::closeStream));
    }
    return streams.size() < MAX_IDLE_STREAMS && streams.offerFirst(stream);
  }

  private synchronized List<BlockingRpcStream> removeAllStreams() {
    List<BlockingRpcStream> removed = List.copyOf(streams);
    streams.clear();
    isEvictionScheduled = false;
    return removed;
  }

  private static void closeStream(BlockingRpcStream stream) {
    try (stream) {
      stream.halfClose();
    } catch (IOException _) {
      // No call was in progress, so nothing is lost.
    }
  }
}
