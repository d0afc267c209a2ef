package kuntur.config;

import kuntur.config.syntax.MacroCharacterClasses;

/**
 * A statement split at its operator: {@code name [qualifier] operator value}.
 *
 * @param operator {@code =}, {@code :} or {@code @=}; empty if the line has none
 */
public record ParsedStatement(String name, String qualifier, String operator, String value) {
  public static ParsedStatement of(LogicalLine line) {
    String text = line.text();
    int operatorIndex = 0;
    while (operatorIndex < text.length()
        && text.charAt(operatorIndex) != '='
        && text.charAt(operatorIndex) != ':') {
      operatorIndex =
          Math.max(
                  operatorIndex,
                  text.startsWith("$(", operatorIndex)
                      ? MacroCharacterClasses.findClosingParenthesis(text, operatorIndex + 1)
                      : operatorIndex)
              + 1;
    }
    boolean isHeredoc = text.startsWith("@=", operatorIndex - 1);
    String leftSide = text.substring(0, isHeredoc ? operatorIndex - 1 : operatorIndex);
    int nameEnd = MacroCharacterClasses.findTokenEnd(leftSide);
    int valueStart = Math.min(operatorIndex + 1, text.length());
    return new ParsedStatement(
        leftSide.substring(0, nameEnd),
        leftSide.substring(nameEnd).trim(),
        isHeredoc ? "@=" : text.substring(operatorIndex, valueStart),
        text.substring(valueStart).trim());
  }

  /** {@code use}, {@code include}, {@code error} or {@code warning}; empty for other lines. */
  public String getKeyword() {
    if (!operator.equals(":")) {
      return "";
    }
    String candidate = MacroCharacterClasses.toKey(name.startsWith("@") ? name.substring(1) : name);
    return switch (candidate) {
      case "use", "include", "error", "warning" -> candidate;
      default -> "";
    };
  }
}
