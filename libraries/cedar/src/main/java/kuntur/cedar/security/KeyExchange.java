package kuntur.cedar.security;

import java.net.ProtocolException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import javax.crypto.KeyAgreement;
import org.jspecify.annotations.Nullable;

/** One side of one Diffie-Hellman exchange on the curve P-256. */
final class KeyExchange {
  /** The size of an uncompressed point, which ends a key's X.509 encoding. */
  private static final int POINT_BYTES = 65;

  /** The delay lets the current caller's request be served first. */
  private static final Executor DELAYED_EXECUTOR =
      CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS, Thread::startVirtualThread);

  private static final AtomicReference<@Nullable KeyExchange> PREGENERATED =
      new AtomicReference<>();

  private final KeyPair keyPair;

  /** Returns an unused key exchange, and generates the next one in the background. */
  static KeyExchange takePregenerated() {
    KeyExchange pregenerated = PREGENERATED.getAndSet(null);
    DELAYED_EXECUTOR.execute(
        () -> PREGENERATED.updateAndGet(current -> current == null ? new KeyExchange() : current));
    return pregenerated == null ? new KeyExchange() : pregenerated;
  }

  KeyExchange() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      keyPair = generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  String encodePublicKey() {
    byte[] encoded = keyPair.getPublic().getEncoded();
    return Base64.getEncoder()
        .encodeToString(Arrays.copyOfRange(encoded, encoded.length - POINT_BYTES, encoded.length));
  }

  /** The JDK checks that the point is on the curve. */
  byte[] deriveSharedKey(String peerPublicKey) throws ProtocolException {
    try {
      byte[] point = Base64.getDecoder().decode(peerPublicKey);
      if (point.length != POINT_BYTES) {
        throw new ProtocolException("the peer offers no key exchange; HTCondor 9.9 and later do");
      }
      byte[] encoded = keyPair.getPublic().getEncoded();
      System.arraycopy(point, 0, encoded, encoded.length - POINT_BYTES, POINT_BYTES);
      KeyAgreement agreement = KeyAgreement.getInstance("ECDH");
      agreement.init(keyPair.getPrivate());
      agreement.doPhase(
          KeyFactory.getInstance("EC").generatePublic(new X509EncodedKeySpec(encoded)), true);
      return Crypto.deriveKey(agreement.generateSecret(), Crypto.SALT, "keygen");
    } catch (GeneralSecurityException | IllegalArgumentException _) {
      throw new ProtocolException("the peer's public key is not valid");
    }
  }
}
