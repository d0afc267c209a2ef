package kuntur.execute.slot;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.execute.attempt.ExecuteAttempt;
import kuntur.execute.resources.MachineSettings;
import kuntur.execute.resources.ResourceQuantities;
import kuntur.pool.JobId;
import kuntur.pool.UrlSecrets;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.slot.PreemptingJobAttributes;
import kuntur.pool.slot.RetirementTime;

/**
 * Composes slots' ads in layers: the configuration's, then sensors', scripts' and commands', and
 * last the slot's own state, which nothing overrides.
 */
final class SlotAdBuilder {
  private static final List<String> CHILD_ATTRIBUTES =
      List.of(
          CommonAttributes.NAME,
          MachineAttributes.STATE,
          MachineAttributes.ACTIVITY,
          MachineAttributes.REMOTE_OWNER,
          MachineAttributes.REMOTE_USER,
          MachineAttributes.CURRENT_RANK);

  /**
   * The job attributes that a claimed slot always advertises, as pairs of slot name and job name.
   */
  private static final List<List<String>> COPIED_JOB_ATTRIBUTES =
      List.of(
          List.of(MachineAttributes.REMOTE_USER, JobAttributes.USER),
          List.of("RemoteOwner", "User"),
          List.of(JobAttributes.ACCOUNTING_GROUP, JobAttributes.ACCOUNTING_GROUP),
          List.of("NiceUser", "NiceUser"),
          List.of(JobAttributes.GLOBAL_JOB_ID, JobAttributes.GLOBAL_JOB_ID),
          List.of(JobAttributes.JOB_UNIVERSE, JobAttributes.JOB_UNIVERSE),
          List.of(JobAttributes.IMAGE_SIZE, JobAttributes.IMAGE_SIZE),
          List.of(JobAttributes.MEMORY_USAGE, JobAttributes.MEMORY_USAGE),
          List.of(JobAttributes.DISK_USAGE, JobAttributes.DISK_USAGE),
          List.of(MachineAttributes.CPUS_USAGE, MachineAttributes.CPUS_USAGE));

  private final EventLoop loop;
  private final Map<String, CronAd> cronAdsBySource = new TreeMap<>();
  private MachineSettings settings;
  private ClassAd sensorAttributes = ClassAd.EMPTY;
  private ClassAd commandAttributes = ClassAd.EMPTY;
  private ClassAd machineAttributes;

  SlotAdBuilder(EventLoop loop, MachineSettings settings) {
    this.loop = loop;
    this.settings = settings;
    machineAttributes =
        ClassAd.builder()
            .set(DaemonAttributes.DAEMON_START_TIME, loop.getEpochSeconds())
            .set(MachineAttributes.MEASURED_RELIABILITY, 10.0)
            .build();
  }

  // Each of these methods returns whether it changed anything.

  boolean configure(MachineSettings newSettings) {
    settings = newSettings;
    return true;
  }

  boolean setSensorReadings(ClassAd readings) {
    boolean hasChanged = !readings.equals(sensorAttributes);
    sensorAttributes = readings;
    return hasChanged;
  }

  boolean putCronAd(String source, CronAd ad) {
    return !ad.equals(cronAdsBySource.put(source, ad));
  }

  boolean removeCronAds(Predicate<String> sources) {
    return cronAdsBySource.keySet().removeIf(sources);
  }

  boolean addCommandAttributes(ClassAd values) {
    commandAttributes = commandAttributes.toBuilder().setAll(values).build();
    return true;
  }

  /** Changes the attributes that the role itself keeps for all slots. */
  boolean updateMachineAttributes(UnaryOperator<ClassAd.Builder> change) {
    ClassAd before = machineAttributes;
    machineAttributes = change.apply(machineAttributes.toBuilder()).build();
    return !machineAttributes.equals(before);
  }

  ClassAd getMachineAttributes() {
    return machineAttributes;
  }

  List<String> getSharedAttributeNames() {
    return settings.slotAttributes();
  }

  /** The layers of the slot's ad below its own state. */
  ClassAd getCommonAd(ExecuteSlot slot) {
    if (slot.commonAd == null) {
      slot.commonAd = buildCommonAd(slot);
    }
    return slot.commonAd;
  }

