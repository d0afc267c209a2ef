/** JMH benchmarks of the ClassAd library. */
@NullMarked
package kuntur.bench.classad;

import org.jspecify.annotations.NullMarked;
