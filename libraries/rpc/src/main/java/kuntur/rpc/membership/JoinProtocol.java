package kuntur.rpc.membership;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.time.Duration;
import java.util.function.Predicate;
import kuntur.cedar.security.KeyFiles;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.filetransfer.PeerUnreachableException;
import kuntur.rpc.tls.CertificateAuthority;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.JoinToken;
import kuntur.rpc.tls.MembershipRegistry;
import kuntur.rpc.tls.TlsCredentials;
import kuntur.rpc.transport.BlockingRpcStream;
import kuntur.rpc.transport.HostPort;
import kuntur.rpc.transport.RpcConnection;
import kuntur.rpc.transport.RpcMethod;
import kuntur.rpc.transport.RpcServer;

/**
 * The client and server sides of exchanging a join token for a certificate. The new machine's
 * private key is never sent.
 */
public final class JoinProtocol {
  private static final long JOIN_TIMEOUT_SECONDS = 30;

  @SuppressWarnings("ArrayRecordComponent") // It is only passed on, never compared.
  record Request(MembershipRegistry.RequestedNames requestedNames, byte[] publicKey) {}

  @SuppressWarnings("ArrayRecordComponent") // It is only passed on, never compared.
  record JoinResponse(byte[] certificate, byte[] caCertificate) {}

  private JoinProtocol() {}

  /** Joins a pool and stores the credentials in {@code directory}. */
  public static TlsCredentials joinPool(
      HostPort manager,
      JoinToken token,
      MembershipRegistry.RequestedNames requestedNames,
      Path directory)
      throws IOException {
    RpcConnection connection = new RpcConnection(manager, token.toChannelCredentials());
    try (connection;
        BlockingRpcStream stream =
            connection.openBlockingStream(RpcMethod.JOIN, token.toSecretString())) {
      RpcControlLoop.schedule(
          Duration.ofSeconds(JOIN_TIMEOUT_SECONDS), () -> stream.abort("it does not respond"));
      KeyPair keyPair = KeyFiles.generateKeyPair();
      stream.sendMessage(
          MembershipCodecs.JOIN_REQUEST,
          new Request(requestedNames, keyPair.getPublic().getEncoded()));
      stream.flush();
      JoinResponse response = stream.receiveMessage(MembershipCodecs.JOIN_RESPONSE);
      TlsCredentials credentials =
          TlsCredentials.of(
              keyPair.getPrivate(),
              KeyFiles.parseCertificate(response.certificate()),
              KeyFiles.parseCertificate(response.caCertificate()));
      credentials.writeFiles(directory);
      return credentials;
    } catch (PeerUnreachableException e) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "cannot join the pool at "
              + manager
              + ": "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse("")
              + (connection.isPeerIncompatible()
                  ? ""
                  : ". Check the address and port against the line that kuntur token create prints"),
          e);
    } catch (GeneralSecurityException e) {
      throw new IOException("cannot create this machine's credentials: " + e.getMessage(), e);
    }
  }

  /** Validates the token before an unauthenticated peer gets a thread or can send a message. */
  static RpcServer.BlockingStreamHandler createJoinHandler(
      RpcServer.RpcPeer peer,
      MembershipRegistry registry,
      TlsCredentials managerCredentials,
      Path directory,
      Predicate<String> isReservedName) {
    JoinToken token = JoinToken.parse(peer.subject());
    registry.validateToken(token);
    return stream -> {
      Request request = stream.receiveMessage(MembershipCodecs.JOIN_REQUEST);
      try {
        PublicKey key =
            KeyFactory.getInstance("EC")
                .generatePublic(new X509EncodedKeySpec(request.publicKey()));
        CertificateAuthority authority = CertificateAuthority.load(directory);
        CertificateIdentity member =
            registry.addMember(token, request.requestedNames(), isReservedName);
        stream.sendMessage(
            MembershipCodecs.JOIN_RESPONSE,
            new JoinResponse(
                authority
                    .issueCertificate(member, key, registry.findCertificateExpiry(member))
                    .getEncoded(),
                managerCredentials.caCertificate().getEncoded()));
        RpcControlLoop.LOG.log(
            System.Logger.Level.INFO,
            member.getName()
                + " has joined from "
                + peer.address().getHostAddress()
                + " with "
                + token);
      } catch (GeneralSecurityException e) {
        throw new Refusal(
            ErrorCode.INTERNAL, "the manager cannot sign a certificate: " + e.getMessage(), e);
      }
      stream.halfClose();
    };
  }
}
