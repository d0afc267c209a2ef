package kuntur.server.commands;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.EnvironmentSyntax;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobStatus;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;
import kuntur.submit.JobSink;

/**
 * Converts each job that a {@link SubmitDigest} expands to into its differences from the client's
 * first job.
 */
final class DigestSink implements JobSink {
  /** Estimates, and attributes that are merged below, which need not equal the client's. */
  private static final Set<String> UNVERIFIED_ATTRIBUTES =
      NameLists.toCaseInsensitiveSet(
          List.of(
              JobAttributes.DISK_USAGE,
              JobAttributes.TRANSFER_INPUT_SIZE_MB,
              JobAttributes.IMAGE_SIZE,
              JobAttributes.EXECUTABLE_SIZE,
              JobAttributes.JOB_STATUS,
              JobAttributes.ENVIRONMENT,
              JobAttributes.ENV,
              CommonAttributes.REQUIREMENTS));

  private final int clusterId;
  private final ClassAd clientAd;
  private final Consumer<ClassAd> jobs;
  private final DigestRequirements requirements;
  private final boolean isRandom;

  /** The first job as expanded here, from the digest alone. */
  private ClassAd firstJob = ClassAd.EMPTY;

  DigestSink(int clusterId, ClassAd clientAd, String digest, Consumer<ClassAd> jobs) {
    this.clusterId = clusterId;
    this.clientAd = clientAd;
    this.jobs = jobs;
    requirements = new DigestRequirements(clientAd, digest);
    isRandom = digest.contains("$RANDOM_");
  }

  @Override
  public int newCluster() {
    return clusterId;
  }

  @Override
  public void cluster(int id, ClassAd shared) {}

  @Override
  public void item(List<String> variables, List<String> values) {
    requirements.beginItem(variables, values);
  }

  @Override
  public void job(int id, int procId, ClassAd job) {
    firstJob = procId == 0 ? job : firstJob;
    ClassAd.Builder own =
        job.getOwnAttributes().toBuilder()
            .remove(JobAttributes.PROC_ID)
            .remove(CommonAttributes.REQUIREMENTS);
    job.getOwnAttributes().forEach((name, _) -> requireReproduced(name));
    job.getHiddenNames().forEach(name -> own.set(name, Value.UNDEFINED));
    if (JobStatus.of(job) == JobStatus.HELD) {
      own.set(JobAttributes.HOLD_REASON, job.getString(JobAttributes.HOLD_REASON, ""))
          .set(JobAttributes.HOLD_REASON_CODE, job.getLong(JobAttributes.HOLD_REASON_CODE, 0));
    } else if (JobStatus.of(firstJob) != JobStatus.HELD) {
      own.set(
          JobAttributes.JOB_STATUS,
          clientAd.getLong(JobAttributes.JOB_STATUS, JobStatus.IDLE.code));
    }
    addImportedEnvironment(
        job.getOwnAttributes(),
        own,
        JobAttributes.ENVIRONMENT,
        EnvironmentSyntax::splitV2,
        EnvironmentSyntax::joinV2);
    addImportedEnvironment(
        job.getOwnAttributes(),
        own,
        JobAttributes.ENV,
        EnvironmentSyntax::splitV1,
        EnvironmentSyntax::joinV1);
    requirements
        .computeOverride(firstJob, job)
        .ifPresent(value -> own.set(CommonAttributes.REQUIREMENTS, value));
    jobs.accept(own.build());
  }

  /** If the first job's value differs from the client's, the other jobs' would be wrong too. */
  private void requireReproduced(String name) {
    Expr expected = clientAd.lookup(name);
    Expr actual = firstJob.lookup(name);
    if (expected != null
        && actual != null
        && !expected.equals(actual)
        && !isRandom
        && !UNVERIFIED_ATTRIBUTES.contains(name)
        && !expected.toOldSyntax().equalsIgnoreCase(actual.toOldSyntax())) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          ("%s differs between jobs, and depends on a command or knob that HTCondor's client does "
                  + "not send for late materialization. Submit without max_idle and "
                  + "max_materialize, or with Kuntur's condor_submit")
              .formatted(name));
    }
  }

  /** The variables that {@code getenv} imported on the client are known only from the first job. */
  private void addImportedEnvironment(
      ClassAd job,
      ClassAd.Builder own,
      String name,
      Function<String, Map<String, String>> split,
      Function<Map<String, String>, String> join) {
    if (job.has(name)) {
      Map<String, String> variables =
          new LinkedHashMap<>(split.apply(clientAd.getString(name, "")));
      variables.keySet().removeAll(split.apply(firstJob.getString(name, "")).keySet());
      variables.putAll(split.apply(job.getString(name, "")));
      own.set(name, join.apply(variables));
    }
  }

  @Override
  public void commit() {}
}
