/**
 * Idle jobs, grouped by submitter and autocluster, and the resource requests that the manager
 * receives for them.
 */
@NullMarked
package kuntur.queue.autocluster;

import org.jspecify.annotations.NullMarked;
