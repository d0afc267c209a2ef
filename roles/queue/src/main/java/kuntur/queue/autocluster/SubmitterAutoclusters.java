package kuntur.queue.autocluster;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SequencedSet;
import java.util.TreeSet;
import kuntur.queue.jobs.QueuedJob;
import org.jspecify.annotations.Nullable;

/** One submitter's autoclusters, and the page of them that is reported to the manager. */
final class SubmitterAutoclusters {
  static final int PAGE_SIZE = 256;

  final String name;
  final Map<Object, Autocluster> autoclustersByKey = new HashMap<>();
  final NavigableSet<Autocluster> sortedAutoclusters = new TreeSet<>(Autocluster.PRIORITY_ORDER);

  /** The autoclusters that the manager may still name in a match. */
  final Map<Long, Autocluster> reportedById = new HashMap<>();

  private int pageIndex;
  private @Nullable Autocluster previousPageEnd;
  private @Nullable Autocluster currentPageEnd;

  SubmitterAutoclusters(String name) {
    this.name = name;
  }

  void addJob(Autocluster autocluster, QueuedJob job) {
    if (autocluster.getJobs().isEmpty() || job.getId().compareTo(autocluster.oldestJobId) < 0) {
      if (!autocluster.getJobs().isEmpty()) {
        sortedAutoclusters.remove(autocluster);
      }
      autocluster.oldestJobId = job.getId();
      sortedAutoclusters.add(autocluster);
    }
    autocluster.addJob(job);
  }

  void removeJob(Autocluster autocluster, QueuedJob job) {
    autocluster.removeJob(job);
    if (job.getId().equals(autocluster.oldestJobId)) {
      sortedAutoclusters.remove(autocluster);
      if (autocluster.getJobs().isEmpty()) {
        autoclustersByKey.remove(autocluster.key);
        reportedById.remove(autocluster.id);
      } else {
        autocluster.oldestJobId = autocluster.getFirstJob().getId();
        sortedAutoclusters.add(autocluster);
      }
    }
  }

  int getPageIndex() {
    return pageIndex;
  }

  /** The first {@code PAGE_SIZE} autoclusters are always reported, so only the rest are paged. */
  int getPageCount() {
    return Math.max(pageIndex + 1, Math.ceilDiv(sortedAutoclusters.size(), PAGE_SIZE) - 1);
  }

  void advancePage() {
    boolean isLast = pageIndex + 1 >= getPageCount() || currentPageEnd == null;
    pageIndex = isLast ? 0 : pageIndex + 1;
    previousPageEnd = isLast ? null : currentPageEnd;
  }

  Collection<Autocluster> selectReportedAutoclusters() {
    SequencedSet<Autocluster> selected = new LinkedHashSet<>();
    sortedAutoclusters.stream()
        .limit(previousPageEnd == null ? 2 * PAGE_SIZE : PAGE_SIZE)
        .forEach(selected::add);
    if (previousPageEnd != null) {
      sortedAutoclusters.tailSet(previousPageEnd, false).stream()
          .limit(PAGE_SIZE)
          .forEach(selected::add);
    }
    currentPageEnd = selected.isEmpty() ? null : selected.getLast();
    selected.forEach(autocluster -> reportedById.put(autocluster.id, autocluster));
    return selected;
  }
}
