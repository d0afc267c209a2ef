package kuntur.config.syntax;

/** Limits that prevent any file from hanging or crashing the process that reads it. */
public final class MacroLimits {
  /** Nesting depth of included files and templates. */
  public static final int MAX_INCLUDE_DEPTH = 20;

  /** Files and templates that one configuration or submit file may include. */
  public static final int MAX_INCLUDES = 10_000;

  /** Nesting depth of macro expansion. */
  public static final int MAX_MACRO_DEPTH = 200;

  /** References followed to expand one value. */
  public static final int MAX_MACRO_STEPS = 100_000;

  /** Characters in one value, as written or expanded. */
  public static final int MAX_VALUE_LENGTH = 4 << 20;

  /** Bytes in one file, or in one command's output. */
  public static final int MAX_FILE_BYTES = 256 << 20;

  private MacroLimits() {}
}
