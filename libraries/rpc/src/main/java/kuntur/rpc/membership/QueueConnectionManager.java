package kuntur.rpc.membership;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.filetransfer.JobFileServiceClient;
import kuntur.rpc.filetransfer.RpcStreamPool;
import kuntur.rpc.tls.TlsCredentials;
import kuntur.rpc.transport.HostPort;
import kuntur.rpc.transport.RpcMethod;

/**
 * An execute machine's connections to remote queues. A queue stays connected while the manager does
 * not list it, for example after a manager restart. Confined to {@link RpcControlLoop}.
 */
final class QueueConnectionManager {
  private record Entry(
      MembershipMessage.QueueLocation location, HostPort address, ReconnectingClient client) {}

  private final MessageEndpoint<ExecuteMessage> endpoint;
  private final TlsCredentials credentials;
  private final Supplier<HostPort> managerAddress;
  private final Map<String, Entry> entriesByQueue = new ConcurrentHashMap<>();

  private final Map<String, RpcStreamPool> streamPools = new ConcurrentHashMap<>();

  QueueConnectionManager(
      MessageEndpoint<ExecuteMessage> endpoint,
      TlsCredentials credentials,
      Supplier<HostPort> managerAddress) {
    this.endpoint = endpoint;
    this.credentials = credentials;
    this.managerAddress = managerAddress;
  }

  void applyMembership(MembershipMessage.MembershipUpdate update) {
    for (Entry entry : entriesByQueue.values()) {
      if (update.revokedSerials().contains(entry.location().certificateSerial())) {
        disconnect(entry);
      }
    }
    for (MembershipMessage.QueueLocation location : update.queues()) {
      Entry existing = entriesByQueue.get(location.queue());
      HostPort address = resolveAddress(location);
      if (!location.certificateSerial().equals(credentials.identity().serial())
          && (existing == null
              || !existing.location().equals(location)
              || !existing.address().equals(address))) {
        Optional.ofNullable(existing).ifPresent(this::disconnect);
        entriesByQueue.put(
            location.queue(), new Entry(location, address, createClient(location, address)));
      }
    }
  }

  private void disconnect(Entry entry) {
    entriesByQueue.remove(entry.location().queue());
    entry.client().abort();
  }

  private HostPort resolveAddress(MembershipMessage.QueueLocation location) {
    HostPort announced = location.address();
    return new HostPort(
        announced.host().isEmpty() ? managerAddress.get().host() : announced.host(),
        announced.port() == 0 ? managerAddress.get().port() : announced.port());
  }

  private ReconnectingClient createClient(
      MembershipMessage.QueueLocation location, HostPort address) {
    MessageEndpoint.Peer queue =
        new MessageEndpoint.Peer(MessageEndpoint.RoleType.QUEUE, location.queue());
    return new ReconnectingClient(
        queue.toString(),
        address,
        credentials.toChannelCredentials(
            server -> server.serial().equals(location.certificateSerial())),
        session ->
            session.openStream(
                RpcMethod.MACHINE_TO_QUEUE,
                endpoint.getLocalPeer().name(),
                new RoleStreamHandler(endpoint, queue, session)));
  }

  /** Thread-safe. */
  JobFileService getJobFileService(String queue) {
    return new JobFileServiceClient(
        endpoint.getLocalPeer().name(),
        queue,
        () ->
            Optional.ofNullable(entriesByQueue.get(queue))
                .flatMap(entry -> entry.client().getConnectedSession())
                .map(session -> session.connection),
        streamPools.computeIfAbsent(queue, _ -> new RpcStreamPool()));
  }

  /** Stops reconnecting. Returns blocking tasks that close the connections. */
  List<Runnable> stop() {
    return entriesByQueue.values().stream().map(entry -> entry.client().stop()).toList();
  }
}
