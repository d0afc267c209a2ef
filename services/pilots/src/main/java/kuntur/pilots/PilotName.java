package kuntur.pilots;

import java.util.HexFormat;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;

/** A pilot's name in both the backend and the pool, such as {@code small-1a2b3c4d}. */
public record PilotName(String type, String id) {
  static final String TYPE_REGEX = "[a-z][a-z0-9]{0,19}";
  private static final Pattern NAME_PATTERN = Pattern.compile("(" + TYPE_REGEX + ")-([0-9a-f]{8})");
  private static final String MACHINE_SUFFIX = "@pilot";

  static PilotName generateRandom(String type, RandomGenerator random) {
    return new PilotName(type, HexFormat.of().toHexDigits(random.nextInt()));
  }

  /** Parses the name between {@code prefix} and {@code suffix}, if {@code text} has that form. */
  public static Optional<PilotName> parseBetween(String prefix, String text, String suffix) {
    if (!text.startsWith(prefix) || !text.substring(prefix.length()).endsWith(suffix)) {
      return Optional.empty();
    }
    var matcher =
        NAME_PATTERN.matcher(text.substring(prefix.length(), text.length() - suffix.length()));
    return matcher.matches()
        ? Optional.of(new PilotName(matcher.group(1), matcher.group(2)))
        : Optional.empty();
  }

  public static Optional<PilotName> ofMachine(String machine) {
    return parseBetween("", machine, MACHINE_SUFFIX);
  }

  /** Returns the name of the pilot's execute role. */
  public String toMachineName() {
    return this + MACHINE_SUFFIX;
  }

  @Override
  public String toString() {
    return type + "-" + id;
  }
}
