/** The domain types that all roles and tools share. */
@NullMarked
package kuntur.pool;

import org.jspecify.annotations.NullMarked;
