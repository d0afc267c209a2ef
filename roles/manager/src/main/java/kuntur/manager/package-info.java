/**
 * The manager role: the pool's ads, user priorities, machine reliability and negotiation. Start
 * reading at {@link kuntur.manager.ManagerRole}.
 *
 * <p>One event loop owns the state. Queries read the {@link kuntur.manager.AdCollector} from any
 * thread.
 */
@NullMarked
package kuntur.manager;

import org.jspecify.annotations.NullMarked;
