package kuntur.queue.dispatch;

import java.util.regex.Pattern;

/**
 * Identifies one attempt of one job. A queue's later attempts have higher ids, including across
 * restarts.
 */
record AttemptId(long epoch, long number, String queue) implements Comparable<AttemptId> {
  private static final Pattern ID_PATTERN = Pattern.compile("(\\d{1,18})\\.(\\d{1,18})#(.*)");

  /** Returns the lowest id if {@code text} is malformed. */
  static AttemptId parse(String text) {
    var matcher = ID_PATTERN.matcher(text);
    return matcher.matches()
        ? new AttemptId(
            Long.parseLong(matcher.group(1)), Long.parseLong(matcher.group(2)), matcher.group(3))
        : new AttemptId(0, 0, "");
  }

  /** Returns the id of a parallel job's node. The nodes have consecutive numbers. */
  AttemptId forNode(int index) {
    return new AttemptId(epoch, number + index, queue);
  }

  @Override
  public int compareTo(AttemptId other) {
    return epoch != other.epoch
        ? Long.compare(epoch, other.epoch)
        : Long.compare(number, other.number);
  }

  @Override
  public String toString() {
    return epoch + "." + number + "#" + queue;
  }
}
