/** The Java half of {@code bench/clients}. */
@NullMarked
package kuntur.bench.client;

import org.jspecify.annotations.NullMarked;
