package kuntur.classad;

/** Limits that prevent any expression or ad from hanging or crashing the process that reads it. */
public final class ClassAdLimits {
  /** Brackets, calls, conditionals and prefix operators inside one another. */
  public static final int MAX_NESTING_DEPTH = 400;

  /** Levels in a parsed tree. Chains of {@code &&} or {@code ||} are balanced, so use few. */
  public static final int MAX_TREE_HEIGHT = 1_000;

  /** Bytes in the text of one ad that is read, and characters in one expression. */
  public static final int MAX_TEXT_SIZE = 16 << 20;

  /** Attributes in one ad that is read. */
  public static final int MAX_ATTRIBUTES = 100_000;

  /**
   * Levels of operators, calls and references in one evaluation. This limit also ends reference
   * cycles.
   */
  public static final int MAX_EVALUATION_DEPTH = 1_200;

  /** Steps in one evaluation: a node, a list item, or {@link #CHARACTERS_PER_STEP} of text. */
  public static final int MAX_STEPS = 1_000_000;

  /** The number of characters that a string function or a pattern may process for one step. */
  public static final int CHARACTERS_PER_STEP = 16;

  /** Characters in a string that an evaluation builds. */
  public static final int MAX_STRING_LENGTH = 4 << 20;

  private ClassAdLimits() {}
}
