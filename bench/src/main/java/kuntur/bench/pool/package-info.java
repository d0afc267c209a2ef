/** Benchmarks that drive a real pool. */
@NullMarked
package kuntur.bench.pool;

import org.jspecify.annotations.NullMarked;
