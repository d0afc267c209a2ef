/** What a queue keeps on disk, behind {@link kuntur.queue.store.QueueStore}. */
@NullMarked
package kuntur.queue.store;

import org.jspecify.annotations.NullMarked;
