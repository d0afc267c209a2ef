package kuntur.cedar.security;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.RefusalCodec;
import kuntur.cedar.wire.SocketFrameChannel;
import kuntur.cedar.wire.WireDialect;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.classad.attributes.SecurityAttributes;
import kuntur.pool.CondorVersion;
import kuntur.pool.ErrorCode;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;

/**
 * The server side of the security handshake that precedes a command: policy negotiation,
 * authentication, key exchange and authorization. A client with a cached session sends only its
 * session id.
 */
public final class ServerHandshake {
  /** Decides whether a caller may send the command, and throws a {@link Refusal} if not. */
  public interface CommandAuthorizer {
    void authorize(AuthenticatedPeer caller, int command);
  }

  /**
   * condor_release prints a warning unless this list has a cipher that works over UDP. That cipher
   * is never used.
   */
  private static final String CIPHERS = "AES,BLOWFISH";

  private static final String RESUMABLE_COMMANDS =
      CommandCodes.RESUMABLE.stream().map(String::valueOf).collect(Collectors.joining(","));

  private final SocketFrameChannel frameChannel;
  private final CedarStream stream;
  private final SigningKeys signingKeys;
  private final SecuritySessionCache sessionCache;
  private final boolean isLocal;
  private final ClassAd clientPolicy;

  /**
   * Reads the client's policy ad, which follows {@link CommandCodes#AUTHENTICATE} in the stream.
   */
  public ServerHandshake(
      SocketFrameChannel frameChannel,
      CedarStream stream,
      SigningKeys signingKeys,
      SecuritySessionCache sessionCache,
      boolean isLocal)
      throws IOException {
    this.frameChannel = frameChannel;
    this.stream = stream;
    this.signingKeys = signingKeys;
    this.sessionCache = sessionCache;
    this.isLocal = isLocal;
    clientPolicy = SecurityPolicyAds.retainLiterals(stream.receiveAd());
  }

  public int getCommand() {
    return (int) clientPolicy.getLong(ProtocolAttributes.COMMAND, -1);
  }

  /**
   * Returns the command to authorize. A probe command only asks whether another command would be
   * allowed.
   */
  private int getCommandToAuthorize() {
    boolean isProbe =
        getCommand() == CommandCodes.SECURITY_QUERY || getCommand() == CommandCodes.AUTHENTICATE;
    return isProbe ? (int) clientPolicy.getLong(SecurityAttributes.AUTH_COMMAND, -1) : getCommand();
  }

  /**
   * Completes the handshake and enables encryption, or throws a {@link Refusal} after notifying the
   * client.
   */
  public AuthenticatedPeer complete(CommandAuthorizer authorizer) throws IOException {
    try {
      AuthenticatedPeer caller =
          clientPolicy.getString(SecurityAttributes.USE_SESSION, "").equalsIgnoreCase("YES")
              ? resumeSession(authorizer)
              : negotiateSession(authorizer);
      frameChannel.setDialect(
          clientPolicy.has(SecurityPolicyAds.KUNTUR_DIALECT_ATTRIBUTE)
              ? WireDialect.KUNTUR
              : WireDialect.HTCONDOR_ENCRYPTED);
      return caller;
    } finally {
      stream.flush();
    }
  }

  /**
   * A session id alone proves nothing. The caller is authenticated by its first encrypted frame.
   */
  private AuthenticatedPeer resumeSession(CommandAuthorizer authorizer) throws IOException {
    SecuritySessionCache.Session session =
        sessionCache
            .findSession(
                clientPolicy.getString(SecurityAttributes.SID, ""), signingKeys.clock().instant())
            .orElse(null);
    if (session == null || !CommandCodes.RESUMABLE.contains(getCommand())) {
      stream.putAd(createResponse("SID_NOT_FOUND").build()).endMessage();
      throw new Refusal(
          ErrorCode.UNAUTHENTICATED, "the session has expired, or does not cover the command");
    }
    try {
      session.caller().token().ifPresent(signingKeys::requireValid);
      authorizer.authorize(session.caller(), getCommandToAuthorize());
    } catch (Refusal e) {
      stream.putAd(createResponse("DENIED").build()).endMessage();
      throw e;
    }
    // The nonce is part of the transcript, so a recorded connection cannot be replayed.
    stream
        .putAd(
            createResponse("AUTHORIZED")
                .set(SecurityAttributes.NONCE, Crypto.generateRandomId())
                .build())
        .endMessage();
    frameChannel.enableEncryption(session.key());
    return session.caller();
  }

