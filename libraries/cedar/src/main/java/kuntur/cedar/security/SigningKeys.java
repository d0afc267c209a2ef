package kuntur.cedar.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.SecurityAttributes;
import kuntur.config.Config;
import kuntur.os.DirectoryTrees;
import kuntur.os.OsException;
import kuntur.os.UserOwnedDirectories;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** The keys with which a pool signs and verifies tokens, stored in HTCondor's file format. */
public record SigningKeys(Config config, InstantSource clock) {
  public static final String POOL_KEY_NAME = "POOL";
  private static final int KEY_BYTES = 64;

  /** Key files are obfuscated by XOR with this repeating mask. */
  private static final byte[] XOR_MASK = HexFormat.of().parseHex("deadbeef");

  public SigningKeys(Config config) {
    this(config, InstantSource.system());
  }

  public String getTrustDomain() {
    return config.getString("TRUST_DOMAIN").orElse("");
  }

  /** Creates the pool's signing key if it does not exist. */
  public void createIfMissing() throws IOException {
    Path file = getKeyFile(POOL_KEY_NAME);
    if (!Files.exists(file)) {
      Path directory = requireNonNull(file.getParent());
      UserOwnedDirectories.createTraversable(requireNonNull(directory.getParent()));
      DirectoryTrees.createPrivate(directory);
      DirectoryTrees.replaceFile(file, Crypto.generateRandomBytes(KEY_BYTES), 0600);
    }
  }

  List<String> listKeyNames() throws IOException {
    Set<String> names = new TreeSet<>();
    Path directory = config.getPath("SEC_PASSWORD_DIRECTORY");
    if (Files.isDirectory(directory) && Files.isReadable(directory)) {
      DirectoryTrees.listEntries(directory)
          .forEach(file -> names.add(file.getFileName().toString()));
    }
    if (Files.exists(getKeyFile(POOL_KEY_NAME))) {
      names.add(POOL_KEY_NAME);
    }
    return List.copyOf(names);
  }

  private Path getKeyFile(String name) {
    if (!name.matches("\\w[\\w.-]{0,200}")) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "a signing key's name may contain only letters, digits and _ . -");
    }
    return name.equals(POOL_KEY_NAME)
        ? config.getPath("SEC_TOKEN_POOL_SIGNING_KEY_FILE")
        : config.getPath("SEC_PASSWORD_DIRECTORY").resolve(name);
  }

  private byte[] sign(String keyName, String text) {
    Path file = getKeyFile(keyName);
    byte[] stored;
    try {
      stored = Files.readAllBytes(file);
      if (stored.length == 0
          || (DirectoryTrees.toMode(Files.getPosixFilePermissions(file)) & 077) != 0) {
        throw new Refusal(
            ErrorCode.FAILED_PRECONDITION,
            "the signing key "
                + file
                + " is empty or accessible to other users. Create a new one, with mode 600");
      }
    } catch (IOException e) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "cannot read the signing key "
              + OsException.of(file.toString(), e).getMessage()
              + ". The manager creates the pool's key when it starts, and only its account may read it",
          e);
    }
    // The pool's key is concatenated with itself.
    byte[] key = new byte[stored.length * (keyName.equals(POOL_KEY_NAME) ? 2 : 1)];
    for (int i = 0; i < key.length; i++) {
      int index = i % stored.length;
      key[i] = (byte) (stored[index] ^ XOR_MASK[index % XOR_MASK.length]);
    }
    return Crypto.computeMac(
        "HmacSHA256", Crypto.deriveKey(key, Crypto.SALT, "master jwt"), text.getBytes(UTF_8));
  }

  /**
   * Issues a token.
   *
   * @param scopes the access levels that the token is limited to; empty for no limit
   * @param lifetimeSeconds negative for no expiry
   */
  public IdToken issueToken(
      String subject, String keyName, List<String> scopes, long lifetimeSeconds) {
    long now = clock.instant().getEpochSecond();
    ClassAd.Builder claims =
        ClassAd.builder()
            .set(SecurityAttributes.JWT_ISSUER, getTrustDomain())
            .set(SecurityAttributes.JWT_SUBJECT, subject);
    claims
        .set(SecurityAttributes.JWT_ISSUED_AT, now)
        .set(SecurityAttributes.JWT_ID, Crypto.generateRandomId());
    if (lifetimeSeconds >= 0) {
      claims.set(
          SecurityAttributes.JWT_EXPIRATION, now + Math.min(lifetimeSeconds, Integer.MAX_VALUE));
    }
    if (!scopes.isEmpty()) {
      claims.set(SecurityAttributes.JWT_SCOPE, IdToken.formatScope(scopes));
    }
    String text =
        IdToken.encodeSignedText(
            ClassAd.builder()
                .set(SecurityAttributes.JWT_ALGORITHM, "HS256")
                .set(SecurityAttributes.JWT_KEY_ID, keyName)
                .build(),
            claims.build());
    return new IdToken(text, sign(keyName, text));
  }

  /**
   * Computes the signature for {@code signedText}, and returns the token that a legitimate caller
   * holds. Throws a {@link Refusal} if its claims are not acceptable.
   */
  IdToken reconstructToken(String signedText) {
    IdToken claimed = new IdToken(signedText, new byte[0]);
    requireValid(claimed);
    return new IdToken(signedText, sign(claimed.getKeyName(), signedText));
  }

  void requireValid(IdToken token) {
    if (!token.getIssuer().equals(getTrustDomain())) {
      throw new Refusal(
          ErrorCode.UNAUTHENTICATED,
          "the token's issuer does not match trust domain " + getTrustDomain());
    } else if (token.hasExpired(clock.instant())) {
      throw new Refusal(ErrorCode.UNAUTHENTICATED, "the token has expired");
    } else if (config
        .expression("SEC_TOKEN_REVOCATION_EXPR")
        .filter(
            revocationExpr -> Evaluator.SYSTEM.evaluate(revocationExpr, token.getClaims()).isTrue())
        .isPresent()) {
      throw new Refusal(ErrorCode.UNAUTHENTICATED, "SEC_TOKEN_REVOCATION_EXPR revokes the token");
    }
  }
}
