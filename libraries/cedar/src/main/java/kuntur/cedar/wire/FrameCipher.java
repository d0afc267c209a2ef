package kuntur.cedar.wire;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * AES-GCM for one direction of a connection. The first frame carries a random initialization
 * vector, which later frames increment, and authenticates the plaintext handshake transcript.
 */
final class FrameCipher {
  static final int IV_BYTES = 16;
  static final int TAG_BYTES = 16;
  private static final long MAX_FRAMES = 1L << Integer.SIZE;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final SecretKeySpec key;
  private final byte[] transcript;
  private final byte[] baseIv = new byte[IV_BYTES];
  private final Cipher cipher;
  private long frameCount;

  FrameCipher(byte[] key, byte[] senderDigest, byte[] receiverDigest) {
    this.key = new SecretKeySpec(key, "AES");
    transcript =
        ByteBuffer.allocate(senderDigest.length * 2).put(senderDigest).put(receiverDigest).array();
    try {
      cipher = Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  int getEncryptedLength(int plaintextLength) {
    return (frameCount == 0 ? IV_BYTES : 0) + plaintextLength + TAG_BYTES;
  }

  void encrypt(byte[] header, ByteBuffer plaintext, ByteBuffer out) throws IOException {
    if (frameCount == 0) {
      RANDOM.nextBytes(baseIv);
      out.put(baseIv);
    }
    applyCipher(Cipher.ENCRYPT_MODE, header, plaintext, out);
  }

  ByteBuffer decrypt(byte[] header, ByteBuffer ciphertext) throws IOException {
    if (ciphertext.remaining() < getEncryptedLength(0)) {
      throw new ProtocolException("a frame is not encrypted");
    } else if (frameCount == 0) {
      ciphertext.get(baseIv);
    }
    ByteBuffer plaintext = ByteBuffer.allocate(ciphertext.remaining() - TAG_BYTES);
    applyCipher(Cipher.DECRYPT_MODE, header, ciphertext, plaintext);
    return plaintext.flip();
  }

  private void applyCipher(int mode, byte[] header, ByteBuffer in, ByteBuffer out)
      throws IOException {
    if (frameCount == MAX_FRAMES) {
      throw new ProtocolException("a connection may carry at most " + MAX_FRAMES + " frames");
    }
    ByteBuffer frameIv = ByteBuffer.wrap(baseIv.clone());
    frameIv.putInt(0, frameIv.getInt(0) + (int) frameCount);
    try {
      cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, frameIv.array()));
      if (frameCount++ == 0) {
        cipher.updateAAD(transcript);
      }
      cipher.updateAAD(header);
      cipher.doFinal(in, out);
    } catch (GeneralSecurityException _) {
      throw new ProtocolException(
          "frame authentication failed: the frame was modified in transit, or encrypted with another key");
    }
  }
}
