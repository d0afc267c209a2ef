package kuntur.config;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Redacts the password that {@code STORE_URL} may contain from output and environments. */
public final class SecretRedactor {
  public static final String STORE_URL_KNOB = "STORE_URL";
  public static final String REDACTED = "<hidden>";

  private static final Pattern PASSWORD =
      Pattern.compile("(?i)(?<=[?&;]password=|[?&;]sslpassword=)[^&\n]+");
  private static final Pattern REFERENCE = Pattern.compile("\\$\\w*\\(([\\w.]+)");

  private SecretRedactor() {}

  /** Returns {@code text} with any literal password in a JDBC URL redacted. */
  public static String redactPassword(String text) {
    return text.contains("jdbc:") ? PASSWORD.matcher(text).replaceAll(REDACTED) : text;
  }

  /**
   * Returns whether {@code knob} is the URL, is part of its password, or references one of those.
   */
  public static boolean isSecret(Config config, String knob) {
    List<String> passwords =
        PASSWORD
            .matcher(config.getString(STORE_URL_KNOB).orElse(""))
            .results()
            .map(match -> match.group())
            .toList();
    Set<String> secretKnobs = findTransitiveReferences(config, STORE_URL_KNOB);
    secretKnobs.removeIf(name -> {
      String value = config.getString(name).orElse("");
      return value.isEmpty()
          || passwords.stream()
              .noneMatch(password -> password.contains(value) || value.contains(password));
    });
    secretKnobs.add(STORE_URL_KNOB);
    return findTransitiveReferences(config, knob).stream()
        .anyMatch(name ->
            secretKnobs.contains(name)
                || secretKnobs.contains(name.substring(name.indexOf('.') + 1)));
  }

  /** Returns {@code knob} and every knob that its value references, transitively. */
  private static Set<String> findTransitiveReferences(Config config, String knob) {
    Set<String> visited = new HashSet<>();
    Deque<String> pending = new ArrayDeque<>(List.of(knob));
    while (!pending.isEmpty()) {
      String name = pending.pop().toUpperCase(Locale.ROOT);
      if (visited.add(name)) {
        REFERENCE
            .matcher(config.findDefinition(name).map(Macro::value).orElse(""))
            .results()
            .forEach(reference -> pending.add(reference.group(1)));
      }
    }
    return visited;
  }

  /** Returns a copy of {@code env} without the variables that set a secret knob. */
  public static Map<String, String> removeSecretVariables(Map<String, String> env, Config config) {
    Map<String, String> filtered = new HashMap<>(env);
    filtered
        .keySet()
        .removeIf(name ->
            name.matches("(?i)_CONDOR_[\\w.]+")
                && isSecret(config, name.substring("_CONDOR_".length())));
    return filtered;
  }
}
