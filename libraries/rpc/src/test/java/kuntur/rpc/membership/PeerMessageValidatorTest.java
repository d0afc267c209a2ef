package kuntur.rpc.membership;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.pool.Refusal;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.QueueMessage;
import kuntur.rpc.MessageEndpoint;
import org.junit.jupiter.api.Test;

class PeerMessageValidatorTest {
  private static final PeerMessageValidator MACHINE =
      new PeerMessageValidator(new MessageEndpoint.Peer(MessageEndpoint.RoleType.MACHINE, "m"));
  private static final PeerMessageValidator QUEUE =
      new PeerMessageValidator(new MessageEndpoint.Peer(MessageEndpoint.RoleType.QUEUE, "q"));

  private static ManagerMessage.Slots createSlotsMessage(
      String machine, String name, String removed) {
    return new ManagerMessage.Slots(
        machine,
        false,
        List.of(new ManagerMessage.Slot(ClassAd.parse("[Name = " + name + "]"), Optional.empty())),
        List.of(removed),
        List.of());
  }

  private static void assertRejected(PeerMessageValidator validator, Object... messages) {
    for (Object message : messages) {
      assertThatThrownBy(() -> validator.validateMessage(message), "%s", message)
          .isInstanceOf(Refusal.class);
    }
  }

  @Test
  void aMachineMaySendOnlyItsOwnNames() {
    MACHINE.validateMessage(createSlotsMessage("m", "\"slot1_2@m\"", "slot1_1@m"));
    assertRejected(
        MACHINE,
        createSlotsMessage("other", "\"slot1@m\"", "slot2@m"),
        createSlotsMessage("m", "\"slot1@other@m\"", "slot2@m"),
        createSlotsMessage("m", "time() > 0 ? \"slot1@m\" : \"slot1@other\"", "slot2@m"),
        createSlotsMessage("m", "\"slot1@m\"", "slot2@other"),
        new QueueMessage.Resumed("other", "1.1#q"),
        new QueueMessage.ClaimEnded("other", "claim"),
        new QueueMessage.MachineLost("other"),
        new QueueMessage.StopReuse("claim"),
        new ManagerMessage.Advertise("queue m", List.of()));
  }

  @Test
  void aQueueMayControlOnlyItsOwnAttemptsAndClaims() {
    QUEUE.validateMessage(new ExecuteMessage.ResultAcknowledged("1.1#q"));
    assertRejected(
        QUEUE,
        new ExecuteMessage.ResultAcknowledged("1.1#other"),
        new ExecuteMessage.Activate("q", "claim", "1.1#other", ClassAd.EMPTY),
        new ExecuteMessage.Release("other", "claim"),
        new ExecuteMessage.QueueLost("other"),
        new ManagerMessage.LimitsInUse("other", Map.of(), 0),
        new ManagerMessage.Advertise(
            "queue q", List.of(ClassAd.parse("[MyType = \"Scheduler\"; Name = \"other\"]"))));
  }
}
