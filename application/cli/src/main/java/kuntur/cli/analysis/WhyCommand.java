package kuntur.cli.analysis;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;
import kuntur.match.analysis.SlotMatchAnalyzer;
import kuntur.pool.JobId;
import kuntur.pool.JobStatusDescriber;
import kuntur.pool.Selector;

/**
 * {@code kuntur why}: explains why a job is idle or a slot is unused, and then shows the clauses.
 */
public final class WhyCommand implements CliCommand {
  private static final int MAX_ANALYZED_JOBS = 5_000;
  private static final Expr IS_IDLE = Expr.parse("JobStatus == 1");

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
            "kuntur why [JOB | SLOT]...",
            "Explains what a job waits for, or why a slot is unused. By default, it explains your first idle job.");
    List<String> subjects = parser.parse(arguments);
    PoolClient pool =
        PoolClient.forLocalPool(Config.load(context.env(), context.workingDirectory()));
    if (subjects.isEmpty()) {
      ClassAd job =
          findFirstJob(pool, IS_IDLE, true)
              .orElseThrow(
                  () -> parser.createUsageError("you have no idle job; name a job or a slot"));
      explainJob(context, pool, job);
    }
    for (String subject : subjects) {
      Optional<JobId> id = JobId.parse(subject);
      if (id.isPresent()
          && !id.get().isCluster()
          && pool.queue().countUnmaterialized(Selector.createConstraint(id.get())) > 0) {
        context.println(
            "Job "
                + id.get()
                + " waits for earlier jobs of its cluster to free capacity under max_materialize or max_idle.");
      } else if (id.isPresent()) {
        explainJob(context, pool, requireJobToExplain(pool, id.get()));
      } else {
        explainSlots(context, pool, subject);
      }
    }
    return 0;
  }

  /**
   * Returns the job {@code id} from the queue or the history. For a cluster, prefers an idle or
   * held job.
   */
  private static ClassAd requireJobToExplain(PoolClient pool, JobId id) throws IOException {
    Expr idConstraint = Selector.createConstraint(id);
    for (Expr constraint :
        List.of(
            Expr.allOf(List.of(idConstraint, Expr.parse("JobStatus == 1 || JobStatus == 5"))),
            idConstraint)) {
      Optional<ClassAd> job = findFirstJob(pool, constraint, false);
      if (job.isPresent()) {
        return job.get();
      }
    }
    List<ClassAd> historyAds = new ArrayList<>();
    pool.queue().queryHistory(Query.where(idConstraint).withLimit(1), historyAds::add);
    return historyAds.stream()
        .findFirst()
        .orElseThrow(
            () -> new CommandException("there is no job " + id + " in the queue or its history"));
  }

  private static Optional<ClassAd> findFirstJob(PoolClient pool, Expr constraint, boolean onlyMine)
      throws IOException {
    List<ClassAd> jobs = new ArrayList<>();
    pool.queue().query(Query.where(constraint).withLimit(1), onlyMine, jobs::add);
    return jobs.stream().findFirst();
  }

  private static void explainJob(CommandContext context, PoolClient pool, ClassAd job)
      throws IOException {
    Optional<String> statusText = JobStatusDescriber.describeUnlessAwaitingMatch(job);
    if (statusText.isPresent()) {
      context.println("Job " + JobId.of(job) + " " + statusText.get());
    } else {
      context.print(
          MatchAnalysisFormatter.formatFull(
              "Job " + JobId.of(job), "job", "slot", pool.manager().analyzeJob(job)));
    }
  }

  private static void explainSlots(CommandContext context, PoolClient pool, String name)
      throws IOException {
    List<ClassAd> slots = new ArrayList<>();
    pool.manager()
        .query(
            "Machine",
            Query.where(
                Expr.parse(
                    "# == Name || # == Machine || # == splitSlotName(Name)[0]"
                        .replace("#", Expr.of(name).toString()))),
            slots::add);
    if (slots.isEmpty()) {
      throw new CommandException(
          "\"" + name + "\" is neither a job id nor a slot; condor_status lists the slots");
    }
    List<ClassAd> jobs = new ArrayList<>();
    pool.queue().query(Query.where(IS_IDLE).withLimit(MAX_ANALYZED_JOBS), false, jobs::add);
    for (ClassAd slot : slots) {
      context.print(
          MatchAnalysisFormatter.formatFull(
              slot.getString(CommonAttributes.NAME, ""),
              "slot",
              "job",
              SlotMatchAnalyzer.analyzeSlot(slot, jobs, Evaluator.SYSTEM)));
    }
  }
}
