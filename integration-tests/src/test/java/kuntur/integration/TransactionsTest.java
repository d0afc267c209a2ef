package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import kuntur.cedar.PoolClient;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import org.junit.jupiter.api.Test;

/**
 * One transaction that both edits and submits jobs, which is possible only through the wire
 * protocol.
 */
class TransactionsTest extends AbstractPoolTest {
  @Test
  void anEditAndASubmissionCommitAtomically() throws IOException {
    pool.start("SUBMIT_REQUIREMENT_NAMES = Fair\nSUBMIT_REQUIREMENT_Fair = Unfair =!= true");
    pool.submitJob("executable = /bin/true\nhold = true\nqueue");

    assertThat(editAndSubmit("Colour", "Unfair = true")).isNegative();
    assertThat(editAndSubmit("Owner", "")).isNegative();
    assertThat(pool.runSuccessfully("condor_q", "-af", "Colour")).isEqualTo("undefined\n");

    assertThat(editAndSubmit("Colour", "")).isZero();
    assertThat(pool.runSuccessfully("condor_q", "-af", "Colour")).isEqualTo("red\nundefined\n");
  }

  /** Returns the result of the commit. */
  private long editAndSubmit(String editedAttribute, String newJobAttributes) throws IOException {
    try (CedarStream stream =
        PoolClient.forLocalPool(Config.load(pool.env, pool.workDirectory))
            .openStream(ServiceType.SCHEDD, CommandCodes.MANAGE_QUEUE)) {
      stream
          .putLong(CommandCodes.SET_BY_CONSTRAINT)
          .putString("true")
          .putString("\"red\"")
          .putString(editedAttribute);
      assertThat(stream.endMessage().receiveLong()).isOne();
      long cluster = stream.putLong(CommandCodes.NEW_CLUSTER).endMessage().receiveLong();
      stream
          .putLong(CommandCodes.CLUSTER_AD)
          .putAd(ClassAd.parse("[JobUniverse = 5; JobStatus = 5; " + newJobAttributes + "]"))
          .endMessage();
      assertThat(stream.putLong(CommandCodes.NEW_PROC).putLong(cluster).endMessage().receiveLong())
          .isZero();
      return stream.putLong(CommandCodes.COMMIT).endMessage().getLong();
    }
  }
}
