package kuntur.web.api;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kuntur.classad.Expr;
import kuntur.pool.JobId;
import kuntur.pool.Selector;

/** Consecutive jobs of one cluster, written {@code 12.0-99} or {@code 12.3}. */
record JobRange(int cluster, int firstProc, int lastProc) {
  private static final Pattern FORMAT = Pattern.compile("(\\d{1,10})\\.(\\d{1,9})(?:-(\\d{1,9}))?");

  static Optional<JobRange> parse(String text) {
    Matcher matcher = FORMAT.matcher(text);
    if (!matcher.matches() || Long.parseLong(matcher.group(1)) > Integer.MAX_VALUE) {
      return Optional.empty();
    }
    int first = Integer.parseInt(matcher.group(2));
    int last = matcher.group(3) == null ? first : Integer.parseInt(matcher.group(3));
    return Optional.of(new JobRange(Integer.parseInt(matcher.group(1)), first, last))
        .filter(_ -> first <= last);
  }

  /** Adds {@code id} to {@code ranges}, extending the last range if it is adjacent. */
  static void append(List<JobRange> ranges, JobId id) {
    boolean isAdjacent =
        !ranges.isEmpty()
            && ranges.getLast().cluster == id.cluster()
            && ranges.getLast().lastProc + 1 == id.proc();
    ranges.add(
        new JobRange(
            id.cluster(), isAdjacent ? ranges.removeLast().firstProc : id.proc(), id.proc()));
  }

  long countJobs() {
    return lastProc - firstProc + 1L;
  }

  Stream<JobId> streamIds() {
    return IntStream.rangeClosed(firstProc, lastProc).mapToObj(proc -> new JobId(cluster, proc));
  }

  Expr toConstraint() {
    return firstProc == lastProc
        ? Selector.createConstraint(new JobId(cluster, firstProc))
        : Expr.parse(
            "ClusterId == %d && (ProcId >= %d && ProcId <= %d)"
                .formatted(cluster, firstProc, lastProc));
  }

  @Override
  public String toString() {
    return cluster + "." + firstProc + (firstProc == lastProc ? "" : "-" + lastProc);
  }
}
