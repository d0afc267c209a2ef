package kuntur.queue;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.NewCluster;
import kuntur.pool.Refusal;
import kuntur.pool.RoleNames;
import kuntur.pool.Universe;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.jobs.EventLogTargets;
import kuntur.queue.jobs.FactoryClusterTracker;
import kuntur.queue.jobs.JobEventFactory;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.policy.CronSchedule;
import kuntur.queue.settings.QueueSettings;

/** Validates and completes submitted jobs, on the submitter's thread. */
final class JobAdmissionController {
  /** HTCondor rounds these and keeps the exact values as NAME_RAW. Nothing is rounded here. */
  private static final ClassAd RAW_ATTRIBUTES = createRawAttributes();

  private final CallerIdentity caller;
  private final QueueSettings settings;
  private final Evaluator evaluator;
  private final Instant now;
  private final ClassAd queueAd;
  private final ClassAd submitDetails;
  private final List<NewCluster> clusters = new ArrayList<>();
  private final List<JobUpdate> updates = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  JobAdmissionController(CallerIdentity caller, QueueSettings settings, EventLoop loop) {
    this.caller = caller;
    this.settings = settings;
    evaluator = loop.getEvaluator();
    now = loop.instant();
    queueAd =
        RoleNames.createDaemonAd("Scheduler", settings.name(), settings.host(), settings.address())
            .build();
    submitDetails = ClassAd.EMPTY.with(EventAttributes.SUBMIT_HOST, settings.address());
  }

  /** Adds a cluster to the submission, or throws a {@link Refusal}. */
  void admitCluster(NewCluster submitted) {
    ClassAd.Builder clusterBuilder =
        submitted.ad().toUnchained().toBuilder().remove(JobAttributes.PROC_ID);
    submitted.ad().forEach((name, _) -> requireNotInternal(name));
    clusterBuilder
        .set(CommonAttributes.MY_TYPE, "Job")
        .set(JobAttributes.CLUSTER_ID, submitted.id())
        .set(JobAttributes.Q_DATE, now.getEpochSecond());
    clusterBuilder
        .set(JobAttributes.OWNER, caller.user())
        .set(JobAttributes.USER, caller.user() + "@" + settings.uidDomain());
    clusterBuilder
        .set(JobAttributes.ENTERED_CURRENT_STATUS, now.getEpochSecond())
        .set(JobAttributes.TOTAL_SUBMIT_PROCS, submitted.jobs().size());
    clusterBuilder.setAll(RAW_ATTRIBUTES);
    ClassAd cluster = clusterBuilder.build();
    List<ClassAd> jobs = new ArrayList<>(submitted.jobs().size());
    for (ClassAd job : submitted.jobs()) {
      jobs.add(admitJob(job, cluster, new JobId(submitted.id(), jobs.size())));
    }
    if (!jobs.isEmpty()) {
      clusters.add(new NewCluster(submitted.id(), cluster, jobs));
    }
  }

  private ClassAd admitJob(ClassAd submitted, ClassAd cluster, JobId id) {
    ClassAd.Builder procBuilder =
        submitted.toBuilder().parent(cluster).set(JobAttributes.PROC_ID, id.proc());
    procBuilder.set(
        JobAttributes.GLOBAL_JOB_ID, settings.name() + "#" + id + "#" + now.getEpochSecond());
    submitted
        .getOwnAttributes()
        .forEach((name, value) -> {
          requireNotInternal(name);
          // UNDEFINED in a submission means that this job lacks an attribute of the cluster ad.
          if (value.equals(Value.UNDEFINED) && cluster.has(name)) {
            procBuilder.remove(name);
          }
        });
    // Checked before the configured transforms, which may put a job in any accounting group.
    ClassAd untransformed = procBuilder.build();
    settings.submitRules().accounting().checkAccountingGroup(untransformed, caller.user());
    ClassAd job = settings.submitRules().applyTransforms(untransformed, evaluator);
    for (String immutableName :
        List.of(JobAttributes.OWNER, JobAttributes.USER, JobAttributes.CLUSTER_ID)) {
      if (!Objects.equals(job.lookup(immutableName), cluster.lookup(immutableName))) {
        job = job.with(immutableName, requireNonNull(cluster.lookup(immutableName)));
      }
    }
    if (!JobId.of(job).equals(id)) {
      throw new Refusal(ErrorCode.INVALID_ARGUMENT, "a job transform may not change ProcId");
    }
    requireRunnable(job);
    settings.submitRules().checkRequirements(job, queueAd, evaluator, warnings::add);
    job = CronSchedule.scheduleNextRun(job, now);
    if (FactoryClusterTracker.usesFactory(cluster)) {
      JobUpdate unmaterialized = JobUpdate.of(job.with(JobAttributes.KUNTUR_UNMATERIALIZED, true));
      updates.add(
          id.proc() > 0
              ? unmaterialized
              : unmaterialized.appendEvent(
                  FactoryClusterTracker.createClusterSubmitEvent(
                      JobEventFactory.createSubmitEvent(job, now, submitDetails))));
    } else {
      updates.add(
          EventLogTargets.hasLog(job)
              ? JobUpdate.of(job, JobEventFactory.createSubmitEvent(job, now, submitDetails))
              : JobUpdate.of(job));
    }
    return job;
  }

  private static void requireRunnable(ClassAd job) {
    if (Universe.find(job).isEmpty()) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "this pool does not run jobs of universe %d. Use the vanilla, parallel, local, scheduler or java universe"
              .formatted(job.getLong(JobAttributes.JOB_UNIVERSE, 0)));
    }
    if (Universe.of(job) == Universe.PARALLEL && JobId.of(job).proc() > 0) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "a parallel job takes one queue statement with no count. Give it its nodes with machine_count, and tell them apart by $(Node)");
    }
    JobStatus status = JobStatus.of(job);
    if (status != JobStatus.IDLE && status != JobStatus.HELD) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT, "a new job must be idle or held; do not set JobStatus");
    }
  }

  private static void requireNotInternal(String name) {
    if (JobAttributeEditor.isInternal(name)) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "the attribute " + name + " is reserved for the queue; choose another name");
    }
  }

  List<NewCluster> getClusters() {
    return clusters;
  }

  List<JobUpdate> getUpdates() {
    return updates;
  }

  List<String> getWarnings() {
    return List.copyOf(warnings);
  }

  private static ClassAd createRawAttributes() {
    ClassAd.Builder attributes = ClassAd.builder();
    for (String name :
        List.of(
            JobAttributes.DISK_USAGE,
            JobAttributes.EXECUTABLE_SIZE,
            JobAttributes.IMAGE_SIZE,
            JobAttributes.NUM_CKPTS)) {
      attributes.set(name + "_RAW", Expr.parse(name));
    }
    return attributes.build();
  }
}
