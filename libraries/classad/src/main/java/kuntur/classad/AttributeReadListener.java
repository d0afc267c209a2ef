package kuntur.classad;

/** Receives the dependencies of one evaluation. The same read may be reported more than once. */
@FunctionalInterface
public interface AttributeReadListener {
  /** One of the two ads, named as the caller of {@link Evaluator} gave them. */
  enum Side {
    MY,
    TARGET
  }

  /**
   * Called when {@code name} is looked up in the ad of {@code side}, whether or not it is defined.
   */
  void onAttributeRead(Side side, AttributeName name);

  /** The ad was used as a value, as in {@code size(TARGET)}, so any attribute may matter. */
  default void onEntireAdRead(Side side) {}

  /** The result depends on the time. */
  default void onClockRead() {}

  /** The result depends on a random number. */
  default void onRandomRead() {}
}
