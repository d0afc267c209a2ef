/**
 * The queue role: jobs, their history, their files on the submit side and their event logs. Start
 * reading at {@link kuntur.queue.QueueRole}.
 *
 * <p>One loop owns every job. Its components react to each other only through {@link
 * kuntur.queue.jobs.QueueEvent}s, which are dispatched after each task. Queries read the published
 * ads from any thread.
 */
@NullMarked
package kuntur.queue;

import org.jspecify.annotations.NullMarked;
