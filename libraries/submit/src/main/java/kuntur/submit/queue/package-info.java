/** The {@code queue} statement: how many jobs, and the items that they are made from. */
@NullMarked
package kuntur.submit.queue;

import org.jspecify.annotations.NullMarked;
