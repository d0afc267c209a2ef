package kuntur.pool.slot;

import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;

/** Computes how long a job may keep running after its eviction has been requested. */
public final class RetirementTime {

  private RetirementTime() {}

  /** The seconds of retirement that are left. A job may shorten its time, but not lengthen it. */
  public static long computeRemainingSeconds(
      ClassAd slot, ClassAd job, long runSeconds, Evaluator evaluator) {
    double slotSeconds =
        evaluator
            .evaluate(MachineAttributes.MAX_JOB_RETIREMENT_TIME, slot, job)
            .asDouble()
            .orElse(0);
    double jobSeconds =
        job.has(MachineAttributes.MAX_JOB_RETIREMENT_TIME)
            ? evaluator
                .evaluate(MachineAttributes.MAX_JOB_RETIREMENT_TIME, job, slot)
                .asDouble()
                .orElse(slotSeconds)
            : slotSeconds;
    return Math.max(0, (long) Math.min(slotSeconds, jobSeconds) - runSeconds);
  }

  /**
   * Returns the seconds between the soft kill signal and SIGKILL. A job may extend them up to its
   * remaining retirement time.
   */
  public static long computeVacateSeconds(
      ClassAd slot, ClassAd job, long remainingSeconds, Evaluator evaluator) {
    long slotSeconds =
        (long)
            evaluator
                .evaluate(MachineAttributes.MACHINE_MAX_VACATE_TIME, slot, job)
                .asDouble()
                .orElse(0);
    String jobAttribute =
        job.has(JobAttributes.JOB_MAX_VACATE_TIME)
            ? JobAttributes.JOB_MAX_VACATE_TIME
            : "KillSigTimeout";
    long jobSeconds =
        job.has(jobAttribute)
            ? (long)
                evaluator.evaluate(jobAttribute, job, slot).asDouble().orElse((double) slotSeconds)
            : slotSeconds;
    return Math.max(0, Math.min(jobSeconds, Math.max(slotSeconds, remainingSeconds)));
  }
}
