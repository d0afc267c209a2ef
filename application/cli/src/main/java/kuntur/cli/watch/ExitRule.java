package kuntur.cli.watch;

import java.util.List;
import java.util.Locale;
import kuntur.cli.framework.ArgumentCursor;
import kuntur.cli.framework.CommandException;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;

/** An exit condition of {@code condor_watch_q}, such as {@code all,done,0}. */
record ExitRule(String quantifier, String state, int exitStatus) {
  static ExitRule parse(String text) {
    List<String> parts = DelimitedLists.split(text.toLowerCase(Locale.ROOT));
    if (parts.size() < 2
        || parts.size() > 3
        || !List.of("all", "any", "none").contains(parts.get(0))
        || !List.of("active", "done", "idle", "held").contains(parts.get(1))) {
      throw new CommandException(
          "-exit needs all, any or none, then active, done, idle or held, and optionally an exit status, as in -exit all,done,0");
    }
    return new ExitRule(
        parts.get(0),
        parts.get(1),
        parts.size() == 3 ? ArgumentCursor.parseInt("-exit", parts.get(2)) : 0);
  }

  boolean isMet(JobStatusCounts jobCounts) {
    long endedCount =
        jobCounts.getCount(JobStatus.COMPLETED) + jobCounts.getCount(JobStatus.REMOVED);
    long matchingCount =
        switch (state) {
          case "active" -> jobCounts.getTotal() - endedCount;
          case "done" -> endedCount;
          case "idle" -> jobCounts.getCount(JobStatus.IDLE);
          default -> jobCounts.getCount(JobStatus.HELD);
        };
    return jobCounts.getTotal() > 0
        && switch (quantifier) {
          case "all" -> matchingCount == jobCounts.getTotal();
          case "any" -> matchingCount > 0;
          default -> matchingCount == 0;
        };
  }
}
