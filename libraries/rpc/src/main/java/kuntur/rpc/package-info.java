/**
 * Connects roles to each other. Each role has a {@link MessageEndpoint}. Endpoints in one process
 * are connected directly, and an {@code RpcNode} connects them to other machines. Nothing in this
 * package loads gRPC, so a single-machine pool never loads it.
 */
@NullMarked
package kuntur.rpc;

import org.jspecify.annotations.NullMarked;
