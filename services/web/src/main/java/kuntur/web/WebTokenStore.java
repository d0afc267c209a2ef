package kuntur.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.cedar.security.KeyFiles;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.web.api.JsonSerialization;

/** The issued web tokens. Only their digests are stored. Thread-safe. */
final class WebTokenStore {
  static final int MAX_TOKENS_PER_USER = 1_000;
  private static final int SECRET_BYTES = 24;
  private static final SecureRandom RANDOM = new SecureRandom();

  /**
   * A token's user, expiry and permissions. The component names are the keys of the stored JSON
   * file.
   *
   * @param pagePass the cookie value that lets a browser load the page's static files, and nothing
   *     else
   */
  record WebTokenRecord(
      String digest, String pagePass, String user, long expires, boolean isReadOnly) {}

  private final Path file;
  private final InstantSource clock;
  private volatile List<WebTokenRecord> records = List.of();

  WebTokenStore(Path file, InstantSource clock) throws IOException {
    this.file = file;
    this.clock = clock;
    try {
      if (Files.exists(file)) {
        records =
            List.of(JsonSerialization.MAPPER.readValue(file.toFile(), WebTokenRecord[].class));
      }
    } catch (JsonProcessingException e) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          file + " is damaged. Delete it, which revokes every web token",
          e);
    }
  }

  synchronized String issueToken(String user, Duration lifetime, boolean isReadOnly)
      throws IOException {
    if (streamUnexpired().filter(tokenRecord -> tokenRecord.user.equals(user)).count()
        >= MAX_TOKENS_PER_USER) {
      throw new Refusal(
          ErrorCode.LIMIT_EXCEEDED,
          user
              + " has "
              + MAX_TOKENS_PER_USER
              + " tokens already. Revoke them with: kuntur web -revoke");
    }
    String token = generateSecret();
    WebTokenRecord tokenRecord =
        new WebTokenRecord(
            computeDigest(token),
            generateSecret(),
            user,
            clock.instant().plus(lifetime).getEpochSecond(),
            isReadOnly);
    saveRecords(Stream.concat(streamUnexpired(), Stream.of(tokenRecord)).toList());
    return token;
  }

  /** Revokes all tokens of {@code user}, and returns their number. */
  synchronized int revokeTokens(String user) throws IOException {
    Map<Boolean, List<WebTokenRecord>> byOwnership =
        streamUnexpired()
            .collect(Collectors.partitioningBy(tokenRecord -> tokenRecord.user.equals(user)));
    saveRecords(requireNonNull(byOwnership.get(false)));
    return requireNonNull(byOwnership.get(true)).size();
  }

  Optional<WebTokenRecord> findToken(String token) {
    String digest = computeDigest(token);
    return streamUnexpired().filter(tokenRecord -> tokenRecord.digest.equals(digest)).findAny();
  }

  boolean isValidPageCookie(String cookieValue) {
    return streamUnexpired()
        .anyMatch(tokenRecord ->
            MessageDigest.isEqual(
                tokenRecord.pagePass.getBytes(UTF_8), cookieValue.getBytes(UTF_8)));
  }

  private Stream<WebTokenRecord> streamUnexpired() {
    long now = clock.instant().getEpochSecond();
    return records.stream().filter(tokenRecord -> tokenRecord.expires > now);
  }

  private void saveRecords(List<WebTokenRecord> newRecords) throws IOException {
    KeyFiles.writeSecretFile(file, JsonSerialization.MAPPER.writeValueAsBytes(newRecords));
    records = newRecords;
  }

  private static String generateSecret() {
    byte[] bytes = new byte[SECRET_BYTES];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  static String computeDigest(String token) {
    try {
      return Base64.getEncoder()
          .encodeToString(MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
