/**
 * Slots and claims, and when a machine starts, suspends and evicts a job. Start reading at {@link
 * kuntur.execute.slot.SlotManager} and {@link kuntur.execute.slot.SlotPolicyEvaluator}.
 */
@NullMarked
package kuntur.execute.slot;

import org.jspecify.annotations.NullMarked;
