package kuntur.rpc.membership;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.messaging.QueueMessage;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.filetransfer.JobFileServiceServer;
import kuntur.rpc.transport.MessageStream;
import kuntur.rpc.transport.RpcMethod;
import kuntur.rpc.transport.RpcServer;
import org.jspecify.annotations.Nullable;

/** Accepts streams from remote execute roles on behalf of a queue. */
final class QueueRpcServer {
  private final MessageEndpoint<QueueMessage> endpoint;
  private final RpcServer server;

  /**
   * The streams of the machines whose attempt lists the queue has received. Until then, the queue
   * could reject the files of an attempt that it started just before a crash.
   */
  private final Map<String, MessageStream<?>> reconciledStreams = new ConcurrentHashMap<>();

  QueueRpcServer(
      MessageEndpoint<QueueMessage> endpoint, JobFileServiceServer fileServer, RpcServer server) {
    this.endpoint = endpoint;
    this.server = server;
    server.registerMessageMethod(RpcMethod.MACHINE_TO_QUEUE, this::createStreamHandler);
    server.registerBlockingMethod(
        RpcMethod.JOB_FILES,
        peer -> {
          String machine = peer.requireMachineName();
          if (!reconciledStreams.containsKey(machine)) {
            throw new Refusal(
                ErrorCode.UNAVAILABLE,
                "the queue has not received the attempt list of machine " + machine);
          }
          return stream -> fileServer.serveRequests(machine, stream);
        });
  }

  private MessageStream.MessageStreamHandler<?> createStreamHandler(RpcServer.RpcPeer peer) {
    String machine = peer.requireMachineName();
    return new RoleStreamHandler(
        endpoint,
        new MessageEndpoint.Peer(MessageEndpoint.RoleType.MACHINE, machine),
        new RoleStreamHandler.StreamObserver() {
          private @Nullable MessageStream<?> machineStream;

          @Override
          public void onOpen(MessageStream<?> stream) {
            machineStream = stream;
          }

          @Override
          public void onDelivered(Object message) {
            if (message instanceof QueueMessage.AttemptResync) {
              reconciledStreams.put(machine, requireNonNull(machineStream));
            }
          }

          @Override
          public void onClose(MessageStream<?> stream, String reason) {
            reconciledStreams.remove(machine, stream);
          }
        });
  }

  void close() {
    server.unregisterMethod(RpcMethod.JOB_FILES, "the queue has stopped");
    RpcControlLoop.closeGracefully(reconciledStreams.values());
    server.unregisterMethod(RpcMethod.MACHINE_TO_QUEUE, "the queue has stopped");
  }
}
