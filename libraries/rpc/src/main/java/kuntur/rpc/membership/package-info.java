/**
 * A process's membership of a multi-machine pool. Start reading at {@link RpcNode}.
 *
 * <p>Members connect to the manager and execute machines connect to queues; an execute machine
 * accepts no connections. One thread, {@link RpcControlLoop}, manages the connections, and the
 * roles' messages never pass through it.
 */
@NullMarked
package kuntur.rpc.membership;

import org.jspecify.annotations.NullMarked;
