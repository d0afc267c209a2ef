package kuntur.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.MacroLimits;
import org.jspecify.annotations.Nullable;

/** Replaces macro references by their values. Parsed texts are cached. */
public final class MacroExpander {
  private static final int MAX_CACHED_TEXTS = 10_000;

  /**
   * Literal text and an optional reference after it; {@code key} is set if the reference names a
   * macro.
   */
  private record Segment(
      String literal,
      @Nullable MacroReference reference,
      @Nullable String key,
      @Nullable String defaultValue) {}

  private final MacroScope scope;
  private final Map<String, Segment[]> parseCache = new HashMap<>();
  private int depth;
  private int stepCount;

  public MacroExpander(MacroScope scope) {
    this.scope = scope;
  }

  /** Expands {@code text}, and reports any error at {@code line}. */
  public String expand(String text, LogicalLine line) {
    try {
      return expand(text);
    } catch (MacroException e) {
      throw e.toDiagnosticException(line);
    }
  }

  String expand(String text) {
    if (text.indexOf('$') < 0) {
      return text;
    }
    if (depth == 0) {
      stepCount = 0;
    }
    StringBuilder out = new StringBuilder(text.length() + 16);
    appendExpanded(text, out);
    return out.toString();
  }

  MacroScope getScope() {
    return scope;
  }

  /** The expanded value of a macro, or null if there is no such macro. */
  @Nullable String expandMacro(String name) {
    String value = scope.getRawValue(MacroCharacterClasses.toKey(name));
    return value == null ? null : expand(value);
  }

  private void appendExpanded(String text, StringBuilder out) {
    if (text.indexOf('$') < 0) {
      out.append(text);
      return;
    }
    if (depth == MacroLimits.MAX_MACRO_DEPTH) {
      throw new MacroException(
          "macros refer to each other in a cycle, or more than "
              + MacroLimits.MAX_MACRO_DEPTH
              + " deep",
          "remove a reference from one of them, such as the one that contains \""
              + abbreviate(text)
              + "\"");
    }
    depth++;
    try {
      for (Segment segment : parse(text)) {
        out.append(segment.literal);
        if (segment.reference != null) {
          countStep(out);
          appendReference(segment.reference, segment.key, segment.defaultValue, out);
        }
      }
    } finally {
      depth--;
    }
  }

  private void appendReference(
      MacroReference reference,
      @Nullable String key,
      @Nullable String defaultValue,
      StringBuilder out) {
    if (key != null) {
      appendMacro(key, defaultValue, out);
      return;
    }
    MacroReference inner = new MacroReference(0, 0, reference.function(), expand(reference.body()));
    boolean needsName = reference.function().isEmpty() || reference.function().equals("ENV");
    if (needsName && !inner.isValidMacroReference()) {
      out.append(inner.getSourceText());
    } else if (reference.function().isEmpty()) {
      appendMacro(MacroCharacterClasses.toKey(inner.getName()), inner.getDefaultValue(), out);
    } else {
      out.append(MacroFunctions.evaluateCall(inner, this));
    }
  }

  private void appendMacro(String key, @Nullable String defaultValue, StringBuilder out) {
    String value = key.equals("dollar") ? "$" : scope.getRawValue(key);
    if (value != null && !value.isEmpty()) {
      appendExpanded(value, out);
    } else if (defaultValue != null) {
      appendExpanded(defaultValue, out);
    }
  }

  private void countStep(StringBuilder out) {
    if (++stepCount > MacroLimits.MAX_MACRO_STEPS || out.length() > MacroLimits.MAX_VALUE_LENGTH) {
      throw createTooLargeException();
    }
  }

  static MacroException createTooLargeException() {
    return new MacroException(
        "the value needs more than %d macro references or %d characters"
            .formatted(MacroLimits.MAX_MACRO_STEPS, MacroLimits.MAX_VALUE_LENGTH),
        "look for macros that repeat each other, or move the data into a file");
  }

  private Segment[] parse(String text) {
    Segment[] cached = parseCache.get(text);
    if (cached != null) {
      return cached;
    }
    List<Segment> segments = new ArrayList<>();
    int position = 0;
    for (MacroReference reference = MacroReference.find(text, 0);
        reference != null;
        reference = MacroReference.find(text, position)) {
      boolean isMacroReference =
          reference.function().isEmpty() && reference.isValidMacroReference();
      String literal = text.substring(position, reference.start());
      segments.add(
          new Segment(
              literal,
              reference,
              isMacroReference ? MacroCharacterClasses.toKey(reference.getName()) : null,
              reference.getDefaultValue()));
      position = reference.end();
    }
    segments.add(new Segment(text.substring(position), null, null, null));
    Segment[] result = segments.toArray(new Segment[0]);
    if (parseCache.size() < MAX_CACHED_TEXTS) {
      parseCache.put(text, result);
    }
    return result;
  }

  private static String abbreviate(String text) {
    return text.length() > 60 ? text.substring(0, 60) + "..." : text;
  }
}
