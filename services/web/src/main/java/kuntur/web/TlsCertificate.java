package kuntur.web;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** A certificate, with its chain and its key. */
public record TlsCertificate(List<Certificate> chain, PrivateKey key) {
  /** The key store exists only in memory, but the API requires a password. */
  private static final String KEY_STORE_PASSWORD = "kuntur";

  static TlsCertificate readPemFiles(Path certificateFile, Path keyFile) {
    try (InputStream chain = Files.newInputStream(certificateFile);
        Reader pem = Files.newBufferedReader(keyFile)) {
      return new TlsCertificate(
          List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(chain)),
          readPrivateKey(new PEMParser(pem)));
    } catch (IOException | GeneralSecurityException e) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "cannot use "
              + certificateFile
              + " and "
              + keyFile
              + " for TLS ("
              + e
              + "). Both must be PEM files, and the key must have no password",
          e);
    }
  }

  private static PrivateKey readPrivateKey(PEMParser pem) throws IOException {
    for (Object item = pem.readObject(); item != null; item = pem.readObject()) {
      if ((item instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : item)
          instanceof PrivateKeyInfo key) {
        return new JcaPEMKeyConverter().getPrivateKey(key);
      }
    }
    throw new IOException("the key file contains no private key");
  }

  SslContextFactory.Server createSslContextFactory() {
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry(
          "web", key, KEY_STORE_PASSWORD.toCharArray(), chain.toArray(Certificate[]::new));
      SslContextFactory.Server factory = new SslContextFactory.Server();
      factory.setKeyStore(store);
      factory.setKeyStorePassword(KEY_STORE_PASSWORD);
      return factory;
    } catch (IOException | GeneralSecurityException e) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "KUNTUR_WEB_KEY does not match KUNTUR_WEB_CERTIFICATE: " + e.getMessage(),
          e);
    }
  }

  @Override
  public String toString() {
    return "a key and its certificate";
  }
}
