package kuntur.cedar.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import kuntur.os.DirectoryTrees;
import kuntur.os.UserOwnedDirectories;

/** Keys and certificates, as bytes and as files that only their owner can read. */
public final class KeyFiles {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int PEM_LINE_LENGTH = 64;

  private KeyFiles() {}

  public static KeyPair generateKeyPair() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    return generator.generateKeyPair();
  }

  public static String generateRandomHex(int byteCount) {
    byte[] random = new byte[byteCount];
    RANDOM.nextBytes(random);
    return HexFormat.of().formatHex(random);
  }

  public static String computeSha256(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public static X509Certificate parseCertificate(byte[] encoded) throws CertificateException {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(encoded));
  }

  public static PrivateKey readKey(Path file) throws IOException, GeneralSecurityException {
    byte[] encoded =
        Base64.getMimeDecoder().decode(Files.readString(file).replaceAll("-----[A-Z ]+-----", ""));
    return KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(encoded));
  }

  public static byte[] toPem(PrivateKey key) {
    return toPem("PRIVATE KEY", key.getEncoded()).getBytes(UTF_8);
  }

  public static byte[] toPem(List<X509Certificate> chain) throws CertificateException {
    StringBuilder text = new StringBuilder();
    for (X509Certificate certificate : chain) {
      text.append(toPem("CERTIFICATE", certificate.getEncoded()));
    }
    return text.toString().getBytes(UTF_8);
  }

  private static String toPem(String label, byte[] encoded) {
    String body = Base64.getMimeEncoder(PEM_LINE_LENGTH, new byte[] {'\n'}).encodeToString(encoded);
    return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
  }

  /** The parent directories may also contain job sandboxes, so other accounts can traverse them. */
  public static void createKeyDirectory(Path directory) throws IOException {
    UserOwnedDirectories.createTraversable(requireNonNull(directory.getParent()));
    DirectoryTrees.createPrivate(directory);
  }

  /** Replaces {@code file} atomically and forces it to disk. */
  public static void writeSecretFile(Path file, byte[] content) throws IOException {
    createKeyDirectory(requireNonNull(file.getParent()));
    DirectoryTrees.replaceFile(file, content, 0600);
  }
}
