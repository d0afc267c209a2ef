package kuntur.execute.slot;

import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.VacateMode;
import org.jspecify.annotations.Nullable;

/** The reason for evicting a job, and its urgency. */
public record EvictionRequest(HoldOrEvictReason cause, VacateMode vacateMode) {
  /** Returns the more urgent request, or {@code first} if they are equally urgent. */
  static @Nullable EvictionRequest selectMoreUrgent(
      @Nullable EvictionRequest first, @Nullable EvictionRequest second) {
    return first == null || (second != null && second.vacateMode.compareTo(first.vacateMode) > 0)
        ? second
        : first;
  }
}
