package kuntur.queue.jobs;

import org.jspecify.annotations.Nullable;

/** One job update, from when it is recorded until it is visible to queries. */
record PendingJobUpdate(
    QueuedJob job, JobUpdate update, int version, @Nullable Runnable onCommitted) {}
