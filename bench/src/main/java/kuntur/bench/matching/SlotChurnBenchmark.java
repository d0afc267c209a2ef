package kuntur.bench.matching;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.manager.ManagerRole;
import kuntur.manager.ManagerSettings;
import kuntur.manager.ManagerStore;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.server.ThreadEventLoop;

/**
 * Measures match latency while slot ads change, using a real manager on its own thread and the
 * slots and jobs that {@code make-pool} writes.
 */
public final class SlotChurnBenchmark implements MessageBus {
  private static final int UPDATES_PER_SECOND = 5_000;
  private static final int WARM_UP_JOBS = 500;
  private static final long JOB_INTERVAL_NANOS = 10_000_000;

  private final ThreadEventLoop loop = new ThreadEventLoop("manager");
  private final ManagerRole manager =
      new ManagerRole(loop, this, new NoOpManagerStore(), ManagerSettings.from(Config.of("")));
  private final BlockingQueue<QueueMessage.Match> matches = new LinkedBlockingQueue<>();
  private long lastMatchNumber;

  public static void main(String[] files) throws IOException, InterruptedException {
    MatchingWorkload workload = MatchingWorkload.readFiles(files);
    List<ClassAd> slots = workload.slots();
    List<ClassAd> jobs = workload.jobs();
    SlotChurnBenchmark benchmark = new SlotChurnBenchmark();
    slots.forEach(benchmark::advertiseSlot);
    benchmark.loop.supplyAsync(() -> 0).join();
    benchmark.sendToManager(new ManagerMessage.QueueUp("queue"));
    Thread.ofPlatform().daemon().start(() -> benchmark.updateSlotsContinuously(slots));
    List<Long> latencies = new ArrayList<>();
    for (int autoclusterId = 0; autoclusterId < jobs.size(); autoclusterId++) {
      OptionalLong latency = benchmark.measureMatchNanos(autoclusterId, jobs.get(autoclusterId));
      if (autoclusterId >= WARM_UP_JOBS) {
        latency.ifPresent(latencies::add);
      }
      LockSupport.parkNanos(JOB_INTERVAL_NANOS);
    }
    Collections.sort(latencies);
    System.out.printf(
        "%d slots, %d new jobs matched: median %.1f ms, 99th percentile %.1f ms%n",
        slots.size(),
        latencies.size(),
        latencies.get(latencies.size() / 2) / 1e6,
        latencies.get(latencies.size() * 99 / 100) / 1e6);
  }

  private void advertiseSlot(ClassAd slot) {
    sendToManager(
        new ManagerMessage.Slots(
            slot.getString("Machine", ""),
            false,
            List.of(new ManagerMessage.Slot(slot, Optional.empty())),
            List.of(),
            List.of()));
  }

  /** Repeatedly changes an attribute that the jobs' requirements reference. */
  private void updateSlotsContinuously(List<ClassAd> slots) {
    Random random = new Random(1);
    long startNanos = System.nanoTime();
    for (long sent = 0; ; sent++) {
      LockSupport.parkNanos(
          startNanos + TimeUnit.SECONDS.toNanos(sent) / UPDATES_PER_SECOND - System.nanoTime());
      ClassAd slot = slots.get(random.nextInt(slots.size()));
      advertiseSlot(
          slot.with("Disk", slot.getLong("Disk", 0) - random.nextInt(1000))
              .with("LoadAvg", random.nextDouble()));
    }
  }

  /** Returns the match latency, or empty if {@code job} matches no slot within a second. */
  private OptionalLong measureMatchNanos(long autoclusterId, ClassAd job)
      throws InterruptedException {
    long startNanos = System.nanoTime();
    sendDemand(List.of(new ManagerMessage.Request(autoclusterId, job, 1, 0)));
    QueueMessage.Match match = matches.poll(1, TimeUnit.SECONDS);
    long latency = System.nanoTime() - startNanos;
    lastMatchNumber = match == null ? lastMatchNumber : match.number();
    sendDemand(List.of());
    if (match == null) {
      return OptionalLong.empty();
    }
    sendToManager(new ManagerMessage.Declined(match.claim()));
    return OptionalLong.of(latency);
  }

  private void sendDemand(List<ManagerMessage.Request> requests) {
    sendToManager(new ManagerMessage.Demand("queue", "ann@bench", requests, 0, 1, lastMatchNumber));
  }

  @Override
  public void sendToManager(ManagerMessage message) {
    loop.execute(() -> manager.handleMessage(message));
  }

  @Override
  public void sendToQueue(String queue, QueueMessage message) {
    if (message instanceof QueueMessage.Match match) {
      matches.add(match);
    }
  }

  @Override
  public void sendToMachine(String machine, ExecuteMessage message) {}

  private static final class NoOpManagerStore implements ManagerStore {
    @Override
    public Map<String, ClassAd> getInitialRecords(String type) {
      return Map.of();
    }

    @Override
    public CompletableFuture<Void> saveRecords(String type, Map<String, ClassAd> changed) {
      return CompletableFuture.completedFuture(null);
    }
  }
}
