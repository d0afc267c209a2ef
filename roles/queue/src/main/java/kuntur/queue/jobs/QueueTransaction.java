package kuntur.queue.jobs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobId;
import kuntur.pool.NewCluster;
import kuntur.queue.store.HistoryRecord;
import kuntur.queue.store.LogCursor;
import kuntur.queue.store.OutboxDelivery;
import kuntur.queue.store.WriteBatch;

/** The changes that share one commit. The loop fills it; the store's thread then writes it. */
final class QueueTransaction {
  private static final int MAX_EVENTS_PER_DELIVERY = 5_000;

  /**
   * Jobs that join the queue only if the commit succeeds.
   *
   * @param hasEdits whether the same request changed existing jobs. Those changes are retried after
   *     a failed commit, so the new jobs are too.
   */
  record SubmittedClusters(
      List<NewCluster> clusters,
      List<PendingJobUpdate> entries,
      CompletableFuture<Void> reply,
      boolean hasEdits) {}

  /** The part of a transaction that goes through one outbox partition. */
  record TransactionPartition(List<PendingJobUpdate> entries, List<OutboxDelivery> deliveries) {}

  final List<PendingJobUpdate> entries = new ArrayList<>();
  final List<SubmittedClusters> submissions = new ArrayList<>();
  final List<CompletableFuture<Void>> replies = new ArrayList<>();
  final List<Long> completedDeliveryIds = new ArrayList<>();
  final Map<LogCursor.Key, Optional<LogCursor>> cursors = new HashMap<>();
  final Map<String, TransactionPartition> partitions = new LinkedHashMap<>();

  boolean isEmpty() {
    return entries.isEmpty()
        && submissions.isEmpty()
        && replies.isEmpty()
        && completedDeliveryIds.isEmpty()
        && cursors.isEmpty();
  }

  /**
   * The client of a submission that is being retried has received its reply, and does not count.
   */
  boolean hasWaitingClient() {
    for (SubmittedClusters submission : submissions) {
      if (!submission.reply().isDone()) {
        return true;
      }
    }
    return !replies.isEmpty();
  }

  /** Prepends the changes of an earlier transaction whose commit failed. */
  void prependFailedTransaction(QueueTransaction failed) {
    entries.addAll(0, failed.entries);
    submissions.addAll(0, failed.submissions.stream().filter(SubmittedClusters::hasEdits).toList());
    completedDeliveryIds.addAll(failed.completedDeliveryIds);
    failed.cursors.forEach(cursors::putIfAbsent);
  }

  WriteBatch toBatch(int nextClusterId, LongSupplier deliveryIds, EventLogTargets logs) {
    Map<Integer, ClassAd> clusters = new LinkedHashMap<>();
    List<PendingJobUpdate> allEntries = new ArrayList<>();
    for (SubmittedClusters submission : submissions) {
      submission.clusters().forEach(cluster -> clusters.put(cluster.id(), cluster.ad()));
      allEntries.addAll(submission.entries());
    }
    allEntries.addAll(entries);
    Map<JobId, Optional<ClassAd>> jobs = new LinkedHashMap<>();
    List<HistoryRecord> history = new ArrayList<>();
    List<OutboxDelivery> deliveries = new ArrayList<>();
    for (PendingJobUpdate entry : allEntries) {
      JobUpdate update = entry.update();
      ClassAd ad = update.ad();
      jobs.put(entry.job().getId(), update.leavesQueue() ? Optional.empty() : Optional.of(ad));
      if ((update.endsAttempt() || update.leavesQueue())
          && !ad.has(JobAttributes.KUNTUR_UNMATERIALIZED)) {
        history.add(new HistoryRecord(ad, update.endsAttempt(), update.leavesQueue()));
      }
      String partitionName = EventLogTargets.getOutboxPartition(ad);
      TransactionPartition partition =
          partitions.computeIfAbsent(
              partitionName, _ -> new TransactionPartition(new ArrayList<>(), new ArrayList<>()));
      partition.entries().add(entry);
      List<OutboxDelivery.PendingLogEvent> events = logs.formatEvents(ad, update.events());
      if (!events.isEmpty()) {
        String owner = ad.getString(JobAttributes.OWNER, "");
        OutboxDelivery lastDelivery =
            partition.deliveries().isEmpty() ? null : partition.deliveries().getLast();
        if (lastDelivery == null
            || !lastDelivery.owner().equals(owner)
            || lastDelivery.events().size() >= MAX_EVENTS_PER_DELIVERY) {
          lastDelivery =
              new OutboxDelivery(
                  deliveryIds.getAsLong(), owner, partitionName, List.of(), new ArrayList<>());
          partition.deliveries().add(lastDelivery);
          deliveries.add(lastDelivery);
        }

        lastDelivery.events().addAll(events);
      }
    }
    return new WriteBatch(
        nextClusterId, clusters, jobs, history, deliveries, completedDeliveryIds, cursors);
  }
}
