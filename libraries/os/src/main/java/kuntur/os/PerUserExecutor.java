package kuntur.os;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Thread pools for I/O on users' files. A call on an unresponsive mount can block indefinitely, so
 * it never runs on an event loop or a virtual thread, and each user can block only their own pool.
 */
public final class PerUserExecutor {
  private static final long IDLE_TIMEOUT_SECONDS = 20;

  private final String threadNamePrefix;
  private final int maxThreadsPerUser;
  private final Map<String, ExecutorService> poolsByUser = new ConcurrentHashMap<>();

  public PerUserExecutor(String threadNamePrefix, int maxThreadsPerUser) {
    this.threadNamePrefix = threadNamePrefix;
    this.maxThreadsPerUser = maxThreadsPerUser;
  }

  public Executor getExecutor(String user) {
    return poolsByUser.computeIfAbsent(user, this::createThreadPool);
  }

  private ExecutorService createThreadPool(String user) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            maxThreadsPerUser,
            maxThreadsPerUser,
            IDLE_TIMEOUT_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform().name(threadNamePrefix + "-" + user + "-", 1).daemon().factory());
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
