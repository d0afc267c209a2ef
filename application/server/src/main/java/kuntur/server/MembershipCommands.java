package kuntur.server;

import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.config.Config;
import kuntur.pool.AccessLevel;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.rpc.RpcSettings;
import kuntur.rpc.membership.ManagerNode;
import kuntur.rpc.membership.RpcNode;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.JoinToken;
import kuntur.rpc.tls.MembershipRegistry;
import kuntur.rpc.transport.HostPort;
import kuntur.server.listener.CommandRegistry;

/** The manager's commands for join tokens and members. */
record MembershipCommands(Supplier<Optional<RpcNode>> node, Supplier<Config> config) {
  private static final Duration MAX_TOKEN_LIFETIME = Duration.ofDays(3650);

  void register(CommandRegistry registry) {
    Map.<Integer, CommandRegistry.CommandHandler>of(
            CommandCodes.CREATE_TOKEN,
                (stream, _) -> stream.putAd(createToken(stream.receiveAd())).endMessage(),
            CommandCodes.LIST_TOKENS,
                (stream, _) ->
                    sendAds(
                        stream,
                        requireManagerNode().getRegistry().getTokens().stream()
                            .map(MembershipCommands::toAd)),
            CommandCodes.REVOKE_TOKEN,
                (stream, _) -> requireManagerNode().getRegistry().revokeToken(stream.getString()),
            CommandCodes.LIST_MEMBERS,
                (stream, _) ->
                    sendAds(
                        stream,
                        requireManagerNode().getRegistry().getMembers().stream().map(this::toAd)),
            CommandCodes.REVOKE_MEMBER,
                (stream, _) -> requireManagerNode().revokeMember(stream.getString()))
        .forEach((command, handler) ->
            registry.registerCommand(
                ServiceType.COLLECTOR,
                command,
                AccessLevel.ADMINISTER,
                (stream, caller) -> {
                  try {
                    handler.handleCommand(stream, caller);
                  } catch (IOException e) {
                    // Otherwise a tool would interpret the disconnect as success.
                    throw new Refusal(
                        ErrorCode.UNAVAILABLE,
                        "the manager cannot save the membership change: " + e.getMessage(),
                        e);
                  }
                }));
  }

  private ManagerNode requireManagerNode() {
    return (ManagerNode)
        node.get()
            .orElseThrow(() ->
                new Refusal(
                    ErrorCode.FAILED_PRECONDITION,
                    "this is a single-machine pool. To let others join, run: kuntur init"));
  }

  private ClassAd createToken(ClassAd request) throws IOException {
    long seconds = request.getLong(ProtocolAttributes.LIFETIME, 0);
    if (seconds < 1 || seconds > MAX_TOKEN_LIFETIME.toSeconds()) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "the token lifetime must be between 1 second and "
              + MAX_TOKEN_LIFETIME.toDays()
              + " days");
    }
    JoinToken token =
        requireManagerNode()
            .createJoinToken(
                Duration.ofSeconds(seconds),
                request.getBoolean(ProtocolAttributes.ADMITS_QUEUES, false));
    return ClassAd.EMPTY
        .with(ProtocolAttributes.TOKEN, token.toSecretString())
        .with(
            ProtocolAttributes.ADDRESS,
            getAdvertisedAddress(config.get(), requireManagerNode()).toString());
  }

  /** Returns the address at which other machines are most likely to reach this one. */
  static HostPort getAdvertisedAddress(Config config, ManagerNode managerNode) throws IOException {
    return new HostPort(getAdvertisedHost(config), managerNode.getPort());
  }

  private static String getAdvertisedHost(Config config) throws IOException {
    RpcSettings settings = RpcSettings.from(config);
    InetAddress boundAddress = settings.resolveListenAddress(0).getAddress();
    return settings
        .getFirstManager()
        // With several managers, the first may be the one that failed.
        .filter(_ -> settings.managers().size() == 1)
        .map(HostPort::host)
        .orElseGet(() ->
            boundAddress.isAnyLocalAddress()
                ? config.getString("IP_ADDRESS").orElseThrow()
                : boundAddress.getHostAddress());
  }

  private static ClassAd toAd(MembershipRegistry.JoinTokenRecord token) {
    return ClassAd.EMPTY
        .with(MachineAttributes.ID, token.id())
        .with(ProtocolAttributes.EXPIRES, token.expiryEpochSeconds())
        .with(ProtocolAttributes.ONLY_FOR, token.boundMachine())
        .with(ProtocolAttributes.ADMITS_QUEUES, token.admitsQueues());
  }

  private ClassAd toAd(CertificateIdentity member) {
    return ClassAd.builder()
        .set(CommonAttributes.NAME, member.getName())
        .set(CommonAttributes.MACHINE, member.machine())
        .set(ProtocolAttributes.QUEUE, member.queue())
        .set(ProtocolAttributes.ADDRESS, requireManagerNode().findMemberAddress(member).orElse(""))
        .build();
  }

  private static void sendAds(CedarStream stream, Stream<ClassAd> ads) throws IOException {
    for (ClassAd ad : ads.toList()) {
      stream.putAd(ad);
    }
    stream.endMessage();
  }
}
