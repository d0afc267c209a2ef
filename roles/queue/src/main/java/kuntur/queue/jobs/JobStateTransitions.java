package kuntur.queue.jobs;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobStatus;
import kuntur.pool.NameLists;
import kuntur.pool.filetransfer.StandardStream;
import kuntur.pool.slot.ConsumptionPolicy;

/** Applies job state transitions to an ad. Pure functions; times are Unix seconds. */
public final class JobStateTransitions {

  private static final int MAX_FAILED_MACHINES = 5;
  private static final List<String> HOLD_ATTRIBUTES =
      List.of(
          JobAttributes.HOLD_REASON,
          JobAttributes.HOLD_REASON_CODE,
          JobAttributes.HOLD_REASON_SUB_CODE);

  private static final List<String> PER_ATTEMPT_ATTRIBUTES =
      Stream.concat(
              Stream.of(JobAttributes.JOB_CURRENT_START_EXECUTING_DATE),
              StandardStream.ATTRIBUTES.stream())
          .toList();

  private JobStateTransitions() {}

  public static ClassAd.Builder enterStatus(ClassAd job, JobStatus status, long now) {
    return job.toBuilder()
        .set(JobAttributes.LAST_JOB_STATUS, JobStatus.of(job).code)
        .set(JobAttributes.JOB_STATUS, status.code)
        .set(JobAttributes.ENTERED_CURRENT_STATUS, now);
  }

  public static ClassAd holdJob(ClassAd job, HoldOrEvictReason cause, long now) {
    ClassAd.Builder builder =
        enterStatus(job, JobStatus.HELD, now).remove(JobAttributes.RELEASE_REASON);
    builder
        .set(JobAttributes.HOLD_REASON, cause.message())
        .set(JobAttributes.HOLD_REASON_CODE, cause.code());
    builder.set(JobAttributes.HOLD_REASON_SUB_CODE, cause.subcode());
    incrementCounter(job, builder, JobAttributes.NUM_HOLDS, cause);
    if (cause.code() != HoldOrEvictReason.USER_REQUEST
        && cause.code() != HoldOrEvictReason.JOB_POLICY) {
      incrementCounter(job, builder, JobAttributes.NUM_SYSTEM_HOLDS);
    }
    return builder.build();
  }

  public static ClassAd releaseJob(ClassAd job, String reason, long now) {
    ClassAd.Builder builder =
        enterStatus(job, JobStatus.IDLE, now).set(JobAttributes.RELEASE_REASON, reason);
    HOLD_ATTRIBUTES.forEach(name -> moveToLastAttribute(job, builder, name));
    return builder.build();
  }

  public static ClassAd removeJob(ClassAd job, String reason, long now) {
    return enterStatus(job, JobStatus.REMOVED, now)
        .set(JobAttributes.REMOVE_REASON, reason)
        .build();
  }

  /** Records that the job has been sent to a slot. */
  public static ClassAd.Builder startAttempt(
      ClassAd job, String attempt, String machine, ClassAd slot, long now) {
    ClassAd.Builder builder =
        enterStatus(Retention.endRetention(job), JobStatus.RUNNING, now)
            .set(JobAttributes.KUNTUR_ATTEMPT, attempt)
            .set(JobAttributes.KUNTUR_MACHINE, machine);
    builder.set(
        job.has(JobAttributes.JOB_START_DATE)
            ? JobAttributes.JOB_LAST_START_DATE
            : JobAttributes.JOB_START_DATE,
        job.getLong(JobAttributes.JOB_CURRENT_START_DATE, now));
    if (!job.has(JobAttributes.JOB_START_DATE)) {
      builder.set(
          JobAttributes.INITIAL_WAIT_DURATION,
          Math.max(0, now - job.getLong(JobAttributes.Q_DATE, now)));
    }
    builder
        .set(JobAttributes.JOB_CURRENT_START_DATE, now)
        .set(JobAttributes.SHADOW_BDAY, now)
        .set(JobAttributes.LAST_MATCH_TIME, now);
    builder
        .set(JobAttributes.BYTES_SENT, job.getDouble(JobAttributes.BYTES_SENT, 0))
        .set(JobAttributes.BYTES_RECVD, job.getDouble(JobAttributes.BYTES_RECVD, 0));
    builder
        .set(JobAttributes.CURRENT_HOSTS, 1)
        .set(JobAttributes.REMOTE_HOST, slot.getString(CommonAttributes.NAME, machine));
    List.of(
            ProtocolAttributes.NUM_JOB_MATCHES,
            JobAttributes.NUM_SHADOW_STARTS,
            JobAttributes.JOB_RUN_COUNT)
        .forEach(name -> incrementCounter(job, builder, name));
    for (String staleAttribute : PER_ATTEMPT_ATTRIBUTES) {
      if (job.has(staleAttribute)) {
        builder.remove(staleAttribute);
      }
    }
    if (slot.has(MachineAttributes.SLOT_ID)) {
      builder.set(JobAttributes.REMOTE_SLOT_ID, slot.getLong(MachineAttributes.SLOT_ID, 0));
      List<String> resources = ConsumptionPolicy.getResourceNames(slot);
      builder.set(JobAttributes.PROVISIONED_RESOURCES, String.join(" ", resources));
      for (String name : resources) {
        builder.set(name + "Provisioned", slot.getLong(name, 0));
        Expr devices = slot.lookup("Assigned" + name);
        if (devices != null) {
          builder.set("Assigned" + name, devices);
        }
      }
    }
    return builder;
  }

