package kuntur.cedar.security;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Literal;
import kuntur.pool.NameLists;

/** Constants and helpers for the security policy ads that both sides of a handshake exchange. */
final class SecurityPolicyAds {
  static final int METHOD_FS = 4;
  static final int METHOD_TOKEN = 2048;

  /**
   * Each side sets this attribute if it is Kuntur. If both do, they continue in Kuntur's dialect.
   */
  static final String KUNTUR_DIALECT_ATTRIBUTE = "KunturDialect";

  private SecurityPolicyAds() {}

  /** Returns the bit mask of the authentication methods in {@code names} that Kuntur supports. */
  static int parseMethods(List<String> names) {
    Set<String> listed = NameLists.toCaseInsensitiveSet(names);
    return (listed.contains("FS") ? METHOD_FS : 0)
        | (Stream.of("TOKEN", "TOKENS", "IDTOKEN", "IDTOKENS").anyMatch(listed::contains)
            ? METHOD_TOKEN
            : 0);
  }

  static String formatMethods(int methodMask) {
    return ((methodMask & METHOD_FS) != 0 ? "FS," : "")
        .concat((methodMask & METHOD_TOKEN) != 0 ? "TOKEN," : "")
        .replaceFirst(",$", "");
  }

  /**
   * Returns only the literal attributes of {@code ad}, so that no expression from an
   * unauthenticated peer is evaluated.
   */
  static ClassAd retainLiterals(ClassAd ad) {
    ClassAd.Builder literals = ClassAd.builder();
    ad.forEach((name, value) -> {
      if (value instanceof Literal) {
        literals.set(name, value);
      }
    });
    return literals.build();
  }
}
