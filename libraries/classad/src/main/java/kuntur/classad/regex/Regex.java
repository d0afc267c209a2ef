package kuntur.classad.regex;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A compiled pattern in PCRE2's syntax. It is immutable; a bounded number are cached. */
public final class Regex {
  /** The longest pattern, in bytes. */
  public static final int MAX_PATTERN_BYTES = 1 << 16;

  private static final int CACHE_SIZE = 512;
  private static final int MAX_CACHED_LENGTH = 1 << 13;
  private static final AtomicReferenceArray<@Nullable Regex> CACHE =
      new AtomicReferenceArray<>(CACHE_SIZE);

  private final String source;
  private final String options;
  private final Pattern pattern;

  /** For each of the source's groups, its number in the translation. */
  private final List<Integer> groupNumbers;

  /** The translation's groups that mark a {@code \K}. */
  private final List<Integer> matchResetGroups;

  private Regex(String source, String options) {
    this.source = source;
    this.options = options;
    PcreTranslator translator = new PcreTranslator(source, options);
    pattern = Pattern.compile(translator.translate(), Pattern.UNIX_LINES);
    groupNumbers = translator.groupNumbers;
    matchResetGroups = translator.matchResetGroups;
  }

  /**
   * Compiles a pattern, or returns null if it is malformed. Options other than i, m, s and x are
   * ignored.
   */
  public static @Nullable Regex compile(String source, String options) {
    int slot = (source.hashCode() * 31 + options.hashCode()) & (CACHE_SIZE - 1);
    Regex cached = CACHE.get(slot);
    if (cached != null && cached.source.equals(source) && cached.options.equals(options)) {
      return cached;
    } else if (source.length() > MAX_PATTERN_BYTES) {
      return null;
    }
    try {
      Regex regex = new Regex(source, options);
      if (source.length() + options.length() <= MAX_CACHED_LENGTH) {
        CACHE.set(slot, regex);
      }
      return regex;
    } catch (IllegalArgumentException _) {
      return null;
    }
  }

  /** Starts a search through a text. */
  public Search startSearch(String subject) {
    return new Search(subject);
  }

  /** Successive matches in one text. */
  public final class Search {
    private final MeteredText text;
    private final Matcher matcher;

    private Search(String subject) {
      text = new MeteredText(subject);
      matcher = pattern.matcher(text).useTransparentBounds(true);
    }

    /**
     * Finds the next match. If the search exceeds {@code budget}, returns false and {@link
     * #getCost} is greater than {@code budget}.
     */
    public boolean find(long budget) {
      text.budget = budget;
      text.cost = 0;
      try {
        return matcher.find();
      } catch (RegexBudgetExceededException | StackOverflowError _) {
        // The JDK's matcher recurses once for each repetition of a group with alternatives.
        text.cost = budget + Integer.MAX_VALUE;
        return false;
      }
    }

    /** Returns the characters read, and choices tried, by the last {@link #find}. */
    public long getCost() {
      return text.cost;
    }

    public int getStart() {
      int start = matcher.start();
      for (int resetGroup : matchResetGroups) {
        start = Math.max(start, matcher.start(resetGroup));
      }
      return Math.min(start, getEnd());
    }

    public int getEnd() {
      return matcher.end();
    }

    /**
     * Returns a group's text, or null if neither it nor any later group participated in the match.
     */
    public @Nullable String getGroup(int number) {
      if (number == 0) {
        return text.subject.substring(getStart(), getEnd());
      }
      for (int laterGroup = number; laterGroup <= groupNumbers.size(); laterGroup++) {
        if (matcher.start(groupNumbers.get(laterGroup - 1)) >= 0) {
          return Objects.requireNonNullElse(matcher.group(groupNumbers.get(number - 1)), "");
        }
      }
      return null;
    }
  }

  private static final class RegexBudgetExceededException extends RuntimeException {
    private static final long serialVersionUID = 1;

    RegexBudgetExceededException() {
      super(null, null, false, false);
    }
  }

  /** Counts the matcher's reads. {@link PcreTranslator#PROBE} makes each choice read the length. */
  private static final class MeteredText implements CharSequence {
    private final String subject;
    private long budget = Long.MAX_VALUE;
    private long cost;

    MeteredText(String subject) {
      this.subject = subject;
    }

    private void incrementCost() {
      if (++cost > budget) {
        throw new RegexBudgetExceededException();
      }
    }

    @Override
    public int length() {
      incrementCost();
      return subject.length();
    }

    @Override
    public char charAt(int index) {
      incrementCost();
      return subject.charAt(index);
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return subject.substring(start, end);
    }

    @Override
    public String toString() {
      return subject;
    }
  }
}
