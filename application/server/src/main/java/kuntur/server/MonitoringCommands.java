package kuntur.server;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.manager.ManagerRole;
import kuntur.pool.AccessLevel;
import kuntur.pool.JobStateChanges;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.JobService;
import kuntur.queue.jobs.JobChangeFeed;
import kuntur.server.listener.CommandRegistry;

/** The commands for monitoring a pool. */
final class MonitoringCommands {
  private static final Duration LONG_POLL_TIMEOUT = Duration.ofSeconds(5);

  private MonitoringCommands() {}

  static void register(CommandRegistry registry, JobService jobs) {
    registry.registerCommand(
        ServiceType.SCHEDD,
        CommandCodes.QUERY_BATCHES,
        AccessLevel.READ,
        (stream, caller) -> {
          stream.discardRestOfMessage();
          for (ClassAd batch : jobs.summarizeBatches().toAds()) {
            stream.putAd(caller.redactJob(batch));
          }
          stream.endMessage();
        });
    registry.registerCommand(
        ServiceType.SCHEDD,
        CommandCodes.QUERY_CHANGES,
        AccessLevel.READ,
        (stream, _) -> sendChanges(stream, jobs.getChangeFeed()));
  }

  static void register(CommandRegistry registry, EventLoop loop, ManagerRole manager) {
    registry.registerCommand(
        ServiceType.NEGOTIATOR,
        CommandCodes.QUERY_MACHINE_RECORD,
        AccessLevel.READ,
        (stream, _) -> {
          String machine = stream.receiveAd().getString(CommonAttributes.NAME, "");
          stream
              .putAd(loop.supplyAsync(() -> manager.getReliabilityAd(machine)).join())
              .endMessage();
        });
  }

  private static void sendChanges(CedarStream stream, JobChangeFeed feed) throws IOException {
    JobStateChanges changes;
    try {
      changes =
          feed.readChangesAfter(
              stream.receiveAd().getString(ProtocolAttributes.CURSOR, ""), LONG_POLL_TIMEOUT);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the pool is stopping");
    }
    stream.putString(changes.cursor()).putLong(changes.hasGap() ? 1 : 0);
    for (JobStateChanges.Item item : changes.items()) {
      stream.putString(item.cursor()).putLong(item.job().cluster()).putLong(item.job().proc());
      stream.putString(item.owner()).putString(item.status().name());
      stream.putLong(item.hasLeft() ? 1 : 0).putLong(item.time());
    }
    stream.endMessage();
  }
}
