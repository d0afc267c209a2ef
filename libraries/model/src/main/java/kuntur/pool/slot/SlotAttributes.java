package kuntur.pool.slot;

import java.util.List;
import java.util.stream.Stream;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;

/** Lists of slot attributes that several modules use. */
public final class SlotAttributes {
  /** The policy expressions that control a job's execution, in lifecycle order. */
  public static final List<String> POLICY_EXPRESSIONS =
      List.of(
          MachineAttributes.START,
          CommonAttributes.RANK,
          MachineAttributes.IS_OWNER,
          MachineAttributes.WANT_SUSPEND,
          MachineAttributes.SUSPEND,
          MachineAttributes.CONTINUE,
          MachineAttributes.PREEMPT,
          MachineAttributes.WANT_HOLD,
          MachineAttributes.WANT_VACATE,
          MachineAttributes.KILL,
          MachineAttributes.MAX_JOB_RETIREMENT_TIME,
          MachineAttributes.MACHINE_MAX_VACATE_TIME);

  /**
   * The knobs that become attributes of the same name: the policy expressions and related settings.
   */
  public static final List<String> POLICY_KNOBS =
      Stream.concat(
              POLICY_EXPRESSIONS.stream(),
              Stream.of(
                  MachineAttributes.WANT_HOLD_REASON,
                  MachineAttributes.WANT_HOLD_SUBCODE,
                  MachineAttributes.CLAIM_WORKLIFE,
                  MachineAttributes.CPU_BUSY))
          .toList();

  /** What a machine samples: the load, the keyboard and the time of day. */
  public static final List<String> SAMPLED_ATTRIBUTES =
      List.of(
          MachineAttributes.LOAD_AVG,
          MachineAttributes.TOTAL_LOAD_AVG,
          MachineAttributes.CONDOR_LOAD_AVG,
          MachineAttributes.TOTAL_CONDOR_LOAD_AVG,
          MachineAttributes.KEYBOARD_IDLE,
          MachineAttributes.CONSOLE_IDLE,
          MachineAttributes.CLOCK_MIN,
          MachineAttributes.CLOCK_DAY,
          MachineAttributes.CPU_BUSY_TIME,
          MachineAttributes.CPU_IS_BUSY);

  private SlotAttributes() {}
}
