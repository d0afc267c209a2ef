package kuntur.server.listener;

import java.math.BigInteger;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import kuntur.config.syntax.DelimitedLists;

/**
 * One {@code ALLOW_} or {@code DENY_} knob. An entry is {@code user@domain/host}, or either half
 * alone. Any part may have a {@code *}, and a host may be a network.
 */
record AccessList(String knob, List<String> entries) {
  private static final Pattern NETWORK = Pattern.compile("\\[?([\\p{XDigit}.:]+)]?/([\\d.]+)");

  /** Returns an entry that has the form of a network but is invalid, and so would match nobody. */
  Optional<String> findInvalidNetwork() {
    return entries.stream()
        .filter(entry -> {
          Matcher network = NETWORK.matcher(entry.replaceFirst("^[^/]*[@*][^/]*/", ""));
          return network.matches() && !matchesHost(network.group(), network.group(1));
        })
        .findFirst();
  }

  /**
   * Returns whether an entry matches. {@code hosts} are the names and addresses of the user's
   * machine.
   */
  boolean matches(String user, List<String> hosts) {
    return entries.stream()
        .anyMatch(entry -> {
          int slashIndex = entry.indexOf('/');
          boolean hasUser =
              entry.contains("@") || (slashIndex > 0 && !NETWORK.matcher(entry).matches());
          String userPattern =
              !hasUser ? "*" : slashIndex < 0 ? entry : entry.substring(0, slashIndex);
          String hostPattern =
              !hasUser ? entry : slashIndex < 0 ? "*" : entry.substring(slashIndex + 1);
          return matchesUser(userPattern.contains("@") ? userPattern : userPattern + "@*", user)
              && hosts.stream().anyMatch(host -> matchesHost(hostPattern, host));
        });
  }

  private static boolean matchesUser(String pattern, String user) {
    int patternAtIndex = pattern.lastIndexOf('@');
    int userAtIndex = user.lastIndexOf('@');
    String name = pattern.substring(0, patternAtIndex);
    // User names are case-sensitive.
    return (name.contains("*")
            ? DelimitedLists.matchesWildcard(name, user.substring(0, userAtIndex))
            : name.equals(user.substring(0, userAtIndex)))
        && DelimitedLists.matchesWildcard(
            pattern.substring(patternAtIndex + 1), user.substring(userAtIndex + 1));
  }

  private static boolean matchesHost(String pattern, String host) {
    Matcher network = NETWORK.matcher(pattern);
    if (!network.matches()) {
      return DelimitedLists.matchesWildcard(pattern, host);
    }
    try {
      byte[] base = InetAddress.ofLiteral(network.group(1)).getAddress();
      byte[] address = InetAddress.ofLiteral(host).getAddress();
      String mask = network.group(2);
      int prefixBits =
          mask.contains(".")
              ? toBigInteger(InetAddress.ofLiteral(mask).getAddress()).bitCount()
              : Integer.parseInt(mask);
      return base.length == address.length
          && toBigInteger(base).xor(toBigInteger(address)).bitLength()
              <= Byte.SIZE * base.length - prefixBits;
    } catch (IllegalArgumentException _) {
      // A host name, which is in no network.
      return false;
    }
  }

  private static BigInteger toBigInteger(byte[] address) {
    return new BigInteger(1, address);
  }
}
