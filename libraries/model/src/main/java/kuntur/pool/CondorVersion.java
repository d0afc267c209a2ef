package kuntur.pool;

/** The version and platform that Kuntur reports to HTCondor clients. */
public final class CondorVersion {
  public static final String KUNTUR = BuildInfo.VERSION;

  /**
   * Clients choose their protocol by this string, so it starts with the HTCondor release that
   * Kuntur is compatible with.
   */
  public static final String CONDOR =
      "$CondorVersion: 25.7.2 2026-03-16 BuildID: Kuntur-" + KUNTUR + " $";

  public static final String PLATFORM =
      "$CondorPlatform: "
          + ("amd64".equals(System.getProperty("os.arch")) ? "X86_64" : "AARCH64")
          + "-Linux $";

  private CondorVersion() {}
}
