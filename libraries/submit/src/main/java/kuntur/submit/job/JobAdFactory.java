package kuntur.submit.job;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.List;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.LogicalLine;
import kuntur.submit.macro.SubmitMacroTable;
import org.jspecify.annotations.Nullable;

/**
 * Builds the job ads of one queue statement. For each job it reruns only the steps whose inputs
 * changed.
 */
public final class JobAdFactory {
  private static final AttributeName PROC_ID = AttributeName.of(JobAttributes.PROC_ID);
  private static final AttributeName JOB_STATUS = AttributeName.of(JobAttributes.JOB_STATUS);

  private final SubmitMacroTable macros;
  private final List<JobBuildStep> steps;
  private final AttributeDependencyTracker tracker;
  private final JobBuildContext job;
  private final BitSet perJobSteps = new BitSet();
  private final BitSet perItemSteps = new BitSet();
  private @Nullable ClassAd clusterAd;
  private boolean isFirstJob = true;

  /**
   * Creates a factory for one queue statement. {@code clusterAd} is null if the statement starts a
   * cluster.
   */
  public JobAdFactory(
      SubmissionContext submissionContext,
      LogicalLine queueLine,
      int clusterId,
      @Nullable ClassAd clusterAd) {
    this.macros = submissionContext.macros;
    this.steps = JobBuildStep.planSteps(macros);
    this.tracker = new AttributeDependencyTracker(steps.size());
    this.job = new JobBuildContext(submissionContext, tracker, queueLine, clusterId);
    this.clusterAd = clusterAd;
  }

  /** Returns the cluster ad. Valid once a job has been created. */
  public ClassAd getClusterAd() {
    return requireNonNull(clusterAd);
  }

  /** Creates the job ad for the macros' current values. */
  public ClassAd createJobAd(int procId, boolean isNewItem) {
    job.setClusterAd(clusterAd);
    tracker.markStale(perJobSteps);
    if (isNewItem) {
      tracker.markStale(perItemSteps);
    }
    macros.takeDependencyFlags();
    for (int step = tracker.beginNextStaleStep(-1);
        step >= 0;
        step = tracker.beginNextStaleStep(step)) {
      steps.get(step).run(job);
      tracker.endStep();
      int dependencies = macros.takeDependencyFlags();
      perJobSteps.set(step, (dependencies & SubmitMacroTable.VARIES_PER_JOB) != 0);
      perItemSteps.set(step, (dependencies & SubmitMacroTable.VARIES_PER_ITEM) != 0);
    }
    if (isFirstJob) {
      initializeClusterAd();
      isFirstJob = false;
    }
    return buildProcAd(procId);
  }

  private void initializeClusterAd() {
    if (clusterAd == null) {
      ClassAd.Builder builder = ClassAd.builder();
      for (AttributeDependencyTracker.TrackedAttribute attribute : tracker.getWrittenAttributes()) {
        Expr value = attribute.getValue();
        if (value != null && isClusterAttribute(attribute.name)) {
          builder.set(attribute.name, value);
        }
      }
      clusterAd = builder.build();
      tracker.clearChanges();
    } else {
      for (ClassAd.Entry entry : clusterAd.getEntries()) {
        tracker.markChanged(tracker.getOrCreateAttribute(entry.name().toString()));
      }
    }
  }

  private ClassAd buildProcAd(int procId) {
    ClassAd.Builder procAd = ClassAd.builder().parent(clusterAd);
    procAd.set(PROC_ID, Expr.of(procId));
    procAd.set(
        JOB_STATUS,
        requireNonNull(tracker.getOrCreateAttribute(JobAttributes.JOB_STATUS).getValue()));
    List<AttributeDependencyTracker.TrackedAttribute> changed = tracker.getChangedAttributes();
    for (int i = 0; i < changed.size(); i++) {
      AttributeDependencyTracker.TrackedAttribute attribute = changed.get(i);
      Expr inherited = getClusterAd().lookup(attribute.name);
      Expr value = attribute.getValue();
      if (value == null && inherited != null) {
        value = getMaskingValue(attribute.name, inherited);
      }
      if (value != null && !value.equals(inherited) && isClusterAttribute(attribute.name)) {
        procAd.set(attribute.name, value);
      }
    }
    return procAd.build();
  }

  /** Returns the value that masks an attribute which the cluster ad has and this job lacks. */
  private Expr getMaskingValue(AttributeName name, Expr inherited) {
    return switch (name.getKey()) {
      case "transferin", "transferout", "transfererr", "transferexecutable" -> Value.TRUE;
      case "streamin", "streamout", "streamerr" -> Value.FALSE;
      case "filesystemdomain" -> inherited;
      // A non-empty Arguments takes precedence over Args.
      case "args" ->
          Expr.of("").equals(tracker.getOrCreateAttribute(JobAttributes.ARGUMENTS).getValue())
              ? Expr.of("")
              : inherited;
      default -> Value.UNDEFINED;
    };
  }

  private static boolean isClusterAttribute(AttributeName name) {
    return !name.getKey().startsWith(JobBuildContext.INTERNAL_PREFIX)
        && !name.equals(JOB_STATUS)
        && !name.equals(PROC_ID);
  }
}
