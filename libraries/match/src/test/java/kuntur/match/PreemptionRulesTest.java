package kuntur.match;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.config.Config;
import kuntur.match.fairshare.SubmitterEntitlement;
import kuntur.pool.messaging.ManagerMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PreemptionRulesTest {
  private static final int SLOT_COUNT = 600;

  private static int getRunTime(int slot) {
    return slot * 7 % SLOT_COUNT;
  }

  private static ClassAd createSlot(int number) {
    return ClassAd.parse(
            "[State = \"Claimed\"; Requirements = true; Cpus = 1; RemoteOwner = \"x\"]")
        .with("Name", "" + number)
        .with("ClaimName", "" + number)
        .with("RemoteSubmitter", "holder" + number % 2)
        .with("TotalJobRunTime", getRunTime(number));
  }

  /** Returns the slots that 60 jobs match, in order. Each job is in its own autocluster. */
  private static List<Integer> matchSlots(Matchmaker matchmaker, String worstPriorityClaimant) {
    ClassAd job = ClassAd.parse("[Requirements = true; Sign = -1]");
    matchmaker.setDemand(
        "queue",
        "ann",
        IntStream.range(0, 60)
            .mapToObj(autoclusterId -> new ManagerMessage.Request(autoclusterId, job, 1, 0))
            .toList(),
        List.of());
    List<SlotMatch> matches =
        matchmaker
            .negotiate(name ->
                new SubmitterEntitlement(
                    name.equals("ann") ? 1 : name.equals(worstPriorityClaimant) ? 200 : 100,
                    0,
                    Double.POSITIVE_INFINITY))
            .matches();
    matches.forEach(match -> matchmaker.completeMatch(match, false));
    matchmaker.setDemand("queue", "ann", List.of(), List.of());
    return matches.stream().map(match -> Integer.valueOf(match.getSlotName())).toList();
  }

  @Test
  void slotDeniedToOneJobRemainsAvailableToAnother() {
    Config config = Config.of("PREEMPTION_REQUIREMENTS = TotalJobRunTime > 99 && TARGET.IsUrgent");
    Matchmaker matchmaker =
        new Matchmaker(MatchPolicy.from(config), Evaluator.SYSTEM, InstantSource.system());
    IntStream.range(0, SLOT_COUNT)
        .forEach(number -> matchmaker.putSlot("m" + number, createSlot(number), Optional.empty()));
    ClassAd job = ClassAd.parse("[Requirements = true]");
    matchmaker.setDemand(
        "queue",
        "ann",
        List.of(
            new ManagerMessage.Request(0, job, 1, 0),
            new ManagerMessage.Request(1, job.with("IsUrgent", true), 1, 0)),
        List.of());

    assertThat(
            matchmaker
                .negotiate(name ->
                    new SubmitterEntitlement(
                        name.equals("ann") ? 1 : 100, 0, Double.POSITIVE_INFINITY))
                .matches())
        .map(match ->
            match.getAutoclusterId()
                + " after "
                + getRunTime(Integer.parseInt(match.getSlotName())))
        .containsExactly("1 after 100");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-1", "TARGET.Sign", "Sign", "-SubmitterUserPrio"})
  void preemptsYoungestJobsOfWorstPriorityClaimantAsPrioritiesChange(String minusOne) {
    Config config =
        Config.of(
            "PREEMPTION_REQUIREMENTS = true\nPREEMPTION_RANK = RemoteUserPrio * 1000 + TotalJobRunTime * "
                + minusOne);
    Matchmaker matchmaker =
        new Matchmaker(MatchPolicy.from(config), Evaluator.SYSTEM, InstantSource.system());
    IntStream.range(0, SLOT_COUNT)
        .forEach(number -> matchmaker.putSlot("m" + number, createSlot(number), Optional.empty()));
    for (int worst : List.of(0, 1)) {
      assertThat(matchSlots(matchmaker, "holder" + worst))
          .isEqualTo(
              IntStream.range(0, SLOT_COUNT)
                  .boxed()
                  .filter(number -> number % 2 == worst)
                  .sorted(Comparator.comparingInt(PreemptionRulesTest::getRunTime))
                  .limit(60)
                  .toList());
    }
  }
}
