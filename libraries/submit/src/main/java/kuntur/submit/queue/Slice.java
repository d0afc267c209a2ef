package kuntur.submit.queue;

import kuntur.config.MacroException;

/** Python's {@code [start:end:step]}, except that {@code [n]} means from item n on. */
public record Slice(int start, int end, int step) {
  static final Slice ALL = new Slice(0, Integer.MAX_VALUE, 1);

  /** Whether the text between the brackets is meant as a slice, and not as a pattern. */
  static boolean isSliceSyntax(String text) {
    return text.contains(":") || text.matches(" *-?\\d* *");
  }

  static Slice parse(String text) {
    String[] parts = text.split(":", -1);
    try {
      Slice slice =
          new Slice(
              parsePart(parts, 0, 0),
              parsePart(parts, 1, Integer.MAX_VALUE),
              parsePart(parts, 2, 1));
      if (parts.length <= 3 && slice.step > 0) {
        return slice;
      }
    } catch (NumberFormatException _) {
      // Reported below, along with the other slice errors.
    }
    throw new MacroException(
        "[" + text + "] is not a slice",
        "write [start:end:step] with whole numbers and a step above 0");
  }

  public boolean isSelected(int index, int itemCount) {
    long first = resolveBound(start, itemCount);
    return index >= first && index < resolveBound(end, itemCount) && (index - first) % step == 0;
  }

  /** Returns how many of {@code itemCount} items the slice selects. */
  public int countSelected(int itemCount) {
    long span = resolveBound(end, itemCount) - resolveBound(start, itemCount);
    return (int) Math.max(0, Math.ceilDiv(span, step));
  }

  private static long resolveBound(int bound, int itemCount) {
    return Math.clamp(bound < 0 ? (long) itemCount + bound : bound, 0, itemCount);
  }

  private static int parsePart(String[] parts, int index, int defaultValue) {
    return index >= parts.length || parts[index].isBlank()
        ? defaultValue
        : Integer.parseInt(parts[index].trim());
  }
}
