package kuntur.cedar;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.cedar.wire.AddressFile;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.LocalSocket;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.SinfulAddress;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.config.Config;
import kuntur.pool.AccessLevel;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.VacateMode;

/**
 * The entry point for client programs of a pool. Each call opens its own connection. A request that
 * the pool rejects throws a {@link Refusal}.
 */
public final class PoolClient {
  private final ServiceConnector connector;
  private final String target;

  private PoolClient(ServiceConnector connector, String target) {
    this.connector = connector;
    this.target = target;
  }

  /** Returns a client that connects through {@code connector}. */
  public static PoolClient fromConnector(ServiceConnector connector) {
    return new PoolClient(connector, "");
  }

  /** Returns a client for the Kuntur pool that runs on this machine with {@code config}. */
  public static PoolClient forLocalPool(Config config) {
    return new PoolClient(new UnixSocketServiceConnector(LocalSocket.getPath(config)), "");
  }

  /**
   * Returns a client for the Kuntur or HTCondor pool whose collector is at {@code HOST} or {@code
   * HOST:PORT}.
   *
   * @param env tokens are read from under its {@code HOME}, unless the configuration names a token
   *     directory
   */
  public static PoolClient remote(String collector, Config config, Map<String, String> env) {
    return new PoolClient(new TcpServiceConnector(config, env, Optional.of(collector)), "");
  }

  /**
   * Returns a client for the configured pool: Kuntur on this machine if it is running, or else the
   * pool that HTCondor's tools would connect to.
   */
  public static PoolClient of(Config config, Map<String, String> env) throws IOException {
    boolean useTcp =
        !Files.exists(LocalSocket.getPath(config))
            && (AddressFile.of(ServiceType.SCHEDD, config).isWrittenByHtCondor()
                || AddressFile.of(ServiceType.MASTER, config).isWrittenByHtCondor()
                || config.getString("SCHEDD_HOST").isPresent());
    return useTcp
        ? new PoolClient(new TcpServiceConnector(config, env, Optional.empty()), "")
        : forLocalPool(config);
  }

  /**
   * Requests an IDTOKEN for the caller from the manager.
   *
   * @param scopes the access levels that the token is limited to; empty for no limit
   * @param lifetimeSeconds negative for the maximum that the pool allows
   */
  public String fetchToken(List<String> scopes, long lifetimeSeconds) throws IOException {
    ClassAd response =
        exchangeAds(
            ServiceType.COLLECTOR,
            CommandCodes.FETCH_TOKEN,
            ClassAd.EMPTY
                .with(ProtocolAttributes.LIMIT_AUTHORIZATION, String.join(",", scopes))
                .with(ProtocolAttributes.TOKEN_LIFETIME, lifetimeSeconds));
    if (!response.has(ProtocolAttributes.TOKEN)) {
      throw new Refusal(
          ErrorCode.UNKNOWN,
          response.getString(ProtocolAttributes.ERROR_STRING, "the pool returned no token"));
    }
    return response.getString(ProtocolAttributes.TOKEN, "");
  }

  /** Throws a {@link Refusal} unless the caller has {@code accessLevel} at {@code service}. */
  public void ping(ServiceType service, AccessLevel accessLevel) throws IOException {
    sendCommand(service, requireNonNull(CommandCodes.PING_BY_LEVEL.get(accessLevel)));
  }

  /**
   * Returns a client for the same pool that sends queue and machine calls to the one named {@code
   * name}.
   */
  public PoolClient at(String name) {
    return new PoolClient(connector, name);
  }

  public MembershipClient getMembershipClient() {
    return new MembershipClient(this);
  }

  /** Returns when roles have started, but does not wait for them to stop. */
  public void switchRoles(RoleControlRequest request) throws IOException {
    try (CedarStream stream = openStream(ServiceType.MASTER, CommandCodes.SWITCH_ROLES)) {
      stream.putAd(request.toAd()).endMessage().awaitCompletion();
    }
  }

  public QueueClient queue() {
    return new QueueClient(this);
  }

  public ManagerClient manager() {
    return new ManagerClient(this);
  }

  public MachineClient machine() {
    return new MachineClient(this);
  }

  /**
   * Returns the ad of the pool's process once it is ready, with {@code Pid}, {@code Log} and {@code
   * Roles}.
   */
  public ClassAd fetchProcessAd() throws IOException {
    try (CedarStream stream = openStream(ServiceType.MASTER, CommandCodes.QUERY_PROCESS_AD)) {
      return stream.endMessage().receiveAd();
    }
  }

  /** Makes the pool reload its configuration, and waits until it has. */
  public void reconfigure() throws IOException {
    sendCommand(ServiceType.MASTER, CommandCodes.RECONFIG);
  }

  /** Requests that the pool's process stop, without waiting for it to exit. */
  public void stop(VacateMode vacateMode) throws IOException {
    sendCommand(
        ServiceType.MASTER,
        switch (vacateMode) {
          case PEACEFUL -> CommandCodes.OFF_PEACEFUL;
          case GRACEFUL, QUICK -> CommandCodes.OFF_GRACEFUL;
          case FAST -> CommandCodes.OFF_FAST;
        });
  }

  /** Sends a command that has string arguments and no response. */
  void sendCommand(ServiceType service, int command, String... arguments) throws IOException {
    try (CedarStream stream = openStream(service, command)) {
      for (String argument : arguments) {
        stream.putString(argument);
      }
      stream.endMessage().awaitCompletion();
    }
  }

  /** Sends a command whose request and response are one ad each. */
  public ClassAd exchangeAds(ServiceType service, int command, ClassAd request) throws IOException {
    try (CedarStream stream = openStream(service, command)) {
      return stream.putAd(request).endMessage().receiveAd();
    }
  }

  /** Connects and starts a command's first message. */
  public CedarStream openStream(ServiceType service, int command) throws IOException {
    return connector.openStream(service, target, command);
  }

  Optional<SinfulAddress> findLastAddress(ServiceType service) {
    return connector.findLastAddress(service, target);
  }
}
