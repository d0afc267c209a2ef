package kuntur.queue.store;

import java.util.List;
import kuntur.pool.JobId;

/**
 * Selects history records, newest first unless {@code isOldestFirst}.
 *
 * @param ids only these jobs and clusters; all if it is empty
 * @param isPerAttempt a record for each attempt, not for each job
 */
public record HistoryQuery(List<JobId> ids, boolean isPerAttempt, boolean isOldestFirst) {}
