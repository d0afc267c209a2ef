package kuntur.config.knobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Loads this package's text resources. */
public final class KnobResourceLoader {
  private KnobResourceLoader() {}

  public static String[] readLines(String name) {
    // Loading through the module skips a search of the JDK's modules, which would slow every
    // command's startup.
    try (InputStream in =
        KnobResourceLoader.class.getModule().getResourceAsStream("kuntur/config/knobs/" + name)) {
      return new String(requireNonNull(in, name).readAllBytes(), UTF_8).split("\n", -1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
