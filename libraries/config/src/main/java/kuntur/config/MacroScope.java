package kuntur.config;

import java.nio.file.Path;
import kuntur.classad.ClassAd;
import org.jspecify.annotations.Nullable;

/** Everything that an expansion can read. */
public interface MacroScope {
  /**
   * Returns the unexpanded value of a macro, or null. {@code key} is normalized by {@code
   * MacroCharacterClasses.toKey}.
   */
  @Nullable String getRawValue(String key);

  @Nullable String getEnvironmentVariable(String name);

  /** Returns a random number from 0 (inclusive) to {@code bound} (exclusive). */
  long nextRandom(long bound);

  /** Returns the directory against which {@code $Ff()} resolves a relative name. */
  Path getWorkingDirectory();

  /** The ad in which functions such as {@code $EVAL()} look up attribute references. */
  default ClassAd getAd() {
    return ClassAd.EMPTY;
  }
}
