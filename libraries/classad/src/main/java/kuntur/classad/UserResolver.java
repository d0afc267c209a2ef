package kuntur.classad;

import java.util.Optional;

/**
 * The data source of {@code userMap()} and {@code userHome()}. The default methods find no user.
 */
public interface UserResolver {
  /** Returns the comma-separated names to which {@code table} maps {@code user}. */
  default Optional<String> mapUser(String table, String user) {
    return Optional.empty();
  }

  /** Returns the home directory of {@code user}. */
  default Optional<String> findHomeDirectory(String user) {
    return Optional.empty();
  }
}
