package kuntur.cedar;

import kuntur.classad.ClassAd;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.VacateMode;

/**
 * A request to a machine's process to start, stop or restart its queue role, its execute role or
 * both.
 */
public record RoleControlRequest(
    Action action, VacateMode vacateMode, boolean includesQueue, boolean includesExecute) {
  /** The action to apply to the roles. */
  public enum Action {
    OFF,
    ON,
    RESTART
  }

  ClassAd toAd() {
    return ClassAd.builder()
        .set(ProtocolAttributes.ACTION, action.name())
        .set(ProtocolAttributes.VACATE_MODE, vacateMode.name())
        .set(ProtocolAttributes.QUEUE, includesQueue)
        .set(ProtocolAttributes.EXECUTE, includesExecute)
        .build();
  }

  public static RoleControlRequest of(ClassAd requestAd) {
    try {
      return new RoleControlRequest(
          Action.valueOf(requestAd.getString(ProtocolAttributes.ACTION, "")),
          VacateMode.valueOf(requestAd.getString(ProtocolAttributes.VACATE_MODE, "")),
          requestAd.getBoolean(ProtocolAttributes.QUEUE, false),
          requestAd.getBoolean(ProtocolAttributes.EXECUTE, false));
    } catch (IllegalArgumentException e) {
      throw new Refusal(
          ErrorCode.UNSUPPORTED,
          "the pool does not support this role control request; is it older than this tool?",
          e);
    }
  }
}
