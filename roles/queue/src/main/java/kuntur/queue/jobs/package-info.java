/**
 * Jobs in memory, and the one way in which they change: {@link
 * kuntur.queue.jobs.JobCommitPipeline#recordUpdate}.
 */
@NullMarked
package kuntur.queue.jobs;

import org.jspecify.annotations.NullMarked;
