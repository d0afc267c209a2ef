package kuntur.integration;

import java.nio.file.Path;

/** A copy of the build's {@code dist/}, in a directory whose name contains a space. */
final class Installation {
  static final Path CHECKOUT = Path.of(System.getProperty("kuntur.checkout"));
  static final Path HOME = copyDistribution();

  private Installation() {}

  static Path getProgramPath(String name) {
    return HOME.resolve("bin").resolve(name);
  }

  private static Path copyDistribution() {
    Path home = Path.of(System.getProperty("kuntur.target"), "installed here");
    CommandResult.of(new ProcessBuilder("rm", "-rf", home.toString())).assertSuccess();
    // The start-up caches are valid only while the jars keep their modification times.
    CommandResult.of(
            new ProcessBuilder("cp", "-a", CHECKOUT.resolve("dist").toString(), home.toString()))
        .assertSuccess();
    return home;
  }
}
