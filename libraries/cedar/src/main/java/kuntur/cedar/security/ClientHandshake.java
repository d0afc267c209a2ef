package kuntur.cedar.security;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.Optional;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.RefusalCodec;
import kuntur.cedar.wire.SinfulAddress;
import kuntur.cedar.wire.SocketFrameChannel;
import kuntur.cedar.wire.TimeoutSocket;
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
 * The client side of the security handshake that precedes a command, with a Kuntur or HTCondor
 * server.
 */
public record ClientHandshake(TokenFiles tokenFiles) {
  /**
   * A connection that is ready for the command's arguments.
   *
   * @param user the identity as which the server authenticated the caller
   */
  public record Connection(CedarStream stream, String user) {}

  public Connection connect(SinfulAddress address, int command) throws IOException {
    TimeoutSocket socket;
    try {
      socket = TimeoutSocket.connect(new InetSocketAddress(address.host(), address.port()));
    } catch (IOException e) {
      String cause =
          e instanceof java.net.UnknownHostException ? "there is no such host" : e.getMessage();
      throw new IOException(
          "cannot reach " + address.host() + ":" + address.port() + ": " + cause, e);
    }
    try {
      Connection connection =
          performHandshake(
              new SocketFrameChannel(socket, WireDialect.HTCONDOR_PLAINTEXT),
              address,
              command,
              socket.isLocal());
      socket.markHandshakeComplete();
      return connection;
    } catch (EOFException e) {
      socket.close();
      throw new Refusal(
          ErrorCode.UNAVAILABLE,
          address.host()
              + ":"
              + address.port()
              + " closed the connection. If it is HTCondor, it may not support this command",
          e);
    } catch (IOException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  private Connection performHandshake(
      SocketFrameChannel frameChannel, SinfulAddress address, int command, boolean isLocal)
      throws IOException {
    CedarStream stream = new CedarStream(frameChannel);
    if (!address.sharedPortId().isEmpty()) {
      stream
          .putLong(CommandCodes.SHARED_PORT_CONNECT)
          .putString(address.sharedPortId())
          .putString("kuntur")
          .putLong(-1)
          .putLong(0)
          .endMessage();
      frameChannel.resetTranscript();
    }
    KeyExchange keyExchange = new KeyExchange();
    int clientMethods =
        SecurityPolicyAds.parseMethods(
                tokenFiles.config().getList("SEC_CLIENT_AUTHENTICATION_METHODS"))
            & (isLocal ? ~0 : ~SecurityPolicyAds.METHOD_FS);
    ClassAd.Builder clientPolicy =
        ClassAd.builder()
            .set(ProtocolAttributes.COMMAND, command)
            .set(SecurityAttributes.ENACT, "NO")
            .set(SecurityAttributes.NEW_SESSION, "YES");
    clientPolicy
        .set(SecurityAttributes.AUTHENTICATION, "PREFERRED")
        .set(SecurityAttributes.AUTH_METHODS, SecurityPolicyAds.formatMethods(clientMethods))
        .set(SecurityAttributes.NEGOTIATED_SESSION, true);
    clientPolicy
        .set(SecurityAttributes.ENCRYPTION, "REQUIRED")
        .set(SecurityAttributes.INTEGRITY, "REQUIRED")
        .set(SecurityAttributes.CRYPTO_METHODS, "AES");
    clientPolicy
        .set(SecurityAttributes.SESSION_DURATION, "1")
        .set(SecurityAttributes.SUBSYSTEM, "TOOL")
        .set(SecurityAttributes.REMOTE_VERSION, CondorVersion.CONDOR);
    clientPolicy
        .set(SecurityPolicyAds.KUNTUR_DIALECT_ATTRIBUTE, true)
        .set(SecurityAttributes.ECDH_PUBLIC_KEY, keyExchange.encodePublicKey());
    ClassAd serverPolicy =
        SecurityPolicyAds.retainLiterals(
            stream
                .putLong(CommandCodes.AUTHENTICATE)
                .putAd(clientPolicy.build())
                .endMessage()
                .receiveAd());
    boolean authenticated =
        serverPolicy.getString(SecurityAttributes.AUTHENTICATION, "").equals("YES")
            && authenticate(stream, serverPolicy, clientMethods);
    String hint =
        authenticated
            ? ""
            : ". Put a token for "
                + serverPolicy.getString(SecurityAttributes.TRUST_DOMAIN, "it")
                + " in "
                + tokenFiles.getDirectory()
                + "; condor_token_create creates one on its manager";
    if (!authenticated
        && serverPolicy.getString(SecurityAttributes.AUTHENTICATION, "").equals("YES")
        && serverPolicy.getBoolean(SecurityAttributes.AUTH_REQUIRED, true)) {
      throw new Refusal(
          ErrorCode.UNAUTHENTICATED, address.host() + " could not authenticate you" + hint);
    }
    frameChannel.enableEncryption(
        keyExchange.deriveSharedKey(
            serverPolicy.getString(SecurityAttributes.ECDH_PUBLIC_KEY, "")));
    ClassAd authorizationResponse = stream.receiveAd();
    String user = authorizationResponse.getString(JobAttributes.USER, "");
    if (!authorizationResponse.getString(SecurityAttributes.RETURN_CODE, "").equals("AUTHORIZED")) {
      throw new Refusal(
          getDenialCode(authorizationResponse, authenticated),
          authorizationResponse.getString(
                  ProtocolAttributes.ERROR_STRING,
                  address.host() + " denied this command to " + user)
              + hint);
    }
    frameChannel.setDialect(
        serverPolicy.has(SecurityPolicyAds.KUNTUR_DIALECT_ATTRIBUTE)
            ? WireDialect.KUNTUR
            : WireDialect.HTCONDOR_ENCRYPTED);
    return new Connection(stream, user);
  }

  /** An anonymous caller that is denied needs credentials rather than a permission. */
  private static ErrorCode getDenialCode(ClassAd denial, boolean isAuthenticated) {
    ErrorCode code = RefusalCodec.readCode(denial, ErrorCode.PERMISSION_DENIED);
    return code == ErrorCode.PERMISSION_DENIED && !isAuthenticated
        ? ErrorCode.UNAUTHENTICATED
        : code;
  }

  private boolean authenticate(CedarStream stream, ClassAd serverPolicy, int clientMethods)
      throws IOException {
    int remainingMethods =
        SecurityPolicyAds.parseMethods(
                NameLists.getNames(serverPolicy, SecurityAttributes.AUTH_METHODS_LIST))
            & clientMethods;
    Optional<IdToken> token =
        (remainingMethods & SecurityPolicyAds.METHOD_TOKEN) == 0
            ? Optional.empty()
            : tokenFiles.findToken(
                serverPolicy.getString(SecurityAttributes.TRUST_DOMAIN, ""),
                NameLists.getNames(serverPolicy, SecurityAttributes.ISSUER_KEYS));
    remainingMethods &= token.isPresent() ? ~0 : ~SecurityPolicyAds.METHOD_TOKEN;
    for (int selectedMethod;
        (selectedMethod =
                (int) stream.putLong(remainingMethods).endMessage().receiveLong()
                    & remainingMethods)
            != 0;
        remainingMethods &= ~selectedMethod) {
      if (selectedMethod == SecurityPolicyAds.METHOD_FS
          ? FsAuthentication.authenticateToServer(stream, tokenFiles.config())
          : IdTokenAuthentication.authenticateToServer(stream, token.orElseThrow())) {
        if (stream.receiveLong() != 0) {
          throw new ProtocolException(
              "the server does not use a key exchange; HTCondor 9.9 and later do");
        }
        return true;
      }
    }
    return false;
  }
}
