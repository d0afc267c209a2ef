package kuntur.submit.job;

import java.util.Optional;
import java.util.OptionalLong;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;

/**
 * Parses sizes such as {@code 512}, {@code 2G} and {@code 1.5 GB}. Each unit is 1024 times the
 * previous one.
 */
final class SizeParser {
  static final long KIB = 1L << 10;
  static final long MIB = 1L << 20;

  private static final String UNIT_LETTERS = "kmgt";
  private static final int MAX_DECIMAL_PLACES = 3;

  private SizeParser() {}

  /**
   * Returns the size in units of {@code unitBytes}, rounded up; a number without a suffix is
   * already in that unit. Empty if {@code text} is not a size.
   */
  static OptionalLong parse(String text, long unitBytes) {
    int start = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
    int integerEnd = findDigitsEnd(text, start);
    int end = text.startsWith(".", integerEnd) ? findDigitsEnd(text, integerEnd + 1) : integerEnd;
    String suffix = MacroCharacterClasses.toKey(text.substring(end).trim());
    int power = suffix.isEmpty() ? 0 : UNIT_LETTERS.indexOf(suffix.charAt(0)) + 1;
    boolean isUnit = power > 0 && (suffix.length() == 1 || suffix.substring(1).equals("b"));
    boolean hasDigits = integerEnd > start || end > integerEnd + 1;
    if (!hasDigits || !(suffix.isEmpty() || isUnit)) {
      return OptionalLong.empty();
    }
    double number =
        Double.parseDouble(text.substring(0, Math.min(end, integerEnd + 1 + MAX_DECIMAL_PLACES)));
    double bytes = number * (isUnit ? 1L << (10 * power) : unitBytes);
    return OptionalLong.of(Math.ceilDiv(Math.max(0, (long) bytes), unitBytes));
  }

  /** As {@link #parse}, for a request, which a site may require to carry its unit. */
  static OptionalLong parseRequest(
      JobBuildContext job, Command command, String text, long unitBytes) {
    OptionalLong size = parse(text, unitBytes);
    boolean hasUnit = Character.isLetter(text.charAt(text.length() - 1));
    boolean lacksUnit = size.isPresent() && !hasUnit;
    Optional<String> policy = job.config.getString("SUBMIT_REQUEST_MISSING_UNITS");
    if (lacksUnit && policy.isPresent() && job.macros.peekMacro(command) != null) {
      String cause = "this pool requires a unit on " + command;
      String fix = "write " + text + (unitBytes == MIB ? "MB" : "KB") + " if that is what you mean";
      if (policy.get().equalsIgnoreCase("error")) {
        throw job.createException(command, cause, fix);
      }
      job.addWarning(command, cause, fix);
    }
    if (size.isEmpty()
        && MacroCharacterClasses.isDigit(text.charAt(0))
        && hasUnit
        && text.matches("[\\d.]+ *[a-zA-Z]+")) {
      throw createInvalidSizeException(job, command, text);
    }
    return size;
  }

  static long parsePositiveKib(JobBuildContext job, Command command, String text) {
    long kib = parse(text, KIB).orElse(0);
    if (kib < 1) {
      throw createInvalidSizeException(job, command, text);
    }
    return kib;
  }

  private static RuntimeException createInvalidSizeException(
      JobBuildContext job, Command command, String text) {
    return job.createInvalidValueException(
        command, text, "write a size such as 512M or 4GB; the units are K, M, G and T");
  }

  private static int findDigitsEnd(String text, int from) {
    int end = from;
    while (end < text.length() && MacroCharacterClasses.isDigit(text.charAt(end))) {
      end++;
    }
    return end;
  }
}
