package kuntur.rpc.tls;

import io.grpc.ChannelCredentials;
import io.grpc.ServerCredentials;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Predicate;
import kuntur.cedar.security.KeyFiles;

/** A machine's key and certificate, and the CA certificate with which it verifies its peers. */
public record TlsCredentials(
    CertificateIdentity identity,
    PrivateKey key,
    X509Certificate certificate,
    X509Certificate caCertificate) {
  /** Written last, so its presence shows that the other files are complete. */
  public static final String CERTIFICATE_FILE = "machine.pem";

  private static final String KEY_FILE = "machine-key.pem";
  private static final String AUTHORITY_FILE = "authority.pem";

  public static TlsCredentials of(
      PrivateKey key, X509Certificate certificate, X509Certificate caCertificate)
      throws CertificateException {
    return new TlsCredentials(CertificateIdentity.of(certificate), key, certificate, caCertificate);
  }

  public static TlsCredentials load(Path directory) throws IOException {
    try {
      return of(
          KeyFiles.readKey(directory.resolve(KEY_FILE)),
          KeyFiles.parseCertificate(Files.readAllBytes(directory.resolve(CERTIFICATE_FILE))),
          KeyFiles.parseCertificate(Files.readAllBytes(directory.resolve(AUTHORITY_FILE))));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IOException(
          "the credentials in "
              + directory
              + " are damaged. Restore them, or delete the directory and join the pool again",
          e);
    }
  }

  public void writeFiles(Path directory) throws IOException, CertificateException {
    KeyFiles.writeSecretFile(directory.resolve(KEY_FILE), KeyFiles.toPem(key));
    KeyFiles.writeSecretFile(
        directory.resolve(AUTHORITY_FILE), KeyFiles.toPem(List.of(caCertificate)));
    KeyFiles.writeSecretFile(
        directory.resolve(CERTIFICATE_FILE), KeyFiles.toPem(List.of(certificate)));
  }

  /** Returns the SHA-256 hash of the CA's public key. */
  public String getCaFingerprint() {
    return PoolTrustManager.computeFingerprint(caCertificate);
  }

  /**
   * Returns client credentials that accept only a server that satisfies {@code isExpectedServer}.
   */
  public ChannelCredentials toChannelCredentials(Predicate<CertificateIdentity> isExpectedServer) {
    try {
      return TlsChannelCredentials.newBuilder()
          .keyManager(openCertificateChain(), new ByteArrayInputStream(KeyFiles.toPem(key)))
          .trustManager(new PoolTrustManager(getCaFingerprint(), isExpectedServer))
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A client certificate is optional, so that a new machine can call the join method. */
  public ServerCredentials toServerCredentials() throws IOException {
    return TlsServerCredentials.newBuilder()
        .keyManager(openCertificateChain(), new ByteArrayInputStream(KeyFiles.toPem(key)))
        .trustManager(new PoolTrustManager(getCaFingerprint(), _ -> true))
        .clientAuth(TlsServerCredentials.ClientAuth.OPTIONAL)
        .build();
  }

  private InputStream openCertificateChain() throws IOException {
    try {
      return new ByteArrayInputStream(KeyFiles.toPem(List.of(certificate, caCertificate)));
    } catch (CertificateException e) {
      throw new IOException(e);
    }
  }

  @Override
  public String toString() {
    return "the credentials of " + identity.getName();
  }
}
