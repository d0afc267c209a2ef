/**
 * Finds the best slots for a job without evaluating it against each. Start at {@link
 * kuntur.match.index.SlotIndex}.
 *
 * <p>Policies are split into clauses. Slots that agree on every attribute that a clause can read
 * form an equivalence class of that clause's column, and the ordinary evaluator evaluates the
 * clause once per class. The index therefore depends only on what expressions reference, not on
 * their semantics.
 */
@NullMarked
package kuntur.match.index;

import org.jspecify.annotations.NullMarked;