  ClassAd build(ExecuteSlot slot) {
    ClassAd.Builder ad = ClassAd.builder().parent(getCommonAd(slot));
    SlotClaim claim = slot.claim;
    if (claim != null) {
      addClaimAttributes(ad, slot, claim);
    }
    ad.set(MachineAttributes.STATE, slot.state)
        .set(MachineAttributes.ACTIVITY, slot.activity)
        .set(CommonAttributes.MY_CURRENT_TIME, loop.getEpochSeconds());
    ad.set(MachineAttributes.ENTERED_CURRENT_STATE, slot.enteredStateTime)
        .set(MachineAttributes.ENTERED_CURRENT_ACTIVITY, slot.enteredActivityTime);
    if (slot.isPartitionable()) {
      slot.resources.addAmounts(ad, "");
      slot.resources.addDeviceLists(ad, "Available");
      ad.set(MachineAttributes.NUM_DYNAMIC_SLOTS, slot.children.size());
    }
    if (slot.parent == null) {
      slot.startCounter.addAttributes(ad, loop.getEpochSeconds());
    }
    ClassAd built = ad.build();
    if (built.has(MachineAttributes.CPU_BUSY)) {
      boolean isBusy =
          loop.getEvaluator().evaluate(MachineAttributes.CPU_BUSY, built, null).isTrue();
      slot.cpuBusySince =
          isBusy ? Math.min(slot.cpuBusySince, loop.getEpochSeconds()) : Long.MAX_VALUE;
      built =
          ad.set(MachineAttributes.CPU_IS_BUSY, isBusy)
              .set(
                  MachineAttributes.CPU_BUSY_TIME,
                  isBusy ? loop.getEpochSeconds() - slot.cpuBusySince : 0)
              .build();
    }
    return claim == null ? built : addPreemptionAttributes(built, slot, claim);
  }

  /**
   * Returns the ad that is sent to the manager. The lists of children are too costly to build at
   * each change.
   */
  ClassAd buildPublishedAd(ExecuteSlot slot) {
    if (!slot.isPartitionable()) {
      return slot.ad;
    }
    ClassAd.Builder ad = slot.ad.toBuilder();
    for (String name :
        Stream.concat(slot.resources.amounts().keySet().stream(), CHILD_ATTRIBUTES.stream())
            .toList()) {
      AttributeName key = AttributeName.of(name);
      List<Expr> values = new ArrayList<>(slot.children.size());
      for (ExecuteSlot child : slot.children.values()) {
        values.add(requireNonNullElse(child.ad.lookup(key), Value.UNDEFINED));
      }
      ad.set("Child" + name, new Expr.ListExpr(values));
    }
    return ad.build();
  }

  private ClassAd buildCommonAd(ExecuteSlot slot) {
    ClassAd.Builder identityBuilder =
        ClassAd.builder()
            .set(CommonAttributes.NAME, slot.name)
            .set(MachineAttributes.SLOT_ID, slot.spec.id())
            .set(MachineAttributes.CURRENT_RANK, 0.0);
    if (slot.parent != null) {
      identityBuilder
          .set(MachineAttributes.SLOT_TYPE, "Dynamic")
          .set(MachineAttributes.DYNAMIC_SLOT, true)
          .set(MachineAttributes.DSLOT_ID, slot.number);
      identityBuilder
          .set(MachineAttributes.SLOT_TYPE_ID, -slot.spec.type())
          .set(MachineAttributes.PARENT_SLOT_NAME, slot.parent.name);
    } else if (slot.isPartitionable()) {
      identityBuilder
          .set(MachineAttributes.SLOT_TYPE, "Partitionable")
          .set(MachineAttributes.PARTITIONABLE_SLOT, true);
    } else {
      identityBuilder.set(MachineAttributes.SLOT_TYPE, "Static");
    }
    (slot.parent == null ? slot.spec.resources() : slot.resources)
        .addAmounts(identityBuilder, "TotalSlot");
    if (!slot.isPartitionable()) {
      slot.resources.addAmounts(identityBuilder, "");
      slot.resources.addDeviceLists(identityBuilder, "Available");
    }
    (slot.parent == null ? slot.spec.resources() : slot.resources)
        .addAssignedDevices(identityBuilder);
    slot.spec.resources().addDeviceLists(identityBuilder, "All");
    ClassAd identity = identityBuilder.setAll(machineAttributes).build();
    ClassAd.Builder ad =
        ClassAd.builder()
            .parent(settings.baseAds().get(slot.spec.id() - 1))
            .setAll(sensorAttributes)
            .setAll(identity);
    ClassAd baseAd = ad.build();
    for (CronAd cronAd : cronAdsBySource.values()) {
      if (loop.getEvaluator().evaluate(cronAd.slotConstraint(), baseAd).isTrue()) {
        ad.setAll(cronAd.values());
      }
    }
    return ad.setAll(commandAttributes).setAll(identity).build();
  }

