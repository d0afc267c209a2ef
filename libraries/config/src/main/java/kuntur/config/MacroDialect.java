package kuntur.config;

import java.util.List;

/**
 * The extensions that configuration files and submit files each make to the common macro language.
 */
public interface MacroDialect extends MacroScope {
  /**
   * Processes {@code line} if it is a statement specific to this dialect, and returns whether it
   * was.
   */
  boolean handleStatement(LogicalLine line, MacroReader reader);

  void assign(Macro macro);

  /** Whether {@code $(referenced)} in the value of {@code assigned} means its earlier value. */
  default boolean isSelfReference(String assigned, String referenced) {
    return assigned.equalsIgnoreCase(referenced);
  }

  /** Returns the statements of {@code use category : name}; throws if there is no such template. */
  String getTemplate(String category, String name);

  /** Returns the mutable list to which warnings are added. */
  List<Diagnostic> getWarnings();

  /** Called before the condition of an {@code if} or {@code elif} is evaluated. */
  default void onCondition(LogicalLine line) {}

  /** Called before an {@code include} reads {@code file}. */
  default void onInclude(String file) {}
}
