package kuntur.rpc.membership;

import static java.util.Objects.requireNonNull;

import io.grpc.ChannelCredentials;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import kuntur.rpc.codec.MessageCodec;
import kuntur.rpc.transport.HostPort;
import kuntur.rpc.transport.MessageStream;
import kuntur.rpc.transport.RpcMethod;

/**
 * Connects to each candidate manager. A standby does not listen, so a candidate that announces a
 * higher epoch has taken over, even if the old primary's streams are still open. Confined to {@link
 * RpcControlLoop}.
 */
final class FailoverDetector {
  /** The only message on this stream. {@code epoch} is 0 if the manager cannot have a standby. */
  record EpochAnnouncement(long epoch) {}

  private static final long MAX_BACKOFF_MILLIS = 1_000;

  private final ChannelCredentials credentials;
  private final Consumer<HostPort> primaryListener;
  private final Map<HostPort, ReconnectingClient> clients = new HashMap<>();
  private long highestEpoch;

  FailoverDetector(ChannelCredentials credentials, Consumer<HostPort> primaryListener) {
    this.credentials = credentials;
    this.primaryListener = primaryListener;
  }

  /** Monitors {@code candidates}, unless there are fewer than two. */
  void setCandidates(Set<HostPort> candidates) {
    Set<HostPort> monitored = candidates.size() < 2 ? Set.of() : candidates;
    for (HostPort existing : List.copyOf(clients.keySet())) {
      if (!monitored.contains(existing)) {
        requireNonNull(clients.remove(existing)).abort();
      }
    }
    monitored.forEach(address -> clients.computeIfAbsent(address, this::createClient));
  }

  private ReconnectingClient createClient(HostPort address) {
    return new ReconnectingClient(
        "a standby or its primary",
        address,
        credentials,
        MAX_BACKOFF_MILLIS,
        session ->
            session.openStream(
                RpcMethod.MANAGERS_TERM,
                "",
                new EpochStreamHandler(
                    session, announcement -> handleAnnouncement(address, announcement))));
  }

  private void handleAnnouncement(HostPort address, EpochAnnouncement announcement) {
    if (announcement.epoch() > highestEpoch || announcement.epoch() == 0) {
      highestEpoch = announcement.epoch();
      primaryListener.accept(address);
    }
  }

  /** Returns the manager's handler for the stream, which announces {@code epoch}. */
  static MessageStream.MessageStreamHandler<EpochAnnouncement> createServerHandler(long epoch) {
    return new EpochStreamHandler(
        new RoleStreamHandler.StreamObserver() {
          @Override
          public void onOpen(MessageStream<?> stream) {
            stream.sendMessage(new EpochAnnouncement(epoch));
          }
        },
        _ -> {});
  }

  private record EpochStreamHandler(
      RoleStreamHandler.StreamObserver observer, Consumer<EpochAnnouncement> announcementHandler)
      implements MessageStream.MessageStreamHandler<EpochAnnouncement> {
    @Override
    public MessageCodec<EpochAnnouncement> getInboundCodec() {
      return MembershipCodecs.EPOCH;
    }

    @Override
    public MessageCodec<?> getOutboundCodec() {
      return MembershipCodecs.EPOCH;
    }

    @Override
    public Executor getExecutor() {
      return RpcControlLoop::execute;
    }

    @Override
    public void onOpen(MessageStream<EpochAnnouncement> stream) {
      observer.onOpen(stream);
    }

    @Override
    public void onMessage(EpochAnnouncement announcement) {
      announcementHandler.accept(announcement);
    }

    @Override
    public void onClose(MessageStream<EpochAnnouncement> stream, String reason) {
      observer.onClose(stream, reason);
    }
  }
}
