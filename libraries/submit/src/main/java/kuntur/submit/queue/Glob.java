package kuntur.submit.queue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import kuntur.classad.FileNames;
import kuntur.config.ConfigSourceCache;
import kuntur.config.MacroException;
import kuntur.config.syntax.DelimitedLists;

/** Shell file name patterns: {@code *}, {@code ?} and {@code [...]}, in any component of a path. */
final class Glob {
  private Glob() {}

  /**
   * Returns the matching paths, sorted and spelled as in {@code pattern}. A directory's path ends
   * in a slash.
   */
  static List<String> expand(String pattern, ConfigSourceCache sourceCache) {
    List<String> matches = List.of(pattern.startsWith("/") ? "/" : "");
    for (String component : DelimitedLists.split(pattern, "/")) {
      List<String> nextMatches = new ArrayList<>();
      for (String directory : matches) {
        if (directory.isEmpty() || directory.endsWith("/")) {
          for (String name : listMatchingNames(sourceCache.resolve(directory), component)) {
            nextMatches.add(
                directory
                    + name
                    + (Files.isDirectory(sourceCache.resolve(directory + name)) ? "/" : ""));
          }
        }
      }
      matches = nextMatches;
    }
    List<String> sorted = new ArrayList<>(matches);
    sorted.removeIf(name -> pattern.endsWith("/") && !name.endsWith("/"));
    Collections.sort(sorted);
    return sorted;
  }

  private static List<String> listMatchingNames(Path directory, String component) {
    if (!component.contains("*") && !component.contains("?") && !component.contains("[")) {
      return Files.exists(directory.resolve(FileNames.toPath(component)))
          ? List.of(component)
          : List.of();
    }
    Pattern pattern = compile(component);
    List<String> names = new ArrayList<>();
    for (String name : FileNames.listDirectory(directory)) {
      if ((component.startsWith(".") || !name.startsWith(".")) && pattern.matcher(name).matches()) {
        names.add(name);
      }
    }
    return names;
  }

  private static Pattern compile(String component) {
    // Atomic groups match the text between two stars only at its first occurrence, so matching
    // takes polynomial time.
    StringBuilder regex = new StringBuilder("(?>");
    for (int i = 0; i < component.length(); i += Character.charCount(component.codePointAt(i))) {
      char c = component.charAt(i);
      int closeIndex = c == '[' ? component.indexOf(']', i + 2) : -1;
      if (c == '*' || c == '?') {
        regex.append(c == '*' ? ")(?>.*?" : ".");
      } else if (closeIndex > 0) {
        String set = component.substring(i + 1, closeIndex).replaceAll("[\\[\\]&\\\\]", "\\\\$0");
        regex.append('[').append(set.startsWith("!") ? "^" + set.substring(1) : set).append(']');
        i = closeIndex;
      } else {
        regex.append(Pattern.quote(Character.toString(component.codePointAt(i))));
      }
    }
    try {
      return Pattern.compile(regex + "\\z)", Pattern.DOTALL);
    } catch (PatternSyntaxException e) {
      throw new MacroException(
          "\"" + component + "\" is not a file pattern", "check its [ ] ranges");
    }
  }
}
