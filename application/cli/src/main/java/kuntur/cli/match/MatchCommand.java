package kuntur.cli.match;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.format.AdReader;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;
import kuntur.match.MatchPolicy;
import kuntur.match.OfflineMatcher;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.submit.JobSink;
import kuntur.submit.Submission;

/** {@code kuntur match}: matches jobs to slots from files, without a pool. */
public final class MatchCommand implements CliCommand {
  private final List<ClassAd> jobs = new ArrayList<>();
  private int nextClusterId = 1;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
            "kuntur match SLOTS JOBS...",
            "Prints the slot that each job would get. SLOTS is from condor_status -long; JOBS are submit files, or from condor_q -long.");
    List<String> files = parser.parse(arguments);
    if (files.size() < 2) {
      throw parser.createUsageError("name a file of slots and at least one of jobs");
    }
    Config config = Config.load(context.env(), context.workingDirectory());
    List<ClassAd> slots = PoolDescriptionLoader.readSlots(context, files.getFirst());
    for (String file : files.subList(1, files.size())) {
      readJobs(context, config, file);
    }
    MatchPolicy policy = MatchPolicy.from(config.forSubsystem("NEGOTIATOR"));
    long startNanos = System.nanoTime();
    List<OfflineMatcher.Placement> placements =
        OfflineMatcher.matchJobs(slots, jobs, policy, Instant.now());
    long elapsedMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    placements.forEach(
        placement -> context.println(JobId.of(placement.job()) + " " + placement.slot()));
    context.printError(
        "matched "
            + placements.stream().map(placement -> JobId.of(placement.job())).distinct().count()
            + " of "
            + jobs.size()
            + " jobs in "
            + elapsedMillis
            + " ms");
    return 0;
  }

  private void readJobs(CommandContext context, Config config, String file) throws IOException {
    if (PoolDescriptionLoader.containsJobAds(context, file)) {
      AdReader.readAll(context.resolvePath(file)).stream()
          .filter(job -> JobStatus.of(job) == JobStatus.IDLE)
          .forEach(jobs::add);
      return;
    }
    Submission submission =
        Submission.ofFile(file, config, context.env(), context.workingDirectory())
            .allowMissingFiles();
    String owner = config.getString("USERNAME").orElse("");
    submission.sendTo(
        new JobSink() {
          private ClassAd clusterAd = ClassAd.EMPTY;

          @Override
          public int newCluster() {
            return nextClusterId++;
          }

          @Override
          public void cluster(int clusterId, ClassAd sharedAd) {
            clusterAd =
                sharedAd.toBuilder()
                    .set(JobAttributes.OWNER, owner)
                    .set(
                        JobAttributes.USER, owner + "@" + config.getString("UID_DOMAIN").orElse(""))
                    .build();
          }

          @Override
          public void job(int clusterId, int procId, ClassAd job) {
            jobs.add(job.toBuilder().parent(clusterAd).build());
          }

          @Override
          public void commit() {}
        });
  }
}
