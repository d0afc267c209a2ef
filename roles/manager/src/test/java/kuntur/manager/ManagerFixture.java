package kuntur.manager;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;

/** Fakes of the manager's clock, message bus and store, and builders of its inputs. */
abstract class ManagerFixture {
  static final String QUEUE = "queue";
  static final ClassAd JOB = ClassAd.parse("[Requirements = true; RequestCpus = 1]");

  /** Records each message with its recipient. */
  static final class FakeMessageBus implements MessageBus {
    private final List<Map.Entry<String, Object>> messages = new ArrayList<>();

    @Override
    public void sendToManager(ManagerMessage message) {
      throw new AssertionError("the manager posted " + message + " to itself");
    }

    @Override
    public void sendToQueue(String queue, QueueMessage message) {
      messages.add(Map.entry(queue, message));
    }

    @Override
    public void sendToMachine(String machine, ExecuteMessage message) {
      messages.add(Map.entry(machine, message));
    }

    /** Removes and returns the messages of one type to one recipient. */
    <T> List<T> takeMessages(String recipient, Class<T> type) {
      List<Map.Entry<String, Object>> taken =
          messages.stream()
              .filter(
                  entry -> entry.getKey().equals(recipient) && type.isInstance(entry.getValue()))
              .toList();
      messages.removeAll(taken);
      return taken.stream().map(entry -> type.cast(entry.getValue())).toList();
    }
  }

  static final class FakeManagerStore implements ManagerStore {
    private final Map<String, Map<String, ClassAd>> adsByKind = new HashMap<>();

    @Override
    public Map<String, ClassAd> getInitialRecords(String type) {
      return adsByKind.computeIfAbsent(type, _ -> new TreeMap<>());
    }

    @Override
    public CompletableFuture<Void> saveRecords(String type, Map<String, ClassAd> changed) {
      getInitialRecords(type).putAll(changed);
      getInitialRecords(type).values().removeIf(ClassAd::isEmpty);
      return CompletableFuture.completedFuture(null);
    }
  }

  final FakeLoop loop = new FakeLoop();
  final FakeMessageBus messageBus = new FakeMessageBus();
  final FakeManagerStore store = new FakeManagerStore();

  static ManagerSettings createSettings(String configuration) {
    return ManagerSettings.from(Config.of(configuration));
  }

  static ClassAd createFreeSlot(String machine) {
    return ClassAd.parse(
            "[State = \"Unclaimed\"; Requirements = true; Cpus = 1; SlotWeight = Cpus]")
        .with("Name", "slot1@" + machine);
  }

  static ClassAd createClaimedSlot(String machine, String submitter, String claim) {
    return createFreeSlot(machine)
        .with("State", "Claimed")
        .with("ClaimName", claim)
        .with("RemoteSubmitter", submitter)
        .with("RemoteScheddName", QUEUE);
  }

  static ManagerMessage.Demand createDemand(
      String submitter, ClassAd job, int jobCount, long matchesSeen) {
    return new ManagerMessage.Demand(
        QUEUE,
        submitter,
        List.of(new ManagerMessage.Request(1, job, jobCount, 0)),
        0,
        1,
        matchesSeen);
  }

  /** A report of an attempt that ran for one second. */
  static ManagerMessage.AttemptReport createReport(
      String machine, String submitter, String job, ManagerMessage.AttemptOutcome outcome) {
    return new ManagerMessage.AttemptReport(machine, submitter, job, outcome, 1);
  }

  /** Runs the tasks that are due, and returns the matches that were sent since the last call. */
  List<QueueMessage.Match> takeMatches() {
    loop.advanceSeconds(0);
    return messageBus.takeMessages(QUEUE, QueueMessage.Match.class);
  }
}
