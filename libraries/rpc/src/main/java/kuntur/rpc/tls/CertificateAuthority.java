package kuntur.rpc.tls;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.Optional;
import kuntur.cedar.security.KeyFiles;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Signs a pool's certificates. Its key is on the manager's machine alone. */
public final class CertificateAuthority {
  private static final String KEY_FILE = "authority-key.pem";
  private static final String SUBJECT = "CN=Kuntur pool authority";
  private static final int SERIAL_BYTES = 16;
  private static final Instant NO_EXPIRY = Instant.parse("9999-12-31T23:59:59Z");

  private final PrivateKey key;

  private CertificateAuthority(PrivateKey key) {
    this.key = key;
  }

  /** Creates a new pool's CA and its manager's credentials in {@code directory}. */
  public static void createPoolCredentials(Path directory) throws IOException {
    try {
      KeyPair caKeyPair = KeyFiles.generateKeyPair();
      CertificateAuthority authority = new CertificateAuthority(caKeyPair.getPrivate());
      X509Certificate caCertificate =
          authority.signCertificate(
              createCertificateBuilder(SUBJECT, generateSerial(), caKeyPair.getPublic(), NO_EXPIRY)
                  .addExtension(Extension.basicConstraints, true, new BasicConstraints(0)));
      KeyPair managerKeyPair = KeyFiles.generateKeyPair();
      KeyFiles.writeSecretFile(directory.resolve(KEY_FILE), KeyFiles.toPem(caKeyPair.getPrivate()));
      X509Certificate certificate =
          authority.issueCertificate(
              new CertificateIdentity(generateSerial(), true, "", ""), managerKeyPair.getPublic());
      TlsCredentials.of(managerKeyPair.getPrivate(), certificate, caCertificate)
          .writeFiles(directory);
    } catch (GeneralSecurityException e) {
      throw new IOException("cannot create the pool's keys: " + e.getMessage(), e);
    }
  }

  public static CertificateAuthority load(Path directory)
      throws IOException, GeneralSecurityException {
    return new CertificateAuthority(KeyFiles.readKey(directory.resolve(KEY_FILE)));
  }

  static String generateSerial() {
    return new BigInteger(KeyFiles.generateRandomHex(SERIAL_BYTES), 16).toString(16);
  }

  public X509Certificate issueCertificate(CertificateIdentity holder, PublicKey holderKey)
      throws IOException, GeneralSecurityException {
    return issueCertificate(holder, holderKey, Optional.empty());
  }

  public X509Certificate issueCertificate(
      CertificateIdentity holder, PublicKey holderKey, Optional<Instant> expiry)
      throws IOException, GeneralSecurityException {
    GeneralNames names =
        new GeneralNames(new GeneralName(GeneralName.uniformResourceIdentifier, holder.toUri()));
    return signCertificate(
        createCertificateBuilder(
                "CN=" + holder.serial(), holder.serial(), holderKey, expiry.orElse(NO_EXPIRY))
            .addExtension(Extension.subjectAlternativeName, false, names));
  }

  private static X509v3CertificateBuilder createCertificateBuilder(
      String subject, String serial, PublicKey subjectKey, Instant expiry) {
    return new JcaX509v3CertificateBuilder(
        new X500Name(SUBJECT),
        new BigInteger(serial, 16),
        Date.from(Instant.EPOCH),
        Date.from(expiry),
        new X500Name(subject),
        subjectKey);
  }

  private X509Certificate signCertificate(X509v3CertificateBuilder builder)
      throws IOException, GeneralSecurityException {
    try {
      return KeyFiles.parseCertificate(
          builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(key)).getEncoded());
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }
}
