package kuntur.web.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import kuntur.classad.ClassAd;
import org.junit.jupiter.api.Test;

class PoolAggregatesTest {
  private static ClassAd createAccountingAd(String name, double priority, String group) {
    return ClassAd.EMPTY
        .with("Name", name)
        .with("Priority", priority)
        .with("AccountingGroup", group);
  }

  private static ClassAd createSubmitterAd(String name, String state) {
    return ClassAd.EMPTY.with("Name", name).with(state + "Jobs", 5);
  }

  @Test
  void sharesAreInverseToPriorityWithinGroupQuota() {
    List<ClassAd> accounts =
        List.of(
            createAccountingAd("ann", 500, "<none>"),
            createAccountingAd("bob", 1500, "<none>"),
            createAccountingAd("cy", 500, "<none>"),
            createAccountingAd("lab.di", 900, "lab"),
            ClassAd.EMPTY.with("Name", "lab").with("EffectiveQuota", 20));
    List<ClassAd> submitterAds =
        List.of(
            createSubmitterAd("ann", "Idle"),
            createSubmitterAd("bob", "Running"),
            createSubmitterAd("cy", "Held"),
            createSubmitterAd("lab.di", "Idle"));
    assertThat(PoolSnapshot.computeUsage(accounts, submitterAds, 100))
        .extracting(PoolSnapshot.Usage::name, usage -> Math.round(usage.share()))
        .containsExactly(
            tuple("ann", 60L), tuple("bob", 20L), tuple("cy", 0L), tuple("lab.di", 20L));
  }

  @Test
  void historyIsDownsampledAndRetainedForOneDay() {
    SampleHistory history = new SampleHistory();
    long end = 2 * SampleHistory.RETENTION.toSeconds();
    for (long time = 0; time < end; time += 5) {
      history.addSample(new PoolSnapshot.Sample(time, Map.of(), Map.of()));
    }
    PoolSnapshot.Sample now = new PoolSnapshot.Sample(end, Map.of(), Map.of());

    List<PoolSnapshot.Sample> samples = history.getSamplesEndingWith(now, Duration.ofDays(2));
    assertThat(samples)
        .hasSizeBetween(SampleHistory.MAX_POINTS / 2, SampleHistory.MAX_POINTS + 2)
        .endsWith(now);
    assertThat(samples.getFirst().time()).isEqualTo(end - 5 - SampleHistory.RETENTION.toSeconds());
    assertThat(history.getSamplesEndingWith(now, Duration.ofMinutes(1))).hasSize(13);
  }
}
