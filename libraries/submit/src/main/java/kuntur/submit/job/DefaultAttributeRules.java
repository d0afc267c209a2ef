package kuntur.submit.job;

import java.util.List;
import java.util.Optional;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.MacroReader;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;

/** Rules for a job's default attributes, and for those that the site adds to every job. */
final class DefaultAttributeRules {
  private static final String COUNTER_ATTRIBUTES =
      "ExitStatus NumCkpts NumJobStarts NumJobCompletions NumRestarts NumSystemHolds CommittedTime"
          + " CommittedSlotTime CumulativeSlotTime TotalSuspensions LastSuspensionTime"
          + " CumulativeSuspensionTime CommittedSuspensionTime CurrentHosts JobPrio JobSubmitMethod";
  private static final String TIME_ATTRIBUTES =
      "RemoteWallClockTime RemoteUserCpu RemoteSysCpu CumulativeRemoteUserCpu CumulativeRemoteSysCpu";
  private static final int MIN_LEASE_SECONDS = 20;

  private DefaultAttributeRules() {}

  static void applyBaseAttributes(JobBuildContext job) {
    job.setAttribute(JobAttributes.CLUSTER_ID, job.clusterId);
    job.setAttribute(CommonAttributes.MY_TYPE, "Job");
    job.setAttribute(CommonAttributes.TARGET_TYPE, "Machine");
    job.setAttribute(JobAttributes.OWNER, job.config.getString("USERNAME").orElse(""));
    job.setAttribute(JobAttributes.Q_DATE, job.submitEnvironment.submitTime().getEpochSecond());
    job.setAttribute(
        CommonAttributes.CONDOR_VERSION,
        "$CondorVersion: " + MacroReader.LANGUAGE_VERSION + " Kuntur $");
    job.setAttribute(
        CommonAttributes.CONDOR_PLATFORM,
        job.config.expand("$(DOLLAR)CondorPlatform: $(ARCH)-$(OPSYS) $"));
    for (String counter : DelimitedLists.split(COUNTER_ATTRIBUTES)) {
      job.setAttribute(counter, 0);
    }
    for (String timeAttribute : DelimitedLists.split(TIME_ATTRIBUTES)) {
      job.setAttribute(timeAttribute, Expr.of(0.0));
    }
    job.setAttribute(JobAttributes.EXIT_BY_SIGNAL, false);
    job.setAttribute(JobAttributes.LEAVE_JOB_IN_QUEUE, false);
    job.setAttribute(JobAttributes.MIN_HOSTS, 1);
    job.setAttribute(JobAttributes.MAX_HOSTS, 1);
    if (!job.submitEnvironment.submitFile().isEmpty()) {
      job.setAttribute(JobAttributes.JOB_SUBMIT_FILE, job.submitEnvironment.submitFile());
    }
    applySiteAttributes(job, false);
  }

  /**
   * Sets the attributes that SUBMIT_ATTRS lists. If {@code overriding}, sets those prefixed with
   * {@code +} or {@code MY.}, which override commands; otherwise the rest.
   */
  static void applySiteAttributes(JobBuildContext job, boolean overriding) {
    for (String listKnob : List.of("SUBMIT_ATTRS", "SUBMIT_EXPRS", "SYSTEM_SUBMIT_ATTRS")) {
      for (String item : job.config.getList(listKnob)) {
        int prefixLength =
            item.startsWith("+")
                ? 1
                : MacroCharacterClasses.startsWithIgnoreCase(item, "MY.") ? 3 : 0;
        String name = item.substring(prefixLength);
        Optional<Expr> value =
            overriding == (prefixLength > 0) ? job.config.expression(name) : Optional.empty();
        if (value.isPresent()) {
          job.setAttribute(name, value.get());
        }
      }
    }
  }

  /** Sets the defaults that depend on attributes set by commands. */
  static void applyLateDefaults(JobBuildContext job) {
    SubmitUniverse universe = SubmitUniverse.of(job);
    if (universe.code != SubmitUniverse.VANILLA.code && !job.hasAttribute(JobAttributes.KILL_SIG)) {
      job.setAttribute(JobAttributes.KILL_SIG, "SIGTERM");
    }
    if (job.hasAttribute(JobAttributes.SUCCESS_CHECKPOINT_EXIT_CODE)) {
      job.setAttribute(JobAttributes.WANT_FT_ON_CHECKPOINT, true);
    }
    if (job.hasAttribute(JobAttributes.JOB_STARTER_LOG)
        && !job.hasAttribute(JobAttributes.JOB_STARTER_DEBUG)) {
      job.setAttribute(JobAttributes.JOB_STARTER_DEBUG, true);
    }
    if (job.hasAttribute(JobAttributes.OUTPUT_DESTINATION)
        && job.hasAttribute(JobAttributes.OUTPUT_DIRECTORY)) {
      throw job.createException(
          Command.OUTPUT_DIRECTORY, "output_destination is also set", "keep one");
    }
    if (universe.runsOnSlot() && !job.hasAttribute(JobAttributes.JOB_LEASE_DURATION)) {
      Optional<Expr> lease = job.config.expression("JOB_DEFAULT_LEASE_DURATION");
      if (lease.isPresent()) {
        job.setAttribute(JobAttributes.JOB_LEASE_DURATION, lease.get());
      }
    }
    if (job.getAttribute(JobAttributes.JOB_LEASE_DURATION) instanceof Value.Int(long seconds)
        && seconds > 0
        && seconds < MIN_LEASE_SECONDS) {
      job.addWarning(
          Command.JOB_LEASE_DURATION,
          "a lease cannot be shorter than "
              + MIN_LEASE_SECONDS
              + " seconds, so that minimum is used",
          "write a longer one, or 0 for none");
      job.setAttribute(JobAttributes.JOB_LEASE_DURATION, MIN_LEASE_SECONDS);
    }
  }
}
