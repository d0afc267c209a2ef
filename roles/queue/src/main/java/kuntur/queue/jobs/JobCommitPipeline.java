package kuntur.queue.jobs;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import kuntur.pool.ErrorCode;
import kuntur.pool.NewCluster;
import kuntur.pool.Refusal;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.outbox.Outbox;
import kuntur.queue.outbox.UserFiles;
import kuntur.queue.store.QueueStore;
import org.jspecify.annotations.Nullable;

/**
 * Passes each job update through three stages: {@link JobRegistry} applies it in memory at once,
 * {@link GroupCommitter} makes it durable, and {@link CommitPublisher} makes it visible to queries.
 *
 * <p>Recording an update calls no other component. It only adds a {@link QueueEvent}.
 */
public final class JobCommitPipeline {
  private final EventLoop loop;
  private final JobRegistry registry;
  private final CommitPublisher publisher;
  private final PendingEvents events;
  private final GroupCommitter committer;
  private final Outbox outbox;

  public JobCommitPipeline(
      EventLoop loop,
      QueueStore store,
      Executor storeThread,
      UserFiles files,
      Supplier<EventLogTargets> eventLogs,
      JobRegistry registry,
      CommitPublisher publisher,
      PendingEvents events) {
    this.loop = loop;
    this.registry = registry;
    this.publisher = publisher;
    this.events = events;
    committer =
        new GroupCommitter(
            loop, store, storeThread, eventLogs, registry::getNextClusterId, new CommitListener());
    outbox = new Outbox(loop, files, committer);
  }

  /** Whether the last commit failed or the database is unreachable. No job starts meanwhile. */
  public boolean isFailing() {
    return committer.isFailing();
  }

  public void recover(QueueStore.Contents contents) {
    committer.recover(contents);
    outbox.recover(contents.undelivered(), contents.cursors());
    List<QueuedJob> jobs = registry.recover(contents);
    publisher.publishRecovered(jobs);
    events.add(new QueueEvent.JobsAvailable(jobs));
  }

  /**
   * Adds jobs, all or none. Thread-safe.
   *
   * @param initialUpdates each job's ad and log events
   * @param prepare runs first, on the loop. It may throw a {@link Refusal}, or record updates,
   *     which are then committed with the jobs.
   */
  public CompletableFuture<Void> submitJobs(
      List<NewCluster> clusters, List<JobUpdate> initialUpdates, Runnable prepare) {
    List<PendingJobUpdate> entries = new ArrayList<>(initialUpdates.size());
    initialUpdates.forEach(
        update -> entries.add(new PendingJobUpdate(new QueuedJob(update.ad()), update, 0, null)));
    return loop.composeAsync(() -> {
      int entryCount = committer.getOpenEntryCount();
      prepare.run();
      boolean hasEdits = committer.getOpenEntryCount() > entryCount;
      CompletableFuture<Void> reply = new CompletableFuture<>();
      registry.reserveJobs(entries);
      committer.addSubmission(
          new QueueTransaction.SubmittedClusters(clusters, entries, reply, hasEdits));
      return reply;
    });
  }

  public void recordUpdate(QueuedJob job, JobUpdate update) {
    recordUpdate(job, update, null);
  }

  /** Applies {@code update} now, and runs {@code onCommitted} once it is durable. */
  public void recordUpdate(QueuedJob job, JobUpdate update, @Nullable Runnable onCommitted) {
    committer.addEntry(registry.applyUpdate(job, update, loop.instant(), onCommitted));
    events.add(new QueueEvent.JobChanged(job));
  }

  /** Completes when the updates that have just been recorded are durable and visible. */
  public CompletableFuture<Void> flush() {
    CompletableFuture<Void> reply = new CompletableFuture<>();
    committer.addReply(reply);
    return reply;
  }

  private final class CommitListener implements GroupCommitter.Listener {
    @Override
    public void onCommitted(QueueTransaction transaction, boolean endsFailure) {
      if (endsFailure) {
        events.add(new QueueEvent.JobsAvailable(registry.getTable().listJobs(List.of())));
      }
      List<QueuedJob> newJobs = new ArrayList<>();
      for (QueueTransaction.SubmittedClusters submission : transaction.submissions) {
        submission.entries().forEach(entry -> newJobs.add(entry.job()));
        transaction.replies.add(submission.reply());
      }
      registry.addJobs(newJobs);
      for (PendingJobUpdate entry : transaction.entries) {
        if (entry.onCommitted() != null) {
          entry.onCommitted().run();
        }
      }
      publisher.publishTransaction(transaction, outbox);
      if (!newJobs.isEmpty()) {
        events.add(new QueueEvent.JobsAvailable(newJobs));
      }
    }

    @Override
    public void onFailed(QueueTransaction transaction, String cause) {
      String remedy =
          "cannot write the queue ("
              + cause
              + "). Make room on its disk or bring its database back";
      for (QueueTransaction.SubmittedClusters submission : transaction.submissions) {
        if (submission.hasEdits()) {
          transaction.replies.add(submission.reply());
        } else {
          registry.cancelReservation(submission.entries());
          rejectReply(submission.reply(), remedy + " and submit again; no job was added");
        }
      }
      for (CompletableFuture<Void> reply : transaction.replies) {
        rejectReply(reply, remedy + "; the change will be saved then");
      }
    }

    private static void rejectReply(CompletableFuture<Void> reply, String message) {
      reply.completeExceptionally(new Refusal(ErrorCode.UNAVAILABLE, message));
    }
  }
}
