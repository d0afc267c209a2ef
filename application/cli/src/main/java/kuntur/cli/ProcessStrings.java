package kuntur.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.classad.Bytes;

/**
 * This process's arguments and environment, in the escapes of {@link Bytes}. The JVM replaces bytes
 * that are not UTF-8, so strings that have its replacement character are read again from /proc.
 */
final class ProcessStrings {
  private ProcessStrings() {}

  static List<String> getArguments(String[] arguments) {
    if (!hasReplacement(List.of(arguments))) {
      return List.of(arguments);
    }
    List<String> commandLine = readStrings("/proc/self/cmdline");
    return commandLine.subList(commandLine.size() - arguments.length, commandLine.size());
  }

  /** Returns a mutable copy. */
  static Map<String, String> getEnvironment() {
    Map<String, String> environment = new HashMap<>(System.getenv());
    if (hasReplacement(environment.values())) {
      for (String variable : readStrings("/proc/self/environ")) {
        int equals = variable.indexOf('=');
        if (equals > 0) {
          environment.replace(variable.substring(0, equals), variable.substring(equals + 1));
        }
      }
    }
    return environment;
  }

  private static boolean hasReplacement(Iterable<String> strings) {
    for (String string : strings) {
      if (string.indexOf('\uFFFD') >= 0) {
        return true;
      }
    }
    return false;
  }

  private static List<String> readStrings(String file) {
    try {
      byte[] bytes = Files.readAllBytes(Path.of(file));
      return List.of(Bytes.decode(bytes, 0, bytes.length - 1).split("\0", -1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
