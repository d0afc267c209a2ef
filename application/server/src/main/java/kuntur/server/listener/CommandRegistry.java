package kuntur.server.listener;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.FrameChannel;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.SyntaxException;
import kuntur.config.Config;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.rpc.relay.RelayRequest;

/** The commands that this process handles. All command authorization happens here. */
public final class CommandRegistry {
  /** Handles one command, whose number has been read. */
  public interface CommandHandler {
    void handleCommand(CedarStream stream, CallerIdentity caller) throws IOException;
  }

  private record Key(ServiceType service, int command) {}

  private record Registration(AccessLevel access, CommandHandler handler) {}

  private final Map<Key, Registration> registrations = new HashMap<>();
  private final Set<ServiceType> activeServices = EnumSet.noneOf(ServiceType.class);
  private volatile Map<ServiceType, AuthorizationPolicy> policies = Map.of();

  /** Reads the authorization rules from {@code config}. */
  public void configure(Config config) {
    policies =
        Stream.of(ServiceType.values())
            .collect(
                Collectors.toMap(
                    service -> service, service -> new AuthorizationPolicy(config, service)));
  }

  public void registerCommand(
      ServiceType service, int command, AccessLevel access, CommandHandler handler) {
    activeServices.add(service);
    registerCommonCommand(service, command, access, handler);
  }

  /** Registers a command that is available only if {@code service} also has commands of its own. */
  public void registerCommonCommand(
      ServiceType service, int command, AccessLevel access, CommandHandler handler) {
    registrations.put(new Key(service, command), new Registration(access, handler));
  }

  /** Registers an administrator command that has no arguments and no response. */
  public void registerAdminAction(ServiceType service, int command, Runnable action) {
    registerCommand(service, command, AccessLevel.ADMINISTER, (_, _) -> action.run());
  }

  /**
   * Handles the command whose number starts {@code frames}. Any failure other than an I/O error is
   * thrown as a {@link Refusal}.
   */
  public void handleRequest(RelayRequest request, FrameChannel frames) throws IOException {
    CedarStream stream = new CedarStream(frames);
    try {
      dispatchCommand(request, stream);
      stream.flush();
    } catch (Refusal | SyntaxException | ProtocolException e) {
      throw Refusal.from(e, ErrorCode.INVALID_ARGUMENT);
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    } catch (RuntimeException e) {
      System.getLogger("command")
          .log(System.Logger.Level.ERROR, "a fault in Kuntur; please report it", e);
      throw new Refusal(
          ErrorCode.INTERNAL, "internal error in the pool, with details in its log: " + e, e);
    }
  }

  /** Throws a {@link Refusal} if {@code command} is unknown or not authorized. */
  public void checkAuthorization(RelayRequest request, int command) {
    authorize(request, getRegistration(request.service(), command));
  }

  private void dispatchCommand(RelayRequest request, CedarStream stream) throws IOException {
    Registration registration = getRegistration(request.service(), stream.getInt());
    try {
      registration.handler().handleCommand(stream, authorize(request, registration));
    } catch (CompletionException e) {
      throw e.getCause() instanceof Refusal refusal ? refusal : e;
    }
  }

  private Registration getRegistration(ServiceType service, int command) {
    Registration registration = registrations.get(new Key(service, command));
    if (!activeServices.contains(service)) {
      throw new Refusal(
          ErrorCode.UNAVAILABLE,
          "this machine runs no "
              + service.roleName
              + "; if it is off, use condor_on, otherwise add "
              + service
              + " to DAEMON_LIST and restart the pool");
    } else if (registration == null) {
      throw new Refusal(
          ErrorCode.UNSUPPORTED,
          "the "
              + service.roleName
              + " does not support command "
              + command
              + "; is the pool older than this tool?");
    }
    return registration;
  }

  private CallerIdentity authorize(RelayRequest request, Registration registration) {
    if (registration.access().compareTo(request.maxAccess()) > 0) {
      throw new Refusal(
          ErrorCode.PERMISSION_DENIED,
          "this command requires the access level "
              + registration.access().knobName
              + ", and from here you have at most "
              + request.maxAccess().knobName
              + ". Run this on the manager's machine or on the target machine, or use a token with that access level");
    }
    return requireNonNull(policies.get(request.service()))
        .authorize(request.caller(), registration.access());
  }
}
