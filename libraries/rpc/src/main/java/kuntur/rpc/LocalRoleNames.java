package kuntur.rpc;

import java.util.List;

/** The host name and role names of one process. The name of an absent role is empty. */
public record LocalRoleNames(String host, String machine, String queue) {
  public static boolean isLoopback(String name) {
    return List.of("localhost", "127.0.0.1", "[::1]").contains(name);
  }

  public boolean hasRole(String name) {
    return !name.isEmpty() && (machine.equalsIgnoreCase(name) || queue.equalsIgnoreCase(name));
  }

  /** Returns whether {@code name} is the host name or its leading labels. */
  public boolean hasHost(String name) {
    return (host + ".").regionMatches(true, 0, name + ".", 0, name.length() + 1);
  }
}
