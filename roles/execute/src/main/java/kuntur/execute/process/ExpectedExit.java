package kuntur.execute.process;

import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.os.ProcessExit;

/** The exit code or signal that a job's {@code Success...Exit...} attributes name. */
record ExpectedExit(boolean bySignal, long number) {
  /** Reads the attributes for {@code step}, which is Pre, Post or Checkpoint. */
  static Optional<ExpectedExit> read(ClassAd job, String step) {
    String prefix = "Success" + step + "Exit";
    if (!job.has(prefix + "Code") && !job.has(prefix + "Signal")) {
      return Optional.empty();
    }
    boolean bySignal = job.getBoolean(prefix + "BySignal", !job.has(prefix + "Code"));
    return Optional.of(
        new ExpectedExit(bySignal, job.getLong(prefix + (bySignal ? "Signal" : "Code"), -1)));
  }

  /** Whether {@code exit} means that the job has written a checkpoint and is to be restarted. */
  static boolean isCheckpoint(ClassAd job, ProcessExit exit) {
    return job.getBoolean(
            JobAttributes.WANT_FT_ON_CHECKPOINT,
            job.has(JobAttributes.SUCCESS_CHECKPOINT_EXIT_CODE))
        && read(job, "Checkpoint").filter(expected -> expected.matches(exit)).isPresent();
  }

  boolean matches(ProcessExit exit) {
    return exit.isSignaled() == bySignal && exit.codeOrSignal() == number;
  }
}
