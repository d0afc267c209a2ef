package kuntur.execute.process;

import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.os.ProcessExit;
import kuntur.pool.HoldOrEvictReason;

/** A command that runs on the execute machine before or after the job's executable. */
enum JobScript {
  PRE("Pre", HoldOrEvictReason.PRE_SCRIPT_FAILED),
  POST("Post", HoldOrEvictReason.POST_SCRIPT_FAILED);

  /** Starts the names of its attributes, such as {@code PreCmd} and {@code PreArguments}. */
  final String prefix;

  private final int holdCode;

  JobScript(String prefix, int holdCode) {
    this.prefix = prefix;
    this.holdCode = holdCode;
  }

  String getCommand(ClassAd job) {
    return job.getString(prefix + "Cmd", "");
  }

  boolean isRequestedBy(ClassAd job) {
    return !getCommand(job).isEmpty();
  }

  /** Returns the attributes that record {@code exit}. */
  ClassAd describeExit(ProcessExit exit) {
    return ClassAd.builder()
        .set(prefix + "CmdExitBySignal", exit.isSignaled())
        .set(prefix + (exit.isSignaled() ? "CmdExitSignal" : "CmdExitCode"), exit.codeOrSignal())
        .build();
  }

  /** Returns the hold cause, if the job names an exit for this script and {@code exit} differs. */
  Optional<HoldOrEvictReason> findFailure(ClassAd job, ProcessExit exit) {
    return ExpectedExit.read(job, prefix)
        .filter(expected -> !expected.matches(exit))
        .map(expected ->
            new HoldOrEvictReason(
                holdCode,
                "%s script failed: %s %s, but Success%sExit%s is %d"
                    .formatted(
                        prefix,
                        getCommand(job),
                        exit.describe(),
                        prefix,
                        expected.bySignal() ? "Signal" : "Code",
                        expected.number())));
  }
}