  /** Records that the job's first process has started. */
  public static ClassAd recordExecutionStart(ClassAd job, long now) {
    ClassAd.Builder builder =
        job.toBuilder()
            .set(JobAttributes.JOB_CURRENT_START_EXECUTING_DATE, now)
            .set(JobAttributes.ACTIVATION_SETUP_DURATION, getAttemptSeconds(job, now));
    return incrementCounter(job, builder, JobAttributes.NUM_JOB_STARTS).build();
  }

  public static boolean hasStarted(ClassAd job) {
    return job.has(JobAttributes.JOB_CURRENT_START_EXECUTING_DATE);
  }

  public static ClassAd suspendJob(ClassAd job, long now) {
    ClassAd.Builder builder =
        enterStatus(job, JobStatus.SUSPENDED, now).set(JobAttributes.LAST_SUSPENSION_TIME, now);
    return incrementCounter(job, builder, JobAttributes.TOTAL_SUSPENSIONS).build();
  }

  public static ClassAd resumeJob(ClassAd job, long now) {
    return endSuspension(job, enterStatus(job, JobStatus.RUNNING, now), now).build();
  }

  /**
   * Adds an attempt's usage to the cumulative attributes. The ad must have its final values. The
   * status is unchanged.
   */
  public static ClassAd endAttempt(ClassAd job, long now) {
    ClassAd.Builder builder =
        job.toBuilder()
            .remove(JobAttributes.KUNTUR_MACHINE)
            .remove(JobAttributes.KUNTUR_EVICTION_IS_LOGGED)
            .remove(JobAttributes.SHADOW_BDAY);
    moveToLastAttribute(job, builder, JobAttributes.REMOTE_HOST);
    double seconds = getAttemptSeconds(job, now);
    builder
        .set(JobAttributes.CURRENT_HOSTS, 0)
        .set(JobAttributes.LAST_REMOTE_WALL_CLOCK_TIME, seconds)
        .set(JobAttributes.ACTIVATION_DURATION, (long) seconds);
    addToAttribute(job, builder, JobAttributes.REMOTE_WALL_CLOCK_TIME, seconds);
    addToAttribute(
        job,
        builder,
        JobAttributes.CUMULATIVE_SLOT_TIME,
        seconds * job.getDouble(JobAttributes.MACHINE_ATTR_SLOT_WEIGHT0, 1));
    addToAttribute(
        job,
        builder,
        JobAttributes.CUMULATIVE_REMOTE_USER_CPU,
        job.getDouble(JobAttributes.REMOTE_USER_CPU, 0));
    addToAttribute(
        job,
        builder,
        JobAttributes.CUMULATIVE_REMOTE_SYS_CPU,
        job.getDouble(JobAttributes.REMOTE_SYS_CPU, 0));

    return endSuspension(job, builder, now).build();
  }

  /** Records that the job exited by itself. Call it after {@link #endAttempt}. */
  public static ClassAd recordExit(ClassAd job) {
    ClassAd.Builder builder =
        addCommittedTime(job, job.getLong(JobAttributes.LAST_REMOTE_WALL_CLOCK_TIME, 0));
    String staleAttribute =
        job.getBoolean(JobAttributes.EXIT_BY_SIGNAL, false)
            ? JobAttributes.EXIT_CODE
            : JobAttributes.EXIT_SIGNAL;
    return incrementCounter(
            job,
            job.has(staleAttribute) ? builder.remove(staleAttribute) : builder,
            JobAttributes.NUM_JOB_COMPLETIONS)
        .build();
  }

