package kuntur.rpc.membership;

import java.util.concurrent.Executor;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.codec.ExecuteMessageCodec;
import kuntur.rpc.codec.ManagerMessageCodec;
import kuntur.rpc.codec.MessageCodec;
import kuntur.rpc.codec.QueueMessageCodec;
import kuntur.rpc.transport.MessageStream;
import org.jspecify.annotations.Nullable;

/** Connects a local role's endpoint to a stream from a remote role. */
final class RoleStreamHandler implements MessageStream.MessageStreamHandler<Object> {
  /** Observes a stream's lifecycle. Its methods are called on the role's event loop. */
  interface StreamObserver {
    default void onOpen(MessageStream<?> stream) {}

    default void onDelivered(Object message) {}

    default void onClose(MessageStream<?> stream, String reason) {}
  }

  private final MessageEndpoint<?> endpoint;
  private final PeerMessageValidator validator;
  private final StreamObserver observer;
  private MessageEndpoint.@Nullable PeerChannel channel;

  RoleStreamHandler(
      MessageEndpoint<?> endpoint, MessageEndpoint.Peer peer, StreamObserver observer) {
    this.endpoint = endpoint;
    this.observer = observer;
    validator = new PeerMessageValidator(peer);
  }

  @Override
  public MessageCodec<?> getInboundCodec() {
    return getCodec(endpoint.getLocalPeer());
  }

  @Override
  public MessageCodec<?> getOutboundCodec() {
    return getCodec(validator.peer());
  }

  private static MessageCodec<?> getCodec(MessageEndpoint.Peer receiver) {
    return switch (receiver.roleType()) {
      case MANAGER -> ManagerMessageCodec.CODEC;
      case QUEUE -> QueueMessageCodec.CODEC;
      case MACHINE -> ExecuteMessageCodec.CODEC;
    };
  }

  @Override
  public Executor getExecutor() {
    return endpoint.getEventLoop();
  }

  @Override
  public void onOpen(MessageStream<Object> stream) {
    RpcControlLoop.LOG.log(
        System.Logger.Level.INFO, endpoint.getLocalPeer() + " is connected to " + validator.peer());
    channel = new MessageEndpoint.PeerChannel(stream::sendMessage, stream::abort);
    observer.onOpen(stream);
    endpoint.registerPeer(validator.peer(), channel);
  }

  @Override
  public void onMessage(Object message) {
    validator.validateMessage(message);
    endpoint.deliverMessage(message);
    observer.onDelivered(message);
  }

  @Override
  public void onClose(MessageStream<Object> stream, String reason) {
    observer.onClose(stream, reason);
    if (channel != null && endpoint.unregisterPeer(validator.peer(), channel)) {
      RpcControlLoop.LOG.log(
          System.Logger.Level.WARNING,
          endpoint.getLocalPeer() + " has lost " + validator.peer() + ": " + reason);
    }
  }
}
