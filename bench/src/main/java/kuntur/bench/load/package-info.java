/** Many execute machines in one process, for {@code bench/machines fleet}. */
@NullMarked
package kuntur.bench.load;

import org.jspecify.annotations.NullMarked;
