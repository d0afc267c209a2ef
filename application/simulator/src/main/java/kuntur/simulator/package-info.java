/**
 * Simulates a whole pool with the real roles on a virtual clock. Start reading at {@link
 * kuntur.simulator.SimulatedPool}.
 *
 * <p>Everything runs on the caller's thread and every random choice derives from one seed, so a run
 * is exactly reproducible. Only the clock, the network, the disks and the processes are simulated.
 */
@NullMarked
package kuntur.simulator;

import org.jspecify.annotations.NullMarked;
