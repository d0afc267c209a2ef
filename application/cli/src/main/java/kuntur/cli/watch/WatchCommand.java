package kuntur.cli.watch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import kuntur.cedar.Query;
import kuntur.cedar.QueueClient;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.VersionComparator;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.framework.ArgumentCursor;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;
import kuntur.pool.log.LogReader;

/**
 * {@code condor_watch_q}: shows jobs' progress from their event logs. The queue is queried once,
 * for the logs' paths.
 */
public final class WatchCommand implements CliCommand {
  private record TailedLog(Path file, LogReader reader, EventLogJobTracker tracker) {}

  private final Set<WatchScreen.Part> parts = EnumSet.allOf(WatchScreen.Part.class);
  private final List<Expr> selectionConstraints = new ArrayList<>();
  private final Set<Path> specifiedLogs = new LinkedHashSet<>();
  private final Set<Path> watchedLogs = new LinkedHashSet<>();
  private final Map<Integer, String> batchNames = new HashMap<>();
  private final List<ExitRule> exitRules = new ArrayList<>();
  private String grouping = "batch";
  private double intervalSeconds = 0.5;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    if (!context.isTerminal()) {
      parts.remove(WatchScreen.Part.REFRESH);
    }
    if (!context.isTerminal() || context.env().containsKey("NO_COLOR")) {
      parts.remove(WatchScreen.Part.COLOR);
    }
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        createOptionParser(context)
            .valueOption("col|lector", "HOST", "the same as -pool", poolOptions::addPool)
            .valueOption("sch|edd", "NAME", "the same as -name", poolOptions::addName);
    poolOptions.declareOptions(parser).parseWithoutOperands(arguments);
    if (!List.of("batch", "log", "cluster").contains(grouping) || !(intervalSeconds > 0)) {
      throw parser.createUsageError(
          "-groupby takes batch, log or cluster, and -interval more than 0 seconds");
    }
    if (specifiedLogs.isEmpty() || !selectionConstraints.isEmpty()) {
      findLogs(context, poolOptions.connect().queue());
    }
    watchedLogs.addAll(specifiedLogs);
    if (watchedLogs.isEmpty()) {
      throw new CommandException(
          "there is no job with an event log to watch; give jobs one with: log = FILE");
    }
    List<TailedLog> logs = new ArrayList<>();
    try {
      for (Path file : watchedLogs) {
        logs.add(new TailedLog(file, new LogReader(file), new EventLogJobTracker()));
      }
      return watchLogs(new WatchScreen(context, parts), logs);
    } finally {
      for (TailedLog log : logs) {
        log.reader().close();
      }
    }
  }

  private OptionParser createOptionParser(CommandContext context) {
    OptionParser parser =
        new OptionParser(
                "condor_watch_q [OPTION...]",
                "Shows the progress of your jobs, or the ones that you name, until Ctrl-C.")
            .option(
                "us|ers",
                "USER...",
                "watch these owners' jobs",
                cursor ->
                    cursor
                        .nextOperands()
                        .forEach(user -> addEqualityConstraint(JobAttributes.OWNER, Expr.of(user))))
            .option(
                "cl|usters",
                "N...",
                "watch these clusters",
                cursor ->
                    cursor
                        .nextOperands()
                        .forEach(id ->
                            addEqualityConstraint(
                                JobAttributes.CLUSTER_ID,
                                Expr.of(ArgumentCursor.parseInt("-clusters", id)))))
            .option(
                "l|arger-than",
                "N",
                "watch this cluster and later ones",
                cursor -> selectionConstraints.add(Expr.parse("ClusterId >= " + cursor.nextInt())))
            .option(
                "b|atches",
                "NAME...",
                "watch these batches",
                cursor ->
                    cursor
                        .nextOperands()
                        .forEach(name ->
                            addEqualityConstraint(JobAttributes.JOB_BATCH_NAME, Expr.of(name))))
            .option(
                "f|iles",
                "LOG...",
                "watch every job of these event logs",
                cursor ->
                    cursor
                        .nextOperands()
                        .forEach(name -> specifiedLogs.add(context.resolvePath(name).normalize())))
            .valueOption(
                "e|xit",
                "WHICH,STATE[,N]",
                "exit with N once all, any or none are active, done, idle or held",
                text -> exitRules.add(ExitRule.parse(text)))
            .valueOption(
                "g|roupby",
                "KIND",
                "show a row for each batch, log or cluster",
                groupBy -> grouping = groupBy)
            .option(
                "i|nterval",
                "SECONDS",
                "poll the logs this often (0.5)",
                cursor -> intervalSeconds = cursor.nextDouble());
    for (WatchScreen.Part part : WatchScreen.Part.values()) {
      String name = part.name().toLowerCase(Locale.ROOT).replace('_', '-');
      parser
          .flag(name, "enable " + name, () -> parts.add(part))
          .flag("no-" + name, "disable " + name, () -> parts.remove(part));
    }
    return parser;
  }

  private void addEqualityConstraint(String attribute, Expr value) {
    selectionConstraints.add(new Expr.Binary(BinaryOp.EQUAL, Expr.ofAttribute(attribute), value));
  }

  private void findLogs(CommandContext context, QueueClient queue) throws IOException {
    Set<Integer> clustersWithoutLog = new TreeSet<>();
    Query query =
        Query.where(selectionConstraints.isEmpty() ? Value.TRUE : Expr.anyOf(selectionConstraints))
            .select(
                List.of(
                    JobAttributes.CLUSTER_ID,
                    JobAttributes.JOB_BATCH_NAME,
                    JobAttributes.IWD,
                    JobAttributes.USER_LOG,
                    JobAttributes.DAGMAN_NODES_LOG));
    queue.query(
        query,
        selectionConstraints.isEmpty(),
        job -> {
          int cluster = JobId.of(job).cluster();
          String log =
              job.getString(
                  JobAttributes.DAGMAN_NODES_LOG, job.getString(JobAttributes.USER_LOG, ""));
          if (log.isEmpty()) {
            clustersWithoutLog.add(cluster);
          } else {
            watchedLogs.add(
                context.resolvePath(job.getString(JobAttributes.IWD, "")).resolve(log).normalize());
            batchNames.put(cluster, job.getString(JobAttributes.JOB_BATCH_NAME, "ID: " + cluster));
          }
        });
    if (!clustersWithoutLog.isEmpty()) {
      context.printError(
          "These clusters have no event log, and cannot be watched: "
              + clustersWithoutLog.stream().map(String::valueOf).collect(Collectors.joining(" ")));
    }
  }

  private int watchLogs(WatchScreen screen, List<TailedLog> logs) throws IOException {
    for (boolean changed = true; ; changed = false) {
      for (TailedLog log : logs) {
        changed |= log.tracker().readNewEvents(log.reader());
      }
      if (changed) {
        Map<String, JobStatusCounts> groups = countJobsByGroup(logs);
        JobStatusCounts totalCounts = new JobStatusCounts();
        groups.values().forEach(totalCounts::addAll);
        screen.render(grouping.toUpperCase(Locale.ROOT), groups, totalCounts);
        for (ExitRule rule : exitRules) {
          if (rule.isMet(totalCounts)) {
            return rule.exitStatus();
          }
        }
      }
      LockSupport.parkNanos((long) (intervalSeconds * 1e9));
    }
  }

  /**
   * A log that was found through the queue may contain older jobs, which are ignored. Newer ones
   * are counted, since a DAG adds them.
   */
  private Map<String, JobStatusCounts> countJobsByGroup(List<TailedLog> logs) {
    int maxClusterId = batchNames.keySet().stream().max(Integer::compare).orElse(0);
    Map<String, JobStatusCounts> groups = new TreeMap<>(VersionComparator::compare);
    for (TailedLog log : logs) {
      boolean includesAllJobs = specifiedLogs.contains(log.file());
      for (ClassAd job : log.tracker().getAds()) {
        int cluster = JobId.of(job).cluster();
        if (includesAllJobs
            || batchNames.containsKey(cluster)
            || (selectionConstraints.isEmpty() && cluster > maxClusterId)) {
          String name =
              switch (grouping) {
                case "log" -> log.file().toString();
                case "cluster" -> Integer.toString(cluster);
                default -> batchNames.getOrDefault(cluster, "ID: " + cluster);
              };
          groups.computeIfAbsent(name, _ -> new JobStatusCounts()).add(JobStatus.of(job), 1);
        }
      }
    }
    return groups;
  }
}
