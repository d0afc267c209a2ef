package kuntur.queue.dispatch;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.StandardStream;
import kuntur.queue.jobs.JobCommitPipeline;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.jobs.QueuedJob;

/**
 * Detects running jobs whose standard output or error go to one file. A job that writes such a file
 * in place has no private copy of its text, so its ad gets the stream's {@code sharedAttribute}.
 */
public final class StreamWriters {
  private record Writer(QueuedJob job, StandardStream stream, Path file, boolean isInPlace) {}

  /** The writers of one file. */
  private static final class Group {
    int writerCount;
    final Set<Writer> unmarkedWriters = new LinkedHashSet<>();
  }

  private final JobCommitPipeline commits;
  private final Map<Path, Group> groups = new HashMap<>();
  private final Map<QueuedJob, List<Writer>> writersByJob = new HashMap<>();

  public StreamWriters(JobCommitPipeline commits) {
    this.commits = commits;
  }

  /** Registers a job whose attempt starts on {@code slot}. */
  void registerJob(QueuedJob job, ClassAd slot) {
    List<Writer> writers = findWriters(job, slot);
    if (writers.isEmpty()) {
      return;
    }
    writersByJob.put(job, writers);
    List<Writer> conflicting = new ArrayList<>();
    List<Group> jobGroups =
        writers.stream()
            .map(writer -> groups.computeIfAbsent(writer.file, _ -> new Group()))
            .toList();
    for (int i = 0; i < writers.size(); i++) {
      Group group = jobGroups.get(i);
      if (writers.get(i).isInPlace) {
        group.unmarkedWriters.add(writers.get(i));
      }
      if (group.writerCount > 0) {
        conflicting.addAll(group.unmarkedWriters);
        group.unmarkedWriters.clear();
      }
    }
    // Counted last, since a job's two streams may share a file.
    jobGroups.forEach(group -> group.writerCount++);
    conflicting.forEach(this::markShared);
  }

  /** Unregisters a job whose attempt has ended. */
  void unregisterJob(QueuedJob job) {
    for (Writer writer : writersByJob.getOrDefault(job, List.of())) {
      groups.computeIfPresent(
          writer.file,
          (_, group) -> {
            group.unmarkedWriters.remove(writer);
            return --group.writerCount == 0 ? null : group;
          });
    }
    writersByJob.remove(job);
  }

  private void markShared(Writer writer) {
    ClassAd ad = writer.job.getAd();
    if (writersByJob.containsKey(writer.job) && !ad.has(writer.stream.sharedAttribute)) {
      commits.recordUpdate(writer.job, JobUpdate.of(ad.with(writer.stream.sharedAttribute, true)));
    }
  }

  private static List<Writer> findWriters(QueuedJob job, ClassAd slot) {
    List<Writer> writers = new ArrayList<>();
    for (StandardStream stream : StandardStream.values()) {
      if (new FileTransferSpec(job.getAd()).getStreamPath(stream.transferName).isPresent()) {
        FileTransferSpec transferSpec =
            new FileTransferSpec(MatchAttributeExpander.applyExpansions(job.getAd()));
        boolean isInPlace =
            !transferSpec.usesFileTransfer(slot)
                || !transferSpec.transfersStream(stream.transferName);
        try {
          Path file =
              FileNames.toPath(
                  transferSpec.resolvePath(transferSpec.getDestination(stream.transferName)));
          writers.add(new Writer(job, stream, file.normalize(), isInPlace));
        } catch (InvalidPathException _) {
          // No job can open such a file.
        }
      }
    }
    return writers;
  }
}