  private AuthenticatedPeer negotiateSession(CommandAuthorizer authorizer) throws IOException {
    if (!NameLists.toCaseInsensitiveSet(
            NameLists.getNames(clientPolicy, SecurityAttributes.CRYPTO_METHODS))
        .contains("AES")) {
      throw new Refusal(ErrorCode.UNSUPPORTED, "the client does not offer AES");
    }
    int methods =
        SecurityPolicyAds.parseMethods(
                NameLists.getNames(clientPolicy, SecurityAttributes.AUTH_METHODS))
            & getAcceptedMethods();
    Duration lifetime = getSessionLifetime();
    KeyExchange keyExchange = KeyExchange.takePregenerated();
    ClassAd.Builder serverPolicy =
        ClassAd.builder()
            .set(SecurityAttributes.ENACT, "YES")
            .set(SecurityAttributes.NEGOTIATED_SESSION, true);
    serverPolicy
        .set(SecurityAttributes.AUTHENTICATION, methods == 0 ? "NO" : "YES")
        .set(SecurityAttributes.AUTH_REQUIRED, false);
    serverPolicy
        .set(SecurityAttributes.AUTH_METHODS_LIST, SecurityPolicyAds.formatMethods(methods))
        .set(
            SecurityAttributes.AUTH_METHODS,
            SecurityPolicyAds.formatMethods(selectPreferredMethod(methods)));
    serverPolicy
        .set(SecurityAttributes.ENCRYPTION, "YES")
        .set(SecurityAttributes.INTEGRITY, "YES")
        .set(SecurityAttributes.CRYPTO_METHODS, "AES")
        .set(SecurityAttributes.CRYPTO_METHODS_LIST, CIPHERS);
    serverPolicy
        .set(SecurityAttributes.SESSION_DURATION, Long.toString(lifetime.toSeconds()))
        .set(SecurityAttributes.SESSION_LEASE, 0);
    serverPolicy
        .set(SecurityAttributes.TRUST_DOMAIN, signingKeys.getTrustDomain())
        .set(SecurityAttributes.ISSUER_KEYS, String.join(",", signingKeys.listKeyNames()));
    serverPolicy
        .set(SecurityAttributes.REMOTE_VERSION, CondorVersion.CONDOR)
        .set(SecurityPolicyAds.KUNTUR_DIALECT_ATTRIBUTE, true)
        .set(SecurityAttributes.ECDH_PUBLIC_KEY, keyExchange.encodePublicKey());
    stream.putAd(serverPolicy.build()).endMessage().flush();
    // Derive the key while the client processes the response.
    byte[] key =
        keyExchange.deriveSharedKey(clientPolicy.getString(SecurityAttributes.ECDH_PUBLIC_KEY, ""));
    List<String> failures = new ArrayList<>();
    AuthenticatedPeer caller =
        methods == 0 ? AuthenticatedPeer.UNAUTHENTICATED : authenticate(methods, failures);
    frameChannel.enableEncryption(key);
    String user = caller.name().isEmpty() ? "unauthenticated@unmapped" : caller.name();
    try {
      authorizer.authorize(caller, getCommandToAuthorize());
    } catch (Refusal e) {
      failures.add(String.valueOf(e.getMessage()));
      ClassAd denial =
          createResponse("DENIED")
              .set(JobAttributes.USER, user)
              .set(ProtocolAttributes.ERROR_STRING, failures.getLast())
              .build();
      stream
          .putAd(
              clientPolicy.has(SecurityPolicyAds.KUNTUR_DIALECT_ATTRIBUTE)
                  ? RefusalCodec.addCode(denial, e.code())
                  : denial)
          .endMessage();
      throw new Refusal(e.code(), String.join("; ", failures), e);
    }
    ClassAd.Builder response =
        createResponse("AUTHORIZED")
            .set(JobAttributes.USER, user)
            .set(SecurityAttributes.TRIED_AUTHENTICATION, methods != 0);
    // A reusable unauthenticated session would stop the client from ever trying a token.
    String validCommands =
        caller.name().isEmpty() ? Integer.toString(CommandCodes.NOP) : RESUMABLE_COMMANDS;
    // condor_ping finds its session by the command that it asked about.
    response.set(
        SecurityAttributes.VALID_COMMANDS,
        getCommandToAuthorize() == getCommand()
            ? validCommands
            : validCommands + "," + getCommandToAuthorize());
    stream
        .putAd(
            response
                .set(
                    SecurityAttributes.SID,
                    sessionCache.addSession(key, caller, signingKeys.clock().instant(), lifetime))
                .build())
        .endMessage();
    return caller;
  }

