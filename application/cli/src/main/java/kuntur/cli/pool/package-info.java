/** The commands that start and stop a pool, and manage its members and its store. */
@NullMarked
package kuntur.cli.pool;

import org.jspecify.annotations.NullMarked;
