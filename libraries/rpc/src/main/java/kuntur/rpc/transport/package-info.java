/**
 * gRPC streams over TLS. A {@link MessageStream} carries messages and never blocks; a {@link
 * BlockingRpcStream} carries requests and responses and blocks its calling thread. gRPC's threads
 * only enqueue data.
 */
@NullMarked
package kuntur.rpc.transport;

import org.jspecify.annotations.NullMarked;
