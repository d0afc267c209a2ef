/**
 * The event loop and the messages between roles. Start reading at {@link MessageBus}.
 *
 * <p>A role's state is confined to its {@link EventLoop}. A role works the same whether its peers
 * are in the same process, across a network or in a simulation.
 */
@NullMarked
package kuntur.pool.messaging;

import org.jspecify.annotations.NullMarked;
