package kuntur.execute.process;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.os.ControlGroup;
import kuntur.os.ProcessFamily;
import kuntur.os.ResourceLimit;
import kuntur.os.ResourceLimit.Resource;
import kuntur.pool.HoldOrEvictReason;

/**
 * Enforces a slot's limits on a job: always by sampling, and also by a cgroup if the pool has a
 * delegated one.
 */
final class ResourceLimitEnforcer {
  private final ClassAd slot;
  private final OptionalLong memoryMb;
  private volatile Optional<ControlGroup> jobGroup = Optional.empty();

  ResourceLimitEnforcer(ClassAd slot, RunnerSettings settings) {
    this.slot = slot;
    memoryMb =
        settings.enforcesMemory() && slot.has(MachineAttributes.MEMORY)
            ? OptionalLong.of(slot.getLong(MachineAttributes.MEMORY, 0))
            : OptionalLong.empty();
  }

  /** The pool's control group, if it has one that works. */
  static Optional<ControlGroup> findDelegated() {
    try {
      Optional<ControlGroup> found = ControlGroup.findDelegated();
      found.ifPresent(poolGroup ->
          ProcessRunner.LOG.log(
              System.Logger.Level.INFO,
              "jobs are limited by control groups under " + poolGroup.directory()));
      return found;
    } catch (IOException e) {
      ProcessRunner.LOG.log(
          System.Logger.Level.WARNING,
          "jobs are limited by sampling, since the pool's control group needs the memory and cpu controllers and no other process: "
              + e.getMessage());
      return Optional.empty();
    }
  }

  /** Creates the job's cgroup under {@code poolGroup}, if there is one. */
  Optional<ControlGroup> createControlGroup(Optional<ControlGroup> poolGroup, Sandbox sandbox)
      throws JobSetupException {
    if (poolGroup.isPresent()) {
      try {
        jobGroup =
            Optional.of(
                poolGroup
                    .get()
                    .createJobGroup(
                        sandbox.path().getFileName().toString(),
                        memoryMb,
                        slot.getLong(MachineAttributes.CPUS, 1)));
      } catch (IOException e) {
        throw new JobSetupException(
            HoldOrEvictReason.SCRATCH_ERROR,
            "Cannot make the job's control group",
            poolGroup.get().directory(),
            e);
      }
    }
    return jobGroup;
  }

  /** Returns HTCondor's limits for a job, as far as this process's hard limits allow. */
  static List<ResourceLimit> computeResourceLimits(ClassAd job) {
    List<ResourceLimit> limits = new ArrayList<>();
    for (Resource resource : List.of(Resource.CPU_TIME, Resource.FILE_SIZE, Resource.DATA_SIZE)) {
      limits.add(ResourceLimit.getCurrent(resource).withSoft(ResourceLimit.UNLIMITED));
    }
    long stackBytes = job.getLong(JobAttributes.STACK_SIZE, 0);
    limits.add(
        ResourceLimit.getCurrent(Resource.STACK_SIZE)
            .withSoft(stackBytes > 0 ? stackBytes : ResourceLimit.UNLIMITED));
    long coreBytes = job.getLong(JobAttributes.CORE_SIZE, 0);
    limits.add(
        ResourceLimit.getCurrent(Resource.CORE_SIZE)
            .withSoftAndHard(coreBytes >= 0 ? coreBytes : ResourceLimit.UNLIMITED));
    return limits;
  }

  long getMemoryLimitKb() {
    return memoryMb.orElse(Integer.MAX_VALUE) * 1024;
  }

  Optional<HoldOrEvictReason> checkUsage(ProcessFamily.Usage usage) {
    return usage.memoryKb() > getMemoryLimitKb()
        ? Optional.of(createOutOfMemoryReason("used " + Math.ceilDiv(usage.memoryKb(), 1024)))
        : Optional.empty();
  }

  /**
   * Returns the hold reason if the kernel killed the job at its memory limit. Call it after the job
   * has exited.
   */
  Optional<HoldOrEvictReason> checkOomKill() {
    return jobGroup
        .filter(ControlGroup::wasOomKilled)
        .map(_ -> createOutOfMemoryReason("needed more than " + getMemoryLimitKb() / 1024));
  }

  private HoldOrEvictReason createOutOfMemoryReason(String usageText) {
    return new HoldOrEvictReason(
        HoldOrEvictReason.OUT_OF_RESOURCES,
        HoldOrEvictReason.OUT_OF_MEMORY,
        "The job %s MB of memory, over its limit of %d MB. Raise its RequestMemory and release it"
            .formatted(usageText, getMemoryLimitKb() / 1024));
  }

  void deleteControlGroup() {
    try {
      if (jobGroup.isPresent()) {
        jobGroup.get().delete();
      }
    } catch (IOException e) {
      ProcessRunner.LOG.log(
          System.Logger.Level.WARNING, "cannot delete a control group: " + e.getMessage());
    }
  }
}
