/**
 * Replays a recorded or synthetic workload on recorded machines, and measures the effect of a
 * policy.
 */
@NullMarked
package kuntur.simulator.replay;

import org.jspecify.annotations.NullMarked;
