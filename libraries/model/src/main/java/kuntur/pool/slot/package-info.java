/** The slot calculations on which a machine and the matchmaker must agree. */
@NullMarked
package kuntur.pool.slot;

import org.jspecify.annotations.NullMarked;
