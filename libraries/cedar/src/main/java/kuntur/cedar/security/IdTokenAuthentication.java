package kuntur.cedar.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.stream.Stream;
import kuntur.cedar.wire.CedarStream;
import kuntur.classad.Bytes;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * The IDTOKENS authentication method (AKEP2): each side proves that it knows the token's signature,
 * which is never sent.
 */
final class IdTokenAuthentication {
  private static final int NONCE_BYTES = 256;
  private static final int FAILED = -1;

  /** A constant of the protocol. */
  private static final byte[] SEED =
      HexFormat.of()
          .parseHex(
              "3e4a502047d5f4e5dc7c69bb5210cbb6167add8084f7dd9ef3ad2cca71d283dd"
                  + "114a4fbb7b1ee90adfa862c44304de5473a3172f735c2cbb6e775b5d40d39fac"
                  + "e873182523f9252b623be0d4b167a3a8040cacfee9ee3da02c0abbf4d9d8b11f"
                  + "89004c943923ce5d9508bb3f04bc66a3fa20a13a416c5e6f4e0d3187d45fc783"
                  + "35c5e485db2c5a3717970cc26e7b6b9d1965b47a67df77a31f22f08a6c0ba570"
                  + "97a21a9ca7c60424f72739ab5cb915a4185bd109828e35e42108ab851c08a3df"
                  + "fde0e3b06f3d3938cdad6df6ef9a6f6dc2cb74f0228512eb7a3d6823010684b0"
                  + "15c12ac3014c4f9f938e384dad1e3bd745ff8c141fd70b465ba8af5d1b98b4b1");

  private IdTokenAuthentication() {}

  /**
   * The server side. If the proof fails, throws a {@link Refusal} after completing the exchange.
   */
  static IdToken authenticateClient(CedarStream stream, SigningKeys keys) throws IOException {
    stream.getLong();
    String clientName = readName(stream);
    String text = stream.getString();
    byte[] peerNonce = stream.getLengthPrefixed();
    stream.discardRestOfMessage();
    IdToken token;
    try {
      token = keys.reconstructToken(text);
    } catch (Refusal e) {
      writeName(writeName(stream.putLong(FAILED), ""), "")
          .putLong(0)
          .putLong(0)
          .putLong(0)
          .endMessage()
          .discardRestOfMessage();
      throw e;
    }
    String serverName = "condor@password";
    byte[] localNonce = Crypto.generateRandomBytes(NONCE_BYTES);
    writeName(writeName(stream.putLong(0), clientName), serverName)
        .putLengthPrefixed(peerNonce)
        .putLengthPrefixed(localNonce);
    stream
        .putLengthPrefixed(
            computeProof(token, clientName + " " + serverName, peerNonce, localNonce))
        .endMessage();
    stream.getLong();
    readName(stream);
    stream.getLengthPrefixed();
    byte[] proof = stream.getLengthPrefixed();
    stream.discardRestOfMessage();
    if (!clientName.equals(token.getSubject())
        || clientName.isEmpty()
        || peerNonce.length != NONCE_BYTES
        || !MessageDigest.isEqual(proof, computeProof(token, clientName, localNonce))) {
      throw new Refusal(ErrorCode.UNAUTHENTICATED, "the token was not signed with this pool's key");
    }
    return token;
  }

  /** The client side. Returns whether the server proved that it has the token's signing key. */
  static boolean authenticateToServer(CedarStream stream, IdToken token) throws IOException {
    String clientName = token.getSubject();
    byte[] localNonce = Crypto.generateRandomBytes(NONCE_BYTES);
    writeName(stream.putLong(0), clientName)
        .putString(token.getSignedText())
        .putLengthPrefixed(localNonce)
        .endMessage();
    boolean isAccepted = stream.getLong() == 0;
    readName(stream);
    String serverName = readName(stream);
    stream.getLengthPrefixed();
    byte[] peerNonce = stream.getLengthPrefixed();
    byte[] proof = stream.getLengthPrefixed();
    stream.discardRestOfMessage();
    if (!isAccepted
        || !MessageDigest.isEqual(
            proof, computeProof(token, clientName + " " + serverName, localNonce, peerNonce))) {
      writeName(stream.putLong(FAILED), "").putLong(0).putLong(0).endMessage();
      return false;
    }
    writeName(stream.putLong(0), clientName)
        .putLengthPrefixed(peerNonce)
        .putLengthPrefixed(computeProof(token, clientName, peerNonce))
        .endMessage();
    return true;
  }

  private static byte[] computeProof(IdToken token, String names, byte[]... nonces) {
    byte[] text = token.getSignedText().getBytes(UTF_8);
    byte[] salt = ByteBuffer.allocate(SEED.length + text.length).put(SEED).put(text).array();
    byte[][] parts =
        Stream.concat(Stream.of((names + '\0').getBytes(UTF_8)), Stream.of(nonces))
            .toArray(byte[][]::new);
    return Crypto.computeMac(
        "HmacSHA1", Crypto.deriveKey(token.getSignature(), salt, "master ka"), parts);
  }

  private static CedarStream writeName(CedarStream stream, String name) throws IOException {
    return stream.putLong(Bytes.countBytes(name)).putString(name);
  }

  private static String readName(CedarStream stream) throws IOException {
    stream.getLong();
    return stream.getString();
  }
}
