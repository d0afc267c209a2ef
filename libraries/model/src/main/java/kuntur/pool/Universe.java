package kuntur.pool;

import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;

/** The values of a job's {@code JobUniverse} that Kuntur runs. Containers are vanilla jobs. */
public enum Universe {
  VANILLA(5),
  SCHEDULER(7),
  JAVA(10),
  PARALLEL(11),
  LOCAL(12);

  private static final Universe[] ALL = values();

  private final int code;

  Universe(int code) {
    this.code = code;
  }

  public static Optional<Universe> find(ClassAd job) {
    long code = job.getLong(JobAttributes.JOB_UNIVERSE, VANILLA.code);
    for (Universe universe : ALL) {
      if (universe.code == code) {
        return Optional.of(universe);
      }
    }
    return Optional.empty();
  }

  /** The universe of a job that a queue has accepted. */
  public static Universe of(ClassAd job) {
    return find(job).orElse(VANILLA);
  }

  /** Whether jobs run on the queue's own machine, with no slot. */
  public boolean isLocal() {
    return this == SCHEDULER || this == LOCAL;
  }
}
