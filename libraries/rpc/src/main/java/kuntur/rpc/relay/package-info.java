/**
 * Relays a tool's connection to another machine through the manager, which asserts the caller's
 * identity. Start reading at {@link RelayRequest}.
 */
@NullMarked
package kuntur.rpc.relay;

import org.jspecify.annotations.NullMarked;
