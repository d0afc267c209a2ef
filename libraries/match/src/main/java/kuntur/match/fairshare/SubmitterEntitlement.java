package kuntur.match.fairshare;

/**
 * A submitter's entitlement. Amounts are sums of slot weights.
 *
 * @param priority the effective priority, to which the share is inversely proportional
 * @param floor the usage below which the submitter is served first
 */
public record SubmitterEntitlement(double priority, double floor, double ceiling) {
  public static final SubmitterEntitlement EQUAL =
      new SubmitterEntitlement(1, 0, Double.POSITIVE_INFINITY);
}
