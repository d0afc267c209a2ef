package kuntur.classad.attributes;

/** Attribute names of daemon ads. */
public final class DaemonAttributes {
  public static final String FAILURE_WEIGHT = "Bad";
  public static final String CLASS_AD_LIFETIME = "ClassAdLifetime";
  public static final String DAEMON_START_TIME = "DaemonStartTime";
  public static final String SUCCESS_WEIGHT = "Good";
  public static final String IS_READY = "IsReady";
  public static final String LAST_HEARD_FROM = "LastHeardFrom";
  public static final String LOG = "Log";
  public static final String NUM_ALIVE = "NumAlive";
  public static final String NUM_DAEMONS = "NumDaemons";
  public static final String NUM_DEAD = "NumDead";
  public static final String NUM_HOLD = "NumHold";
  public static final String NUM_HUNG = "NumHung";
  public static final String NUM_STARTUP = "NumStartup";
  public static final String NUM_USERS = "NumUsers";
  public static final String PID = "Pid";
  public static final String RECORD_NAME = "RecordName";
  public static final String ROLES = "Roles";
  public static final String SCHEDD_IP_ADDR = "ScheddIpAddr";
  public static final String SCORE = "Score";
  public static final String PRIMARY_HOST = "StandsByFor";
  public static final String TOTAL_JOB_ADS = "TotalJobAds";

  /** An attribute that only externally advertised ads have. */
  public static final String UPDATES_TOTAL = "UpdatesTotal";

  private DaemonAttributes() {}
}
