package kuntur.pool;

import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;

/** The values of a job's {@code JobStatus}, in HTCondor's order. */
public enum JobStatus {
  IDLE(1, 'I'),
  RUNNING(2, 'R'),
  REMOVED(3, 'X'),
  COMPLETED(4, 'C'),
  HELD(5, 'H'),
  TRANSFERRING_OUTPUT(6, '>'),
  SUSPENDED(7, 'S');

  private static final JobStatus[] ALL = values();

  public final int code;
  public final char letter;

  JobStatus(int code, char letter) {
    this.code = code;
    this.letter = letter;
  }

  public static JobStatus of(ClassAd job) {
    long code = job.getLong(JobAttributes.JOB_STATUS, IDLE.code);
    return code >= 1 && code <= ALL.length ? ALL[(int) code - 1] : IDLE;
  }

  public boolean isTerminal() {
    return this == REMOVED || this == COMPLETED;
  }

  /** Whether the job has a slot and nobody has asked for it to be held or removed. */
  public boolean isActive() {
    return this == RUNNING || this == SUSPENDED || this == TRANSFERRING_OUTPUT;
  }
}
