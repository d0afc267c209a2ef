package kuntur.classad;

import org.jspecify.annotations.Nullable;

/** The function that a call names, resolved once when the call is parsed. */
public final class FunctionBinding {
  private final String name;
  final @Nullable BuiltinFunction builtin;

  private FunctionBinding(String name) {
    this.name = name;
    this.builtin = BuiltinFunction.findByName(name);
  }

  /** Returns the function of this name. Calling an unknown one gives {@code error}. */
  public static FunctionBinding forName(String name) {
    return new FunctionBinding(name);
  }

  /** Returns the name as it was spelt. */
  public String getName() {
    return name;
  }

  /**
   * Returns whether a call depends only on its arguments' values: not on the clock, random numbers,
   * the host, or the arguments' source text.
   */
  public boolean isPure(int argumentCount) {
    return builtin == null || builtin.isPure(argumentCount);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FunctionBinding that
        && builtin == that.builtin
        && name.equalsIgnoreCase(that.name);
  }

  @Override
  public int hashCode() {
    return Bytes.toLowerCase(name).hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
