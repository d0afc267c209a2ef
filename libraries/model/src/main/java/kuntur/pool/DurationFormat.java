package kuntur.pool;

/** Formats durations as HTCondor's tools do. */
public final class DurationFormat {
  private DurationFormat() {}

  /** Formats a duration as in {@code 1+02:03:04}. */
  public static String formatSeconds(long seconds) {
    StringBuilder text = new StringBuilder().append(seconds / 86_400);
    long[] parts = {seconds / 3600 % 24, seconds / 60 % 60, seconds % 60};
    for (int i = 0; i < parts.length; i++) {
      text.append(i == 0 ? '+' : ':').append(parts[i] / 10).append(parts[i] % 10);
    }
    return text.toString();
  }
}
