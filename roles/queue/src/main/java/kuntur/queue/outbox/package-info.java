/**
 * Writes committed events to event logs, each exactly once, and accesses users' files with their
 * credentials.
 */
@NullMarked
package kuntur.queue.outbox;

import org.jspecify.annotations.NullMarked;
