package kuntur.submit.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import kuntur.classad.Expr;
import kuntur.classad.FileNames;
import kuntur.classad.References;
import kuntur.config.ConstantParser;
import kuntur.config.LogicalLine;
import kuntur.submit.macro.SubmitEnvironment;
import kuntur.submit.macro.SubmitMacroTable;
import kuntur.submit.macro.WarningSet;

/**
 * The state that all jobs of a submission share, including caches of parsed expressions and file
 * metadata.
 */
public final class SubmissionContext {
  /** The result of {@link #getSizeBytes} for a file that does not exist. */
  static final long MISSING = -1;

  private static final int MAX_CACHE_ENTRIES = 10_000;
  private static final int BYTES_PER_KIB = 1024;

  final SubmitEnvironment submitEnvironment;
  final SubmitMacroTable macros;
  final WarningSet warnings;
  final LinkResolver linkResolver = new LinkResolver();

  private final Map<String, Expr> expressionCache = new HashMap<>();
  private final Map<Expr, Set<String>> namesByExpression = new HashMap<>();
  private final Map<String, Long> sizeCache = new HashMap<>();
  private final Map<String, Boolean> isDirectoryCache = new HashMap<>();

  public SubmissionContext(
      SubmitEnvironment submitEnvironment, SubmitMacroTable macros, WarningSet warnings) {
    this.submitEnvironment = submitEnvironment;
    this.macros = macros;
    this.warnings = warnings;
  }

  Expr parseExpression(String name, String text, LogicalLine line) {
    if (ConstantParser.isDigits(text) && !text.startsWith("0")) {
      return Expr.of(Long.parseLong(text));
    }
    Expr cached = expressionCache.get(text);
    return cached != null
        ? cached
        : putIfCapacity(expressionCache, text, ConstantParser.parseExpression(name, text, line));
  }

  /**
   * Returns the attribute names in {@code expr}, regardless of the ad that they refer to. The set
   * is case-insensitive.
   */
  Set<String> getReferencedNames(Expr expr) {
    Set<String> cached = namesByExpression.get(expr);
    if (cached != null) {
      return cached;
    }
    References references = References.of(expr);
    Set<String> names = new TreeSet<>(references.other());
    names.addAll(references.getInternal());
    return putIfCapacity(namesByExpression, expr, names);
  }

  boolean isDirectory(String path) {
    Boolean cached = isDirectoryCache.get(path);
    return cached != null
        ? cached
        : putIfCapacity(isDirectoryCache, path, Files.isDirectory(FileNames.toPath(path)));
  }

  /**
   * Returns the size of a file, or the total size of a directory's contents, or {@link #MISSING}.
   */
  long getSizeBytes(String path) {
    Long cached = sizeCache.get(path);
    if (cached != null) {
      return cached;
    }
    return putIfCapacity(sizeCache, path, measureBytes(FileNames.toPath(path), true));
  }

  long getSizeKib(String path) {
    return Math.ceilDiv(Math.max(0, getSizeBytes(path)), BYTES_PER_KIB);
  }

  private static long measureBytes(Path file, boolean followsDirectoryLink) {
    BasicFileAttributes attributes;
    try {
      attributes = Files.readAttributes(file, BasicFileAttributes.class);
    } catch (IOException _) {
      return MISSING;
    }
    long total = attributes.isRegularFile() ? attributes.size() : 0;
    if (attributes.isDirectory() && (followsDirectoryLink || !Files.isSymbolicLink(file))) {
      for (String name : FileNames.listDirectory(file)) {
        total += Math.max(0, measureBytes(file.resolve(FileNames.toPath(name)), false));
      }
    }
    return total;
  }

  private static <K, V> V putIfCapacity(Map<K, V> cache, K key, V value) {
    if (cache.size() < MAX_CACHE_ENTRIES) {
      cache.put(key, value);
    }
    return value;
  }
}