  /**
   * Records that the running attempt has saved a checkpoint, so that its time so far counts as
   * committed.
   */
  public static ClassAd recordCheckpoint(ClassAd job, long now) {
    return addCommittedTime(job, getAttemptSeconds(job, now))
        .set(JobAttributes.LAST_CKPT_TIME, now)
        .build();
  }

  /**
   * Adds to {@code CommittedTime} the part of {@code attemptSeconds} that no checkpoint of this
   * attempt has added.
   */
  private static ClassAd.Builder addCommittedTime(ClassAd job, long attemptSeconds) {
    long committedSeconds =
        job.has(JobAttributes.LAST_CKPT_TIME)
            ? getAttemptSeconds(job, job.getLong(JobAttributes.LAST_CKPT_TIME, 0))
            : 0;
    long seconds = Math.max(0, attemptSeconds - committedSeconds);
    ClassAd.Builder builder =
        job.toBuilder()
            .set(
                JobAttributes.COMMITTED_TIME,
                job.getLong(JobAttributes.COMMITTED_TIME, 0) + seconds);
    addToAttribute(
        job,
        builder,
        JobAttributes.COMMITTED_SLOT_TIME,
        seconds * job.getDouble(JobAttributes.MACHINE_ATTR_SLOT_WEIGHT0, 1));
    return builder;
  }

  public static ClassAd completeJob(ClassAd job, long now) {
    return enterStatus(job, JobStatus.COMPLETED, now)
        .set(JobAttributes.COMPLETION_DATE, now)
        .build();
  }

  /** Records why the attempt was interrupted. Call it after {@link #endAttempt}. */
  public static ClassAd recordEviction(ClassAd job, HoldOrEvictReason cause, long now) {
    ClassAd.Builder builder =
        job.toBuilder()
            .set(JobAttributes.LAST_VACATE_TIME, now)
            .set(JobAttributes.VACATE_REASON, cause.message());
    builder
        .set(JobAttributes.VACATE_REASON_CODE, cause.code())
        .set(JobAttributes.VACATE_REASON_SUB_CODE, cause.subcode());
    return incrementCounter(job, builder, JobAttributes.NUM_VACATES, cause).build();
  }

  public static ClassAd addFailedMachine(ClassAd job, String machine) {
    SequencedSet<String> machines =
        new LinkedHashSet<>(NameLists.getNames(job, NameLists.FAILED_MACHINES));
    machines.addFirst(machine);
    return job.with(
        NameLists.FAILED_MACHINES,
        machines.stream().limit(MAX_FAILED_MACHINES).collect(Collectors.joining(",")));
  }

  /** Returns the seconds since the current attempt was sent to its slot. */
  public static long getAttemptSeconds(ClassAd job, long now) {
    return Math.max(0, now - job.getLong(JobAttributes.JOB_CURRENT_START_DATE, now));
  }

  private static ClassAd.Builder endSuspension(ClassAd job, ClassAd.Builder builder, long now) {
    long suspensionTime = job.getLong(JobAttributes.LAST_SUSPENSION_TIME, 0);
    if (suspensionTime > 0) {
      builder.set(
          JobAttributes.CUMULATIVE_SUSPENSION_TIME,
          job.getLong(JobAttributes.CUMULATIVE_SUSPENSION_TIME, 0) + now - suspensionTime);
      builder.set(JobAttributes.LAST_SUSPENSION_TIME, 0);
    }
    return builder;
  }

  private static void moveToLastAttribute(ClassAd job, ClassAd.Builder builder, String name) {
    Expr value = job.lookup(name);
    if (value != null) {
      builder.set("Last" + name, value).remove(name);
    }
  }

  private static ClassAd.Builder incrementCounter(
      ClassAd job, ClassAd.Builder builder, String name) {
    return builder.set(name, job.getLong(name, 0) + 1);
  }

  private static ClassAd.Builder incrementCounter(
      ClassAd job, ClassAd.Builder builder, String name, HoldOrEvictReason cause) {
    ClassAd counts =
        job.lookup(name + "ByReason") instanceof Expr.AdExpr(ClassAd existingCounts)
            ? existingCounts
            : ClassAd.EMPTY;
    builder.set(
        name + "ByReason",
        new Expr.AdExpr(counts.with(cause.getLabel(), counts.getLong(cause.getLabel(), 0) + 1)));
    return incrementCounter(job, builder, name);
  }

  private static void addToAttribute(
      ClassAd job, ClassAd.Builder builder, String name, double amount) {
    builder.set(name, job.getDouble(name, 0) + amount);
  }
}
