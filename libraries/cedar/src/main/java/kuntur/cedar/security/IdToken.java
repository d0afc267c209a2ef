package kuntur.cedar.security;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.SecurityAttributes;
import kuntur.classad.format.AdFormat;
import kuntur.classad.format.AdReader;
import kuntur.classad.format.AdWriter;
import kuntur.pool.ErrorCode;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;

/** An IDTOKEN: a JSON web token whose signature is a secret between its holder and the pool. */
public final class IdToken {
  private static final String SCOPE_PREFIX = "condor:/";

  private final String signedText;
  private final byte[] signature;
  private final ClassAd header;
  private final ClassAd claims;

  /** Throws a {@link Refusal} if the text is not a header and claims. */
  IdToken(String signedText, byte[] signature) {
    this.signedText = signedText;
    this.signature = signature;
    header = parseJson(getPartJson(0));
    claims = parseJson(getPartJson(1));
  }

  public static IdToken parse(String text) {
    int lastDotIndex = text.lastIndexOf('.');
    return new IdToken(
        text.substring(0, Math.max(0, lastDotIndex)),
        decodeBase64Url(text.substring(lastDotIndex + 1)));
  }

  static String encodeSignedText(ClassAd header, ClassAd claims) {
    return Stream.of(header, claims)
        // The JSON is compact, because scripts split the output of condor_token_list at spaces.
        .map(AdWriter::toCompactJson)
        .map(json -> encodeBase64Url(Bytes.encode(json)))
        .collect(Collectors.joining("."));
  }

  static String formatScope(List<String> scopes) {
    return scopes.stream()
        .map(scope -> SCOPE_PREFIX + scope.toUpperCase(Locale.ROOT))
        .collect(Collectors.joining(" "));
  }

  private static String encodeBase64Url(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  private static byte[] decodeBase64Url(String text) {
    try {
      return Base64.getUrlDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw new Refusal(ErrorCode.INVALID_ARGUMENT, "it is not a token in JWT format", e);
    }
  }

  /** Returns the JSON of the header ({@code partIndex} 0) or the claims (1). */
  public String getPartJson(int partIndex) {
    String[] parts = signedText.split("\\.", -1);
    if (parts.length != 2) {
      throw new Refusal(ErrorCode.INVALID_ARGUMENT, "it is not a token in JWT format");
    }
    return Bytes.decode(decodeBase64Url(parts[partIndex]));
  }

  /** Retains only literals, since the JSON may come from an unauthenticated peer. */
  private static ClassAd parseJson(String json) {
    try {
      ClassAd ad =
          new AdReader(new ByteArrayInputStream(Bytes.encode(json)), "a token", AdFormat.JSON)
              .next();
      return SecurityPolicyAds.retainLiterals(requireNonNullElse(ad, ClassAd.EMPTY));
    } catch (IOException | RuntimeException e) {
      throw new Refusal(ErrorCode.INVALID_ARGUMENT, "it is not a token in JWT format", e);
    }
  }

  String getSignedText() {
    return signedText;
  }

  byte[] getSignature() {
    return signature;
  }

  String getKeyName() {
    return header.getString(SecurityAttributes.JWT_KEY_ID, SigningKeys.POOL_KEY_NAME);
  }

  /** The claims, with the header's {@code kid}. */
  public ClassAd getClaims() {
    return claims.with(SecurityAttributes.JWT_KEY_ID, getKeyName());
  }

  String getSubject() {
    return claims.getString(SecurityAttributes.JWT_SUBJECT, "");
  }

  String getIssuer() {
    return claims.getString(SecurityAttributes.JWT_ISSUER, "");
  }

  /**
   * Returns the access levels that the token is limited to, such as READ, or empty if it is
   * unlimited.
   */
  public Optional<List<String>> getScopes() {
    return claims.has(SecurityAttributes.JWT_SCOPE)
        ? Optional.of(
            NameLists.getNames(claims, SecurityAttributes.JWT_SCOPE).stream()
                .filter(scope -> scope.startsWith(SCOPE_PREFIX))
                .map(scope -> scope.substring(SCOPE_PREFIX.length()))
                .toList())
        : Optional.empty();
  }

  boolean hasExpired(Instant now) {
    return claims.has(SecurityAttributes.JWT_EXPIRATION)
        && claims.getLong(SecurityAttributes.JWT_EXPIRATION, 0) <= now.getEpochSecond();
  }

  /** Returns the complete token, including the signature. It must be kept secret. */
  public String toSecretString() {
    return signedText + "." + encodeBase64Url(signature);
  }
}