  private void addClaimAttributes(ClassAd.Builder ad, ExecuteSlot slot, SlotClaim claim) {
    ExecuteAttempt attempt = claim.attempt;
    if (attempt != null) {
      // A job's attribute never replaces one of the slot's own, such as its Name or Memory.
      settings.jobAttributes().stream()
          .filter(name -> !requireNonNull(slot.commonAd).has(name))
          .forEach(name -> copyJobAttribute(claim.job, name, ad, name));
      ad.set(
          MachineAttributes.JOB_STATE,
          attempt.getPhase() == ExecuteAttempt.Phase.SUSPENDED ? "Suspended" : "Running");
      ad.set(MachineAttributes.JOB_ID, JobId.of(claim.job).toString())
          .set(MachineAttributes.JOB_START, attempt.getStartTime());
      ad.set(MachineAttributes.TOTAL_JOB_RUN_TIME, attempt.getRunSeconds())
          .set(MachineAttributes.TOTAL_JOB_SUSPEND_TIME, attempt.getSuspendedSeconds());
      double load = claim.job.getDouble(MachineAttributes.CPUS_USAGE, 0);
      ad.set(MachineAttributes.CONDOR_LOAD_AVG, load)
          .set(
              MachineAttributes.LOAD_AVG,
              load + sensorAttributes.getDouble(MachineAttributes.LOAD_AVG, 0));
    }
    COPIED_JOB_ATTRIBUTES.forEach(
        names -> copyJobAttribute(claim.job, names.getLast(), ad, names.getFirst()));
    if (claim.hasPreempted && claim.activationCount <= 1) {
      ad.set(MachineAttributes.JOB_HAS_PREEMPTED, true);
    }
    if (!claim.concurrencyLimits.isEmpty()) {
      ad.set(JobAttributes.CONCURRENCY_LIMITS, claim.concurrencyLimits);
    }
    ad.set(MachineAttributes.CLAIM_NAME, claim.id)
        .set(MachineAttributes.REMOTE_SUBMITTER, claim.submitter)
        .set(MachineAttributes.REMOTE_SCHEDD_NAME, claim.queue)
        .set(
            MachineAttributes.CLIENT_MACHINE,
            claim.queue.substring(claim.queue.lastIndexOf('@') + 1));
    ad.set(MachineAttributes.TOTAL_CLAIM_RUN_TIME, loop.getEpochSeconds() - claim.grantTime);
  }

  /**
   * Copies the attribute's value. Its expression would have a different meaning in the slot's ad.
   */
  private void copyJobAttribute(
      ClassAd job, String name, ClassAd.Builder ad, String slotAttribute) {
    if (job.has(name)) {
      ad.set(
          slotAttribute,
          UrlSecrets.redactValue(loop.getEvaluator().evaluate(name, job, null).toExpr()));
    }
  }

  private static Expr createReservedResourcesAd(SlotClaim preemptingClaim, ClassAd slot) {
    ClassAd.Builder ad = slot.project(List.of(MachineAttributes.MACHINE_RESOURCES)).toBuilder();
    ResourceQuantities reserved = preemptingClaim.getReservedResources();
    reserved.addAmounts(ad, "");
    reserved.addDeviceLists(ad, "Available");
    return new Expr.AdExpr(ad.build());
  }

  private ClassAd addPreemptionAttributes(ClassAd baseAd, ExecuteSlot slot, SlotClaim claim) {
    Evaluator evaluator = loop.getEvaluator();
    ClassAd ad =
        baseAd.with(
            MachineAttributes.CURRENT_RANK,
            PreemptingJobAttributes.evaluateRank(baseAd, claim.job, evaluator));
    SlotClaim preemptingClaim = slot.preemptingClaim;
    if (preemptingClaim != null) {
      ad =
          PreemptingJobAttributes.addToSlotAd(ad, preemptingClaim.job, evaluator)
              .with(MachineAttributes.PREEMPTING_CLAIM_NAME, preemptingClaim.id)
              .with(MachineAttributes.PREEMPTING_SUBMITTER, preemptingClaim.submitter);
      if (slot.parent != null) {
        ad =
            ad.with(
                PreemptingJobAttributes.RESERVED_RESOURCES,
                createReservedResourcesAd(preemptingClaim, baseAd));
      }
      // Advertised on the first victim only, so that the limits are counted once.
      ad =
          preemptingClaim.concurrencyLimits.isEmpty()
                  || !slot.equals(preemptingClaim.victims.getFirst())
              ? ad
              : ad.with(
                  MachineAttributes.PREEMPTING_CONCURRENCY_LIMITS,
                  preemptingClaim.concurrencyLimits);
    }
    ExecuteAttempt attempt = claim.attempt;
    return ad.with(
        MachineAttributes.RETIREMENT_TIME_REMAINING,
        attempt == null
            ? 0
            : RetirementTime.computeRemainingSeconds(
                ad, claim.job, attempt.getRunSeconds(), evaluator));
  }
}
