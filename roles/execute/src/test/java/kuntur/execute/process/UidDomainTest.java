package kuntur.execute.process;

import static org.assertj.core.api.Assertions.assertThat;

import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.execute.process.UidDomain.Trust;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UidDomainTest {
  @ParameterizedTest
  @CsvSource({
    "ann@other.org, own, false, ANY_ACCOUNT",
    "ann@LAB.org, ap.lab.org, false, PERSONAL_ACCOUNTS",
    "ann@lab.org, main@, false, PERSONAL_ACCOUNTS",
    "ann@lab.org, ap.biolab.org, false, NONE",
    "ann@lab.org, ap.biolab.org, true, PERSONAL_ACCOUNTS",
    "ann@other.org, ap.lab.org, true, NONE"
  })
  void trustDependsOnTheDomainAndTheQueueHost(
      String user, String queue, boolean trustUidDomain, Trust expected) {
    UidDomain domain =
        UidDomain.from(Config.of("UID_DOMAIN = lab.org\nTRUST_UID_DOMAIN = " + trustUidDomain));
    assertThat(domain.computeTrust(ClassAd.EMPTY.with("User", user), queue, "own"))
        .isEqualTo(expected);
  }
}
