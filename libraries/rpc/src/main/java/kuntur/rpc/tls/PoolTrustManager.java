package kuntur.rpc.tls;

import static java.util.Objects.requireNonNull;

import io.grpc.Grpc;
import io.grpc.ServerCall;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.function.Predicate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.X509ExtendedTrustManager;
import kuntur.cedar.security.KeyFiles;

/**
 * Accepts a certificate that the pool's CA signed directly. The peer is identified by the names in
 * the certificate, not by its address, which NAT and DHCP change.
 */
public final class PoolTrustManager extends X509ExtendedTrustManager {
  private final String fingerprint;
  private final Predicate<CertificateIdentity> isExpectedPeer;

  PoolTrustManager(String fingerprint, Predicate<CertificateIdentity> isExpectedPeer) {
    this.fingerprint = fingerprint;
    this.isExpectedPeer = isExpectedPeer;
  }

  static String computeFingerprint(X509Certificate caCertificate) {
    return KeyFiles.computeSha256(caCertificate.getPublicKey().getEncoded());
  }

  /**
   * Returns the client's identity if it presented a certificate, which the TLS handshake has
   * verified.
   */
  public static Optional<CertificateIdentity> findClientIdentity(ServerCall<?, ?> call) {
    try {
      Certificate[] chain =
          requireNonNull(call.getAttributes().get(Grpc.TRANSPORT_ATTR_SSL_SESSION))
              .getPeerCertificates();
      return Optional.of(CertificateIdentity.of(KeyFiles.parseCertificate(chain[0].getEncoded())));
    } catch (SSLPeerUnverifiedException | CertificateException _) {
      return Optional.empty();
    }
  }

  private void verifyChain(X509Certificate[] chain) throws CertificateException {
    if (chain.length != 2 || !computeFingerprint(chain[1]).equals(fingerprint)) {
      throw new CertificateException("it belongs to another pool");
    }
    try {
      chain[0].verify(chain[1].getPublicKey());
    } catch (GeneralSecurityException e) {
      throw new CertificateException(
          "the pool's certificate authority did not sign its certificate", e);
    }
    chain[0].checkValidity();
    CertificateIdentity holder = CertificateIdentity.of(chain[0]);
    if (!isExpectedPeer.test(holder)) {
      throw new CertificateException("the peer's certificate is for " + holder.getName());
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    verifyChain(chain);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    verifyChain(chain);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    verifyChain(chain);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    verifyChain(chain);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    verifyChain(chain);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    verifyChain(chain);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }
}
