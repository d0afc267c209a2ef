package kuntur.execute.slot;

import java.util.List;
import java.util.regex.Pattern;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;

/**
 * The ads with which {@code START} accepted a job. While the job runs, {@code START} is evaluated
 * in the current ads, except that the attributes which running a job changes keep their values from
 * this snapshot. A job is therefore not moved for its own effect on them.
 *
 * @param slot the slot that accepted the job: the partitionable slot, for a new dynamic slot
 */
record StartSnapshot(ExecuteSlot slot, ClassAd slotAd, ClassAd jobAd) {
  /** The load averages, and the other slots' attributes that {@code STARTD_SLOT_ATTRS} names. */
  private static final Pattern FROZEN_SLOT_ATTRIBUTES =
      Pattern.compile("(?i)(Total)?(Condor)?LoadAvg|slot\\d+_.*");

  /** The status, the history of matches and starts, and the measured usage. */
  private static final Pattern FROZEN_JOB_ATTRIBUTES =
      Pattern.compile(
          "(?i)(Last)?JobStatus|EnteredCurrentStatus|CurrentHosts|ShadowBday|JobRunCount"
              + "|Num(Job|Shadow)(Starts|Matches)|Job(Last)?StartDate|JobCurrent.*|Activation.*"
              + "|Last(Match|Suspension)Time|TotalSuspensions|InitialWaitDuration"
              + "|(Last)?Remote(Host|SlotID|UserCpu|SysCpu|WallClockTime)|MachineAttr.*|MATCH_.*"
              + "|Cumulative(Remote|Suspension|Slot).*|Bytes(Sent|Recvd)|.*Provisioned|AssignedGPUs"
              + "|(ImageSize|ResidentSetSize|(Memory|Disk|Cpus)Usage)(_RAW)?");

  /**
   * The slot's ad as it would be without the job.
   *
   * @param commonAd the current attributes of {@link #slot} from configuration, sensors, scripts
   *     and commands
   */
  ClassAd buildSlotAd(ClassAd commonAd, long now) {
    // The top layer of slotAd has the state, the activity, the claim and the free resources.
    ClassAd.Builder ad =
        ClassAd.builder()
            .parent(restoreAttributes(commonAd, slotAd, FROZEN_SLOT_ATTRIBUTES))
            .setAll(slotAd.getOwnAttributes());
    long elapsedSeconds = now - slotAd.getLong(CommonAttributes.MY_CURRENT_TIME, now);
    for (String name :
        List.of(
            CommonAttributes.MY_CURRENT_TIME,
            MachineAttributes.ENTERED_CURRENT_STATE,
            MachineAttributes.ENTERED_CURRENT_ACTIVITY)) {
      ad.set(name, slotAd.getLong(name, now) + elapsedSeconds);
    }
    return ad.build();
  }

  /** The job's ad as it would be if it had not started. Edits since then are kept. */
  ClassAd buildJobAd(ClassAd currentJobAd) {
    return restoreAttributes(currentJobAd, jobAd, FROZEN_JOB_ATTRIBUTES);
  }

  private static ClassAd restoreAttributes(ClassAd current, ClassAd snapshot, Pattern names) {
    ClassAd.Builder restored = current.toBuilder();
    current.forEach((name, _) -> {
      if (names.matcher(name).matches()) {
        restored.remove(name);
      }
    });
    snapshot.forEach((name, value) -> {
      if (names.matcher(name).matches()) {
        restored.set(name, value);
      }
    });
    return restored.build();
  }
}
