package kuntur.classad.attributes;

/** Attribute names of several types of ad. */
public final class CommonAttributes {
  public static final String CONDOR_PLATFORM = "CondorPlatform";
  public static final String CONDOR_VERSION = "CondorVersion";
  public static final String FILE_SYSTEM_DOMAIN = "FileSystemDomain";
  public static final String MACHINE = "Machine";
  public static final String MY_ADDRESS = "MyAddress";
  public static final String MY_CURRENT_TIME = "MyCurrentTime";
  public static final String MY_TYPE = "MyType";
  public static final String NAME = "Name";
  public static final String RANK = "Rank";
  public static final String REQUIREMENTS = "Requirements";
  public static final String TARGET_TYPE = "TargetType";

  private CommonAttributes() {}
}
