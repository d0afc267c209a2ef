package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** {@code condor_userprio} on a pool with groups. */
class UserPrioTest extends AbstractPoolTest {
  @Test
  void floorsAndCeilingsApplyAndGroupsAreShownAsATree() throws IOException {
    pool.start(
        "UID_DOMAIN = x\nGROUP_NAMES = lab, lab.hep\nGROUP_QUOTA_lab = 4\nGROUP_QUOTA_DYNAMIC_lab.hep = 0.75");
    pool.runSuccessfully(
        "condor_userprio", "-setceiling", "lab.hep.ana@x", "2", "-setfloor", "lab.hep.ana@x", "1");
    pool.submitJob(
        "executable = /bin/sleep\narguments = 600\naccounting_group = lab.hep\naccounting_group_user = ana\nqueue 3");
    pool.waitUntil(
        "two jobs run",
        () -> pool.runSuccessfully("condor_userprio").matches("(?s).*users: 1 +2 .*"));
    assertThat(pool.runSuccessfully("kuntur", "why", "1.2")).contains("ceiling");
    assertThat(pool.runSuccessfully("condor_userprio", "-quotas"))
        .containsPattern(
            "\nlab +4.00 +4.00 +no +0\n  lab.hep +3.00 +0.75 +no +2\n    lab.hep.ana@x +2\n");
    assertThat(pool.runSuccessfully("condor_userprio", "-quotas", "-grouprollup"))
        .containsPattern("\nlab .* 2\n");
    assertThat(pool.runSuccessfully("condor_userprio", "-priority", "-flat"))
        .containsPattern("\nlab.hep.ana@x .* 2 +1 +2\n");

    pool.runSuccessfully("condor_userprio", "-setceiling", "lab.hep.ana@x", "-1");
    pool.awaitJob("1.2", "JobStatus == 2");
    assertThat(pool.runTool("condor_userprio", "-setceiling", "ana@x", "0").assertFailure())
        .contains("-1 for none");
  }
}
