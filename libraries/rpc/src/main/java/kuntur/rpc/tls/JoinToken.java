package kuntur.rpc.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.ChannelCredentials;
import io.grpc.TlsChannelCredentials;
import java.util.regex.Pattern;
import kuntur.cedar.security.KeyFiles;
import kuntur.classad.Bytes;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * Admits a machine to a pool, and lets the machine verify the pool's manager.
 *
 * @param id identifies the token in listings and logs; not secret
 * @param fingerprint the fingerprint of the pool's CA
 */
public record JoinToken(String id, String secret, String fingerprint) {
  private static final Pattern PATTERN =
      Pattern.compile("([0-9a-f]{8})\\.([0-9a-f]{32})\\.([0-9a-f]{64})");

  static JoinToken generate(String fingerprint) {
    return new JoinToken(
        KeyFiles.generateRandomHex(4), KeyFiles.generateRandomHex(16), fingerprint);
  }

  public static JoinToken parse(String text) {
    var matcher = PATTERN.matcher(Bytes.stripByteOrderMark(text).strip());
    if (!matcher.matches()) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "that is not a complete token. Get one on the manager's machine with: kuntur token create");
    }
    return new JoinToken(matcher.group(1), matcher.group(2), matcher.group(3));
  }

  public String toSecretString() {
    return id + "." + secret + "." + fingerprint;
  }

  /** Returns client credentials that accept only the manager of this token's pool. */
  public ChannelCredentials toChannelCredentials() {
    return TlsChannelCredentials.newBuilder()
        .trustManager(new PoolTrustManager(fingerprint, CertificateIdentity::isManager))
        .build();
  }

  String computeDigest() {
    return KeyFiles.computeSha256(secret.getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return "token " + id;
  }
}
