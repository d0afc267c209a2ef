package kuntur.manager;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.match.Matchmaker;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.QueueMessage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NegotiatorTest extends ManagerFixture {
  private final ManagerSettings settings = createSettings("");
  private final Matchmaker matchmaker =
      new Matchmaker(settings.policy(), loop.getEvaluator(), loop);
  private final Negotiator negotiator =
      new Negotiator(
          loop, messageBus, matchmaker, new Accountant(loop, store, () -> settings, () -> {}));

  @BeforeEach
  void connectQueueAndMachine() {
    negotiator.handleQueueConnected(QUEUE);
    putSlot("a", createFreeSlot("a"));
  }

  private void putSlot(String machine, ClassAd slot) {
    matchmaker.putSlot(machine, slot, Optional.empty());
    negotiator.scheduleCycle();
  }

  @Test
  void demandThatWasCountedBeforeAMatchIsNotMatchedTwice() {
    putSlot("b", createFreeSlot("b"));
    negotiator.handleDemand(createDemand("ana", JOB, 1, 0));
    assertThat(takeMatches()).map(QueueMessage.Match::number).containsExactly(1L);
    negotiator.handleDemand(createDemand("ana", JOB, 1, 0));
    assertThat(takeMatches()).isEmpty();
    negotiator.handleDemand(createDemand("ana", JOB, 1, 1));
    assertThat(takeMatches()).map(QueueMessage.Match::machine).containsExactly("b");
  }

  @Test
  void aDeclinedSlotIsMatchedAgainImmediatelyAndARejectedOneAfterASecond() {
    negotiator.handleDemand(createDemand("ana", JOB, 3, 0));
    negotiator.completeMatch(takeMatches().getFirst().claim(), false);
    negotiator.completeMatch(takeMatches().getFirst().claim(), true);
    assertThat(takeMatches()).isEmpty();
    loop.advanceSeconds(1);
    assertThat(takeMatches()).hasSize(1);
  }

  @Test
  void aMatchWithoutAResponseReleasesItsSlotAfterTheTimeout() {
    negotiator.handleDemand(createDemand("ana", JOB, 2, 0));
    assertThat(takeMatches()).hasSize(1);
    loop.advanceSeconds(59);
    assertThat(takeMatches()).isEmpty();
    loop.advanceSeconds(2);
    assertThat(takeMatches()).hasSize(1);
  }

  @Test
  void aLostQueuesMatchesAndDemandAreDroppedAndItsNumbersRestart() {
    negotiator.handleDemand(createDemand("ana", JOB, 2, 0));
    takeMatches();
    negotiator.handleQueueDisconnected(QUEUE);
    negotiator.handleDemand(createDemand("ana", JOB, 2, 0));
    assertThat(takeMatches()).isEmpty();
    negotiator.handleQueueConnected(QUEUE);
    negotiator.handleDemand(createDemand("bo", JOB, 1, 0));
    assertThat(takeMatches())
        .map(match -> match.submitter() + match.number())
        .containsExactly("bo1");
  }

  @Test
  void onlyALostMachinesMatchesAreCompletedWithoutTheTimeout() {
    putSlot("b", createFreeSlot("b"));
    negotiator.handleDemand(createDemand("ana", JOB, 4, 0));
    assertThat(takeMatches()).hasSize(2);
    negotiator.handleMachineDisconnected("a");
    assertThat(takeMatches()).map(QueueMessage.Match::machine).containsExactly("a");
  }

  @Test
  void aRequirementThatReadsTheClockIsEvaluatedAgain() {
    Expr requirement = Expr.parse("time() >= " + (loop.getEpochSeconds() + 10));
    negotiator.handleDemand(createDemand("ana", JOB.with("Requirements", requirement), 1, 0));
    loop.advanceSeconds(9);
    assertThat(takeMatches()).isEmpty();
    loop.advanceSeconds(1);
    assertThat(takeMatches()).hasSize(1);
  }

  @Test
  void queuesAreNotifiedOfANewSignificantAttribute() {
    putSlot("b", createFreeSlot("b").with("Requirements", Expr.parse("TARGET.Project == 1")));
    loop.advanceSeconds(0);
    assertThat(
            messageBus
                .takeMessages(QUEUE, QueueMessage.SignificantAttributes.class)
                .getLast()
                .names())
        .anyMatch("Project"::equalsIgnoreCase);
  }

  @Test
  void eachPageOfDemandIsRequestedOnceWhileASlotIsFree() {
    List<ManagerMessage.Request> requests =
        List.of(new ManagerMessage.Request(1, JOB.with("Requirements", false), 1, 0));
    negotiator.handleDemand(new ManagerMessage.Demand(QUEUE, "ana", requests, 0, 3, 0));
    loop.advanceSeconds(1);
    for (int page = 1; page <= 3; page++) {
      assertThat(messageBus.takeMessages(QUEUE, QueueMessage.NextPage.class)).hasSize(1);
      negotiator.handleDemand(new ManagerMessage.Demand(QUEUE, "ana", requests, page % 3, 3, 0));
      loop.advanceSeconds(0);
    }
    loop.advanceSeconds(30);
    assertThat(messageBus.takeMessages(QUEUE, QueueMessage.NextPage.class)).isEmpty();
  }
}
