package kuntur.queue.store;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.pool.JobId;

/**
 * The changes of one transaction.
 *
 * @param jobs each chained to its cluster's ad; empty for a job that has left the queue
 * @param cursors empty for a cursor that has expired
 */
public record WriteBatch(
    int nextClusterId,
    Map<Integer, ClassAd> clusters,
    Map<JobId, Optional<ClassAd>> jobs,
    List<HistoryRecord> history,
    List<OutboxDelivery> deliveries,
    List<Long> completedDeliveryIds,
    Map<LogCursor.Key, Optional<LogCursor>> cursors) {}