  private int getAcceptedMethods() {
    int listed =
        SecurityPolicyAds.parseMethods(
            signingKeys.config().getList("SEC_DEFAULT_AUTHENTICATION_METHODS"));
    return isLocal ? listed : listed & ~SecurityPolicyAds.METHOD_FS;
  }

  private int selectPreferredMethod(int methods) {
    return signingKeys.config().getList("SEC_DEFAULT_AUTHENTICATION_METHODS").stream()
        .mapToInt(name -> SecurityPolicyAds.parseMethods(List.of(name)) & methods)
        .filter(method -> method != 0)
        .findFirst()
        .orElse(0);
  }

  private Duration getSessionLifetime() {
    String requestedSeconds = clientPolicy.getString(SecurityAttributes.SESSION_DURATION, "");
    return Duration.ofSeconds(
        Math.min(
            SecuritySessionCache.MAX_LIFETIME.toSeconds(),
            requestedSeconds.matches("\\d{1,9}")
                ? Long.parseLong(requestedSeconds)
                : Long.MAX_VALUE));
  }

  private AuthenticatedPeer authenticate(int methods, List<String> failures) throws IOException {
    for (int remainingMethods = methods; ; ) {
      int selectedMethod = selectPreferredMethod((int) stream.receiveLong() & remainingMethods);
      remainingMethods &= ~selectedMethod;
      stream.putLong(selectedMethod).endMessage();
      try {
        if (selectedMethod == 0) {
          return AuthenticatedPeer.UNAUTHENTICATED;
        }
        Optional<IdToken> token =
            selectedMethod == SecurityPolicyAds.METHOD_TOKEN
                ? Optional.of(IdTokenAuthentication.authenticateClient(stream, signingKeys))
                : Optional.empty();
        String name =
            token.isPresent()
                ? token.get().getSubject()
                : FsAuthentication.authenticateClient(stream, signingKeys.config())
                    + "@"
                    + signingKeys.config().expand("$(UID_DOMAIN)");
        // No key follows: it comes from the key exchange.
        stream.putLong(0).endMessage();
        return new AuthenticatedPeer(name, token);
      } catch (Refusal e) {
        failures.add(String.valueOf(e.getMessage()));
      }
    }
  }

  private static ClassAd.Builder createResponse(String returnCode) {
    return ClassAd.builder()
        .set(SecurityAttributes.RETURN_CODE, returnCode)
        .set(SecurityAttributes.REMOTE_VERSION, CondorVersion.CONDOR);
  }
}
