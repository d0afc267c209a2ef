package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.manager.Accountant;
import kuntur.pool.JobId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Fifty users on a thousand machines, for a whole day. */
@EnabledIfSystemProperty(named = "kuntur.slow", matches = "true")
class LargePoolTest extends SimulatedPoolFixture {
  private static final int HOURS = 24;
  private static final int USER_COUNT = 50;
  private static final int CORE_COUNT = 4000;
  private static final int MAX_JOB_SECONDS = 7200;

  /**
   * In the steady state, shares are inversely proportional to priorities, which converge to the
   * shares times the factors.
   */
  private static double getExpectedShare(int user) {
    return 1 / Math.sqrt(1000.0 * (1 + user % 4));
  }

  @Test
  void sharesMatchFormulaWithFullUtilizationAndNoPreemptionLoop() {
    String policy =
        "PRIORITY_HALFLIFE = 1800\nPREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio";
    pool = new SimulatedPool(scheduler, policy, 1);
    pool.addMachines("small", 980, "NUM_CPUS = 3");
    pool.addMachines("large", 20, "NUM_CPUS = 53\nMEMORY = 65536");
    for (int user = 0; user < USER_COUNT; user++) {
      setAccountValue("u" + user, Accountant.AccountSetting.FACTOR, 1000 * (1 + user % 4));
      int maxSeconds = MAX_JOB_SECONDS / (1 + user % 3);
      submitJobs(
          "u" + user,
          "+SimSeconds = 60 + random(%d)\nqueue %d"
              .formatted(maxSeconds - 60, 200 + HOURS * 220 * (1 + user % 3)));
    }
    advanceSeconds(3 * 3600);

    JobId wide = submitJobs("wide", "request_cpus = 32\n+SimSeconds = 60\nqueue");
    double[] slotSamplesByUser = new double[USER_COUNT];
    for (int sample = 0; sample < (HOURS - 3) * 12; sample++) {
      advanceSeconds(300);
      List<ClassAd> claimed = querySlots("RemoteSubmitter =!= undefined");
      assertThat(claimed.stream().mapToLong(slot -> slot.getLong("Cpus", 0)).sum())
          .isGreaterThan(CORE_COUNT * 95 / 100);
      claimed.stream()
          .map(slot -> slot.getString("RemoteSubmitter", ""))
          .filter(name -> name.startsWith("u"))
          .forEach(name -> slotSamplesByUser[Integer.parseInt(name.replaceAll("\\D", ""))]++);
    }

    double samplesPerShare =
        Arrays.stream(slotSamplesByUser).sum()
            / IntStream.range(0, USER_COUNT).mapToDouble(LargePoolTest::getExpectedShare).sum();
    double maxRelativeError =
        IntStream.range(0, USER_COUNT)
            .mapToDouble(user ->
                Math.abs(slotSamplesByUser[user] / (samplesPerShare * getExpectedShare(user)) - 1))
            .max()
            .orElseThrow();
    long maxVacates =
        pool.getStore().getHistory().stream()
            .mapToLong(record -> record.job().getLong("NumVacates", 0))
            .max()
            .orElseThrow();
    long waitSeconds =
        findJob(wide).getLong("JobStartDate", Long.MAX_VALUE) - findJob(wide).getLong("QDate", 0);
    System.out.printf(
        "%d hours, %d attempts: worst share off by %.1f%%, at most %d preemptions of a job, wide job waited %d s%n",
        HOURS,
        pool.getStore().getHistory().size(),
        100 * maxRelativeError,
        maxVacates,
        waitSeconds);
    assertThat(maxRelativeError).isLessThan(0.03);
    assertThat(maxVacates).isLessThanOrEqualTo(3);
    assertThat(waitSeconds).isLessThanOrEqualTo(MAX_JOB_SECONDS);
  }
}
