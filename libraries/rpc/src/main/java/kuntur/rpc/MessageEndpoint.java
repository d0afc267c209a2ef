package kuntur.rpc;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;

/**
 * One role's endpoint for all its peer channels. A channel is registered and unregistered on the
 * role's event loop, in the same task that notifies the role, so a message for an old channel is
 * never sent on a new one.
 */
public final class MessageEndpoint<M> implements MessageBus {
  /** The three role types. */
  public enum RoleType {
    MANAGER,
    QUEUE,
    MACHINE
  }

  /** Identifies a role to its peers. */
  public record Peer(RoleType roleType, String name) {
    public static final Peer MANAGER = new Peer(RoleType.MANAGER, "");

    @Override
    public String toString() {
      return roleType == RoleType.MANAGER
          ? "the manager"
          : roleType.name().toLowerCase(Locale.ROOT) + " " + name;
    }
  }

  /**
   * The channel to one peer. {@code sender} takes a message, and {@code aborter} the reason for
   * closing the channel.
   */
  public record PeerChannel(Consumer<Object> sender, Consumer<String> aborter) {}

  /** How long the manager reserves a slot for a match. */
  private static final Duration MATCH_TIMEOUT = Duration.ofSeconds(60);

  private final Peer localPeer;
  private final Class<M> messageType;
  private final EventLoop loop;
  private final Map<Peer, PeerChannel> channelsByPeer = new ConcurrentHashMap<>();
  private final Map<String, String> machinesByUnsentClaimId = new HashMap<>();
  private volatile Consumer<M> messageHandler = _ -> {};

  private MessageEndpoint(Peer localPeer, Class<M> messageType, EventLoop loop) {
    this.localPeer = localPeer;
    this.messageType = messageType;
    this.loop = loop;
  }

  public static MessageEndpoint<ManagerMessage> forManager(EventLoop loop) {
    return new MessageEndpoint<>(Peer.MANAGER, ManagerMessage.class, loop);
  }

  public static MessageEndpoint<QueueMessage> forQueue(String name, EventLoop loop) {
    return new MessageEndpoint<>(new Peer(RoleType.QUEUE, name), QueueMessage.class, loop);
  }

  public static MessageEndpoint<ExecuteMessage> forMachine(String name, EventLoop loop) {
    return new MessageEndpoint<>(new Peer(RoleType.MACHINE, name), ExecuteMessage.class, loop);
  }

  public void setMessageHandler(Consumer<M> handler) {
    messageHandler = handler;
  }

  public Peer getLocalPeer() {
    return localPeer;
  }

  public EventLoop getEventLoop() {
    return loop;
  }

  /** Connects two roles of this process. */
  public static void connectLocal(MessageEndpoint<?> first, MessageEndpoint<?> other) {
    // Neither role may send before the other's registration task is on its event loop.
    CompletableFuture<Void> bothScheduled = new CompletableFuture<>();
    first.registerLocalPeer(other, bothScheduled);
    other.registerLocalPeer(first, bothScheduled);
    bothScheduled.complete(null);
  }

  private void registerLocalPeer(MessageEndpoint<?> other, CompletableFuture<Void> bothScheduled) {
    loop.execute(() -> {
      bothScheduled.join();
      registerPeer(other.localPeer, new PeerChannel(other::enqueueMessage, _ -> {}));
    });
  }

  /** Notifies the role that {@code other}, a role of this process, has stopped. */
  public void disconnectLocal(MessageEndpoint<?> other) {
    loop.execute(() ->
        Optional.ofNullable(channelsByPeer.get(other.localPeer))
            .ifPresent(channel -> unregisterPeer(other.localPeer, channel)));
  }

  /** Enqueues {@code message} on the role's event loop. Thread-safe. */
  public void enqueueMessage(Object message) {
    loop.execute(() -> deliverMessage(message));
  }

  // The remaining methods must be called on the event loop.

  public void deliverMessage(Object message) {
    messageHandler.accept(messageType.cast(message));
  }

  public void registerPeer(Peer peer, PeerChannel channel) {
    PeerChannel previous = channelsByPeer.get(peer);
    if (previous != null) {
      unregisterPeer(peer, previous);
      previous.aborter().accept("replaced by a newer connection");
    }
    channelsByPeer.put(peer, channel);
    switch (localPeer.roleType()) {
      case MANAGER ->
          deliverIf(peer.roleType() == RoleType.QUEUE, new ManagerMessage.QueueUp(peer.name()));
      case QUEUE -> deliverIf(peer.roleType() == RoleType.MANAGER, new QueueMessage.ManagerUp());
      case MACHINE ->
          deliverMessage(
              peer.roleType() == RoleType.QUEUE
                  ? new ExecuteMessage.QueueUp(peer.name())
                  : new ExecuteMessage.ManagerUp());
    }
    for (String claim : List.copyOf(machinesByUnsentClaimId.keySet())) {
      if (machinesByUnsentClaimId.remove(claim, peer.name())) {
        sendToManager(new ManagerMessage.Declined(claim));
      }
    }
  }

  /** Returns whether {@code channel} was the current channel of {@code peer}. */
  public boolean unregisterPeer(Peer peer, PeerChannel channel) {
    if (!channelsByPeer.remove(peer, channel)) {
      return false;
    }
    switch (localPeer.roleType()) {
      case MANAGER ->
          deliverMessage(
              peer.roleType() == RoleType.QUEUE
                  ? new ManagerMessage.QueueLost(peer.name())
                  : new ManagerMessage.MachineLost(peer.name()));
      case QUEUE ->
          deliverIf(peer.roleType() == RoleType.MACHINE, new QueueMessage.MachineLost(peer.name()));
      case MACHINE ->
          deliverIf(peer.roleType() == RoleType.QUEUE, new ExecuteMessage.QueueLost(peer.name()));
    }
    return true;
  }

  private void deliverIf(boolean condition, Object message) {
    if (condition) {
      deliverMessage(message);
    }
  }

  @Override
  public void sendToManager(ManagerMessage message) {
    sendMessage(Peer.MANAGER, message);
  }

  @Override
  public void sendToQueue(String queue, QueueMessage message) {
    sendMessage(new Peer(RoleType.QUEUE, queue), message);
  }

  @Override
  public void sendToMachine(String machine, ExecuteMessage message) {
    if (!sendMessage(new Peer(RoleType.MACHINE, machine), message)
        && message instanceof ExecuteMessage.Claim claim) {
      // The job must not wait for a machine that may never connect. The slot is returned to the
      // manager only after the machine connects; otherwise the manager would repeat the match
      // immediately.
      machinesByUnsentClaimId.put(claim.claim(), machine);
      loop.schedule(MATCH_TIMEOUT, () -> machinesByUnsentClaimId.remove(claim.claim()));
      enqueueMessage(new QueueMessage.ClaimEnded(machine, claim.claim()));
    }
  }

  private boolean sendMessage(Peer peer, Object message) {
    PeerChannel channel = channelsByPeer.get(peer);
    if (channel != null) {
      channel.sender().accept(message);
    }
    return channel != null;
  }
}
