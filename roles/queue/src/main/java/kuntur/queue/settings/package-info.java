/** The queue's configuration, as one immutable value that a reconfiguration replaces. */
@NullMarked
package kuntur.queue.settings;

import org.jspecify.annotations.NullMarked;
