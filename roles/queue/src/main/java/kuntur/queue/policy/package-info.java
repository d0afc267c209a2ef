/**
 * The policy expressions that hold, release, remove and requeue jobs, and the rules for submission.
 * No state and no I/O.
 */
@NullMarked
package kuntur.queue.policy;

import org.jspecify.annotations.NullMarked;
