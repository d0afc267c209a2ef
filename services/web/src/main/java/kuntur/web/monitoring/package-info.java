/** Current and historical aggregates of the pool, for the overview and for Prometheus. */
@NullMarked
package kuntur.web.monitoring;

import org.jspecify.annotations.NullMarked;
