package kuntur.config;

import kuntur.classad.FileNames;
import kuntur.config.syntax.MacroCharacterClasses;

/**
 * The {@code $F} functions, whose option letters select parts of a file name and how to quote them.
 */
final class FileNameFunctions {
  private FileNameFunctions() {}

  static boolean isFunction(String function) {
    for (int i = 1; i < function.length(); i++) {
      if ("fpdnxbqawu".indexOf(Character.toLowerCase(function.charAt(i))) < 0) {
        return false;
      }
    }
    return function.startsWith("F");
  }

  static String applyFunction(String function, String value, MacroScope scope) {
    String options = MacroCharacterClasses.toKey(function.substring(1));
    String path = MacroCharacterClasses.unquote(value);
    if (options.contains("f") && !path.startsWith("/")) {
      path =
          FileNames.toString(scope.getWorkingDirectory())
              + "/"
              + (path.startsWith("./") ? path.substring(2) : path);
    }
    if (options.contains("u")) {
      path = path.replace('\\', '/');
    }
    String selected = selectParts(options, path);
    if (options.contains("w")) {
      selected = selected.replace('/', '\\');
    }
    String quote = options.contains("a") ? "'" : "\"";
    return options.contains("q") ? quote + selected + quote : selected;
  }

  private static String selectParts(String options, String path) {
    int nameStart = path.lastIndexOf('/') + 1;
    int dot = path.lastIndexOf('.');
    int extensionStart = dot > nameStart ? dot : path.length();
    boolean includeName = options.contains("n");
    boolean includeExtension = options.contains("x");
    boolean includeDirectory = options.contains("p") || options.contains("d");
    boolean omitSeparator = options.contains("b");
    if (!includeName && !includeExtension) {
      int end = omitSeparator ? Math.max(0, nameStart - 1) : nameStart;
      return includeDirectory
          ? path.substring(Math.min(end, findDirectoryStart(options, path)), end)
          : path;
    }
    if (!includeName && (!includeDirectory || nameStart == 0)) {
      return path.substring(Math.min(path.length(), extensionStart + (omitSeparator ? 1 : 0)));
    }
    return path.substring(
        includeDirectory ? findDirectoryStart(options, path) : nameStart,
        includeExtension ? path.length() : extensionStart);
  }

  /** Each {@code d} option keeps one more trailing directory; with none, all are kept. */
  private static int findDirectoryStart(String options, String path) {
    int slash = options.contains("d") ? path.lastIndexOf('/') : -1;
    for (int i = 0; i < options.length() && slash >= 0; i++) {
      if (options.charAt(i) == 'd') {
        slash = path.lastIndexOf('/', slash - 1);
      }
    }
    return slash + 1;
  }
}
