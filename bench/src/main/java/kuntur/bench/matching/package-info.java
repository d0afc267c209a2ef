/**
 * Matchmaker workloads that {@code kuntur match} cannot generate. {@code bench/matching} runs them.
 */
@NullMarked
package kuntur.bench.matching;

import org.jspecify.annotations.NullMarked;
