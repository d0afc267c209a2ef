package kuntur.manager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.manager.Accountant.AccountSetting;
import kuntur.match.fairshare.SubmitterEntitlement;
import kuntur.pool.Refusal;
import org.junit.jupiter.api.Test;

class AccountantTest extends ManagerFixture {
  private final ManagerSettings settings =
      createSettings("PRIORITY_HALFLIFE = 100\nGROUP_NAMES = bio\nGROUP_PRIO_FACTOR_bio = 10");
  private int changeCount;
  private final Accountant accountant = createAccountant();

  private Accountant createAccountant() {
    return new Accountant(loop, store, () -> settings, () -> changeCount++);
  }

  private static double getValue(Accountant source, String attribute) {
    List<ClassAd> ads = source.createAccountingAds(List.of());
    assertThat(ads).hasSize(1);
    return ads.getFirst().getDouble(attribute, Double.NaN);
  }

  @Test
  void priorityClosesHalfTheGapToTheWeightInUseInEachHalfLife() {
    accountant.recordUsageChange("ana@x", 8.5, 1);
    loop.advanceSeconds(100);
    assertThat(accountant.getEntitlement("ana@x").priority()).isCloseTo(4500, within(1e-6));
    accountant.recordUsageChange("ana@x", 8.5, -1);
    loop.advanceSeconds(100);
    assertThat(accountant.getEntitlement("ana@x").priority()).isCloseTo(2250, within(1e-6));
    loop.advanceSeconds(10_000);
    assertThat(accountant.getEntitlement("ana@x").priority()).isEqualTo(500);
  }

  @Test
  void usageAccumulatesOnlyWhileSlotsAreClaimed() {
    accountant.recordUsageChange("ana@x", 4, 1);
    accountant.recordUsageChange("ana@x", 2, 1);
    loop.advanceSeconds(10);
    accountant.recordUsageChange("ana@x", 4, -1);
    loop.advanceSeconds(10);
    accountant.recordUsageChange("ana@x", 2, -1);
    loop.advanceSeconds(1000);
    assertThat(getValue(accountant, "AccumulatedUsage")).isEqualTo(30);
    assertThat(getValue(accountant, "WeightedAccumulatedUsage")).isEqualTo(80);
    assertThat(loop.getTaskCount()).as("scheduled saves").isZero();
  }

  @Test
  void theUsageOfALongClaimIsSavedEachMinute() {
    accountant.recordUsageChange("ana@x", 1, 1);
    loop.advanceSeconds(150);
    Accountant restarted = createAccountant();
    assertThat(getValue(restarted, "AccumulatedUsage")).isEqualTo(120);
    assertThat(getValue(restarted, "ResourcesUsed")).isZero();
  }

  @Test
  void settingsAreSavedImmediatelyAndNotifyTheListener() {
    accountant.setValue("ana@x", AccountSetting.FACTOR, 2).join();
    accountant.setValue("ana@x", AccountSetting.PRIORITY, 7).join();
    accountant.setValue("ana@x", AccountSetting.FLOOR, 3).join();
    accountant.setValue("ana@x", AccountSetting.CEILING, 9).join();
    assertThat(changeCount).isEqualTo(4);
    assertThat(createAccountant().getEntitlement("ana@x"))
        .isEqualTo(new SubmitterEntitlement(14, 3, 9));
    accountant.setValue("ana@x", AccountSetting.CEILING, 0).join();
    assertThat(createAccountant().getEntitlement("ana@x").ceiling()).isInfinite();
  }

  @Test
  void theDefaultFactorDependsOnTheGroupAndOnNiceUser() {
    assertThat(List.of("ana@x", "bio.ana@x", "nice-user.ana@x"))
        .map(submitter -> accountant.getEntitlement(submitter).priority())
        .containsExactly(500.0, 5.0, 5e9);
    assertThat(accountant.getSubmitters()).isEmpty();
  }

  @Test
  void deletingAnAccountKeepsItsClaims() {
    accountant.recordUsageChange("ana@x", 2, 1);
    accountant.setValue("bo@x", AccountSetting.FACTOR, 2).join();
    loop.advanceSeconds(100);
    accountant.deleteAccount("ana@x").join();
    accountant.deleteAccount("bo@x").join();
    loop.advanceSeconds(5);
    assertThat(getValue(accountant, "WeightedAccumulatedUsage")).isEqualTo(10);
    assertThat(createAccountant().getSubmitters()).containsExactly("ana@x");
  }

  @Test
  void invalidRequestsAreRejectedAndChangeNothing() {
    assertThatThrownBy(() -> accountant.setValue("ana@x", AccountSetting.FACTOR, 0.5).join())
        .isInstanceOf(Refusal.class);
    assertThatThrownBy(() -> accountant.setValue("ana@x", AccountSetting.FLOOR, Double.NaN).join())
        .isInstanceOf(Refusal.class);
    assertThatThrownBy(() -> accountant.deleteAccount("ana@x").join())
        .hasMessageContaining("no record");
    assertThat(accountant.getSubmitters()).isEmpty();
  }
}
