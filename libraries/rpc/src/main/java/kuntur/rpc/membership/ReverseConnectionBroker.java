package kuntur.rpc.membership;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import kuntur.cedar.wire.FrameChannel;
import kuntur.cedar.wire.ServiceType;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.rpc.LocalRoleNames;
import kuntur.rpc.relay.RelayCodecs;
import kuntur.rpc.relay.RelayFrameChannel;
import kuntur.rpc.relay.RelayRequest;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.transport.BlockingRpcStream;
import kuntur.rpc.transport.RpcMethod;
import kuntur.rpc.transport.RpcServer;

/**
 * Routes tools' requests to machines. A member accepts no inbound connections, so it is asked to
 * open a reverse stream.
 */
final class ReverseConnectionBroker {
  private static final long REVERSE_CONNECT_TIMEOUT_SECONDS = 30;

  private record PendingReverseConnection(
      CertificateIdentity target, CompletableFuture<BlockingRpcStream> stream) {}

  private final RelayRequest.RelayRequestHandler localHandler;
  private final Supplier<LocalRoleNames> localNames;
  private final Collection<ManagerNode.MemberSession> members;
  private final Map<String, PendingReverseConnection> pendingByTicket = new ConcurrentHashMap<>();

  ReverseConnectionBroker(
      RelayRequest.RelayRequestHandler localHandler,
      Supplier<LocalRoleNames> localNames,
      Collection<ManagerNode.MemberSession> members) {
    this.localHandler = localHandler;
    this.localNames = localNames;
    this.members = members;
  }

  void registerMethods(RpcServer server) {
    server.registerBlockingMethod(
        RpcMethod.TOOL_CALL,
        peer ->
            stream ->
                RelayFrameChannel.serveRequest(
                    stream,
                    stream
                        .receiveMessage(RelayCodecs.REQUEST)
                        .restrictToMember(peer.identity(), peer.address()),
                    this::routeRequest));
    server.registerBlockingMethod(
        RpcMethod.TOOL_ANSWER,
        peer ->
            stream -> {
              PendingReverseConnection pending = pendingByTicket.get(peer.subject());
              if (pending == null
                  || !pending.target().equals(peer.identity())
                  || !pending.stream().complete(stream)) {
                throw new Refusal(
                    ErrorCode.FAILED_PRECONDITION, "no relay request is pending for this ticket");
              }
            });
  }

  void routeRequest(RelayRequest request, FrameChannel frames) throws IOException {
    Optional<ManagerNode.MemberSession> member = findTargetSession(request);
    if (member.isEmpty()) {
      localHandler.handleRequest(request, frames);
      return;
    }
    String name = member.get().getIdentity().getName();
    RelayFrameChannel.relayFrames(
        frames,
        requestReverseConnection(member.get(), request.withOriginHost(localNames.get().host())),
        name);
  }

  private BlockingRpcStream requestReverseConnection(
      ManagerNode.MemberSession member, RelayRequest request) {
    String ticket = UUID.randomUUID().toString();
    PendingReverseConnection pending =
        new PendingReverseConnection(member.getIdentity(), new CompletableFuture<>());
    pendingByTicket.put(ticket, pending);
    member.sendMessage(new MembershipMessage.ReverseConnectRequest(ticket, request));
    try {
      return pending.stream().orTimeout(REVERSE_CONNECT_TIMEOUT_SECONDS, TimeUnit.SECONDS).join();
    } catch (CompletionException e) {
      throw new Refusal(
          ErrorCode.UNAVAILABLE, member.getIdentity().getName() + " does not respond", e);
    } finally {
      pendingByTicket.remove(ticket);
    }
  }

  /** Returns empty if {@code request} is for the manager's own machine. */
  private Optional<ManagerNode.MemberSession> findTargetSession(RelayRequest request) {
    LocalRoleNames local = localNames.get();
    String target = request.target();
    if (target.isEmpty()) {
      return request.service() == ServiceType.SCHEDD && local.queue().isEmpty()
          ? findUniqueSession(names -> !names.queue().isEmpty(), "has a queue")
          : Optional.empty();
    } else if (local.hasRole(target)) {
      return Optional.empty();
    }
    Optional<ManagerNode.MemberSession> roleMatch =
        findUniqueSession(names -> names.hasRole(target), "is called " + target);
    if (roleMatch.isPresent() || local.hasHost(target)) {
      return roleMatch;
    }
    return Optional.of(
        findUniqueSession(names -> names.hasHost(target), "is called " + target)
            .orElseThrow(() ->
                new Refusal(
                    ErrorCode.NOT_FOUND,
                    "there is no queue or machine \""
                        + target
                        + "\" in this pool, or it is down; condor_status -master lists those that are up")));
  }

  private Optional<ManagerNode.MemberSession> findUniqueSession(
      Predicate<LocalRoleNames> predicate, String description) {
    List<ManagerNode.MemberSession> matches =
        members.stream().filter(member -> predicate.test(member.getRoleNames())).toList();
    if (matches.size() > 1) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "more than one machine "
              + description
              + ". Choose with -name: "
              + matches.stream()
                  .map(member -> member.getIdentity().getName())
                  .sorted()
                  .collect(Collectors.joining(", ")));
    }
    return matches.stream().findAny();
  }
}
