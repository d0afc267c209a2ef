package kuntur.queue.store;

import kuntur.classad.ClassAd;

/** A job's ad as it was when an attempt ended, when the job left the queue, or both at once. */
public record HistoryRecord(ClassAd job, boolean endsAttempt, boolean endsJob) {}
