/**
 * From a runnable job to the recorded result of its attempt. Start reading at {@link
 * kuntur.queue.dispatch.JobScheduler}.
 *
 * <p>{@code QueueClaimManager} turns matches into slots, {@code AttemptLauncher} starts attempts on
 * them, {@code AttemptManager} ends those, and {@code ResultDelivery} records the results. Calls
 * never form a cycle: an ended node reaches its claim as a {@link kuntur.queue.jobs.QueueEvent}.
 */
@NullMarked
package kuntur.queue.dispatch;

import org.jspecify.annotations.NullMarked;
