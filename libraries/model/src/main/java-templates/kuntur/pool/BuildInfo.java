package kuntur.pool;

/** Values that Maven substitutes at build time. */
final class BuildInfo {
  static final String VERSION = "${project.version}";

  private BuildInfo() {}
}
