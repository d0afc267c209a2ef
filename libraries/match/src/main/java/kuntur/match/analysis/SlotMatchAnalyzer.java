package kuntur.match.analysis;

import java.util.List;
import java.util.Locale;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.JobId;
import kuntur.pool.MatchAnalysis;

/** Analyzes one slot against the idle jobs. */
public final class SlotMatchAnalyzer {
  private SlotMatchAnalyzer() {}

  public static MatchAnalysis analyzeSlot(
      ClassAd slot, List<ClassAd> idleJobs, Evaluator evaluator) {
    ClauseStatistics statistics = new ClauseStatistics("slot", "job");
    idleJobs.forEach(job -> statistics.add(AdPairEvaluation.of(slot, job, evaluator)));
    MatchAnalysis.MatchAvailability availability = MatchAnalysis.MatchAvailability.LATER;
    String summary;
    if (slot.has(MachineAttributes.REMOTE_SUBMITTER)) {
      summary =
          "is %s and %s, with job %s of %s"
              .formatted(
                  getLowercaseString(slot, MachineAttributes.STATE),
                  getLowercaseString(slot, MachineAttributes.ACTIVITY),
                  slot.getString(MachineAttributes.JOB_ID, "(none yet)"),
                  slot.getString(MachineAttributes.REMOTE_SUBMITTER, ""));
      summary +=
          slot.has(MachineAttributes.PREEMPTING_SUBMITTER)
              ? "; a job of "
                  + slot.getString(MachineAttributes.PREEMPTING_SUBMITTER, "")
                  + " is next"
              : "";
    } else if (slot.has(MachineAttributes.DRAINING)) {
      summary =
          "takes no job: its machine is draining ("
              + slot.getString(MachineAttributes.DRAIN_REASON, "")
              + "). condor_drain -cancel ends that";
    } else if (slot.getBoolean(MachineAttributes.PARTITIONABLE_SLOT, false)
        && slot.getLong(MachineAttributes.CPUS, 0) == 0) {
      summary =
          "has allocated all its cores to "
              + slot.getLong(MachineAttributes.NUM_DYNAMIC_SLOTS, 0)
              + " jobs";
    } else if (idleJobs.isEmpty()) {
      summary = "is unused because no job is idle";
    } else if (statistics.matchingAds.isEmpty()) {
      availability =
          statistics.permanentFailureCount == statistics.totalCount
              ? MatchAnalysis.MatchAvailability.NEVER
              : availability;
      summary = "matches no idle job: " + statistics.describeWorstClause();
    } else {
      availability = MatchAnalysis.MatchAvailability.NOW;
      summary =
          "fits "
              + statistics.formatCount(statistics.matchingAds.size(), statistics.totalCount)
              + "; kuntur why "
              + JobId.of(statistics.matchingAds.getFirst())
              + " says what that one waits for";
    }
    return new MatchAnalysis(
        availability,
        summary,
        List.of(),
        statistics.toCounts(statistics.matchingAds.size()),
        statistics.getClauses());
  }

  private static String getLowercaseString(ClassAd slot, String name) {
    return slot.getString(name, "").toLowerCase(Locale.ROOT);
  }
}
