package kuntur.match;

import java.util.List;
import kuntur.classad.attributes.MachineAttributes;

/** The matches and claim revocations of one negotiation cycle. */
public record NegotiationResult(List<SlotMatch> matches, List<Revocation> revocations) {
  /** A claim that must not be reused for another job. */
  public record Revocation(String queue, String claimId) {
    static Revocation of(PoolSlot slot) {
      return new Revocation(
          slot.reportedAd.getString(MachineAttributes.REMOTE_SCHEDD_NAME, ""), slot.claimId);
    }
  }
}
