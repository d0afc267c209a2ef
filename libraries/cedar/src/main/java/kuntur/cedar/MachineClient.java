package kuntur.cedar;

import java.io.IOException;
import java.util.Map;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.VacateMode;

/** Client for an execute machine. */
public final class MachineClient {
  /** HTCondor's {@code HowFast} code for each vacate mode of a drain. */
  public static final Map<VacateMode, Long> DRAIN_SPEEDS =
      Map.of(VacateMode.GRACEFUL, 0L, VacateMode.QUICK, 10L, VacateMode.FAST, 20L);

  private final PoolClient pool;

  MachineClient(PoolClient pool) {
    this.pool = pool;
  }

  /** Sets attributes on every slot, until the machine's role restarts. */
  public void updateMachineAd(ClassAd attributes) throws IOException {
    pool.exchangeAds(
        ServiceType.STARTD,
        CommandCodes.MACHINE_AD_COMMAND,
        attributes.with(ProtocolAttributes.COMMAND, "CA_UPDATE_MACHINE_AD"));
  }

  /** Vacates the job in {@code slotName}, or the jobs in all slots if it is empty. */
  public void vacate(String slotName, boolean fast) throws IOException {
    if (slotName.isEmpty()) {
      pool.sendCommand(
          ServiceType.STARTD, fast ? CommandCodes.VACATE_ALL_FAST : CommandCodes.VACATE_ALL_CLAIMS);
    } else {
      pool.sendCommand(
          ServiceType.STARTD,
          fast ? CommandCodes.VACATE_CLAIM_FAST : CommandCodes.VACATE_CLAIM,
          slotName);
    }
  }

  /** Starts draining the machine, and returns the request id. */
  public String drain(VacateMode vacateMode, String reason, boolean resumeOnCompletion)
      throws IOException {
    ClassAd.Builder request =
        ClassAd.builder()
            .set(ProtocolAttributes.HOW_FAST, DRAIN_SPEEDS.getOrDefault(vacateMode, 0L));
    request
        .set(MachineAttributes.DRAIN_REASON, reason)
        .set(ProtocolAttributes.RESUME_ON_COMPLETION, resumeOnCompletion ? 1 : 0);
    return requireSuccess(
            pool.exchangeAds(ServiceType.STARTD, CommandCodes.DRAIN_JOBS, request.build()))
        .getString(ProtocolAttributes.REQUEST_ID, "");
  }

  public void cancelDrain() throws IOException {
    requireSuccess(
        pool.exchangeAds(ServiceType.STARTD, CommandCodes.CANCEL_DRAIN_JOBS, ClassAd.EMPTY));
  }

  /**
   * Runs a cron script of the machine or the queue to completion. Returns its errors, or "" if
   * there were none.
   */
  public String runScript(String name) throws IOException {
    return pool.exchangeAds(
            ServiceType.MASTER,
            CommandCodes.RUN_SCRIPT,
            ClassAd.EMPTY.with(CommonAttributes.NAME, name))
        .getString(ProtocolAttributes.PROBLEMS, "");
  }

  private static ClassAd requireSuccess(ClassAd response) {
    if (!response.getBoolean(ProtocolAttributes.RESULT, false)) {
      throw new Refusal(
          ErrorCode.UNKNOWN,
          response.getString(ProtocolAttributes.ERROR_STRING, "the machine refused"));
    }
    return response;
  }
}
