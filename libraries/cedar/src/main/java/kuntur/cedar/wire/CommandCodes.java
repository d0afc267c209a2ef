package kuntur.cedar.wire;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kuntur.pool.AccessLevel;

/** CEDAR command codes. Those from 70000 are Kuntur's extensions. */
public final class CommandCodes {
  public static final int QUERY_STARTD_ADS = 5;
  public static final int QUERY_ANY_ADS = 48;
  public static final int QUERY_NEGOTIATOR_ADS = 50;
  public static final int QUERY_MULTIPLE_ADS = 53;
  public static final int SHARED_PORT_CONNECT = 75;
  public static final int QUERY_ACCOUNTING_ADS = 78;
  public static final int RESCHEDULE = 421;
  public static final int VACATE_ALL_CLAIMS = 447;
  public static final int SET_PRIORITY = 449;
  public static final int GET_PRIORITIES = 451;
  public static final int RESTART = 453;
  public static final int ROLES_OFF = 454;
  public static final int ROLES_ON = 455;
  public static final int MASTER_OFF = 456;
  public static final int RESET_USAGE = 458;
  public static final int SET_PRIORITY_FACTOR = 459;
  public static final int RESET_ALL_USAGE = 460;
  public static final int ROLES_OFF_FAST = 461;
  public static final int MASTER_OFF_FAST = 462;
  public static final int GET_CLAIMED_SLOTS = 463;
  public static final int VACATE_CLAIM = 465;
  public static final int ROLE_OFF = 467;
  public static final int ROLE_OFF_FAST = 468;
  public static final int ROLE_ON = 469;
  public static final int VACATE_ALL_FAST = 474;
  public static final int VACATE_CLAIM_FAST = 475;
  public static final int ACT_ON_JOBS = 478;
  public static final int DELETE_USER = 482;
  public static final int ROLE_OFF_PEACEFUL = 483;
  public static final int ROLES_OFF_PEACEFUL = 484;
  public static final int RESTART_PEACEFUL = 485;
  public static final int SPOOL_FILES = 488;
  public static final int FETCH_FILES = 489;
  public static final int SET_ACCUMULATED_USAGE = 494;
  public static final int DRAIN_JOBS = 512;
  public static final int CANCEL_DRAIN_JOBS = 513;
  public static final int GET_PRIORITIES_ROLLED_UP = 514;
  public static final int QUERY_HISTORY = 515;
  public static final int QUERY_JOB_ADS = 516;
  public static final int QUERY_JOB_ADS_WITH_AUTH = 519;
  public static final int SET_CEILING = 525;
  public static final int SET_FLOOR = 530;
  public static final int MACHINE_AD_COMMAND = 1000;
  public static final int READ_QUEUE = 1111;
  public static final int MANAGE_QUEUE = 1112;
  public static final int OFF_GRACEFUL = 60005;
  public static final int OFF_FAST = 60006;
  public static final int CONFIG_VALUE = 60007;
  public static final int PLAIN_CONFIG_VALUE = 457;
  public static final int AUTHENTICATE = 60010;
  public static final int NOP = 60011;
  public static final int RECONFIG = 60012;
  public static final int OFF_PEACEFUL = 60015;
  public static final int SECURITY_QUERY = 60040;
  public static final int QUERY_READY = 60044;
  public static final int QUERY_INSTANCE = 60045;
  public static final int FETCH_TOKEN = 60046;

  /** Returns an ad that describes the process, once its slots are in the pool. */
  public static final int QUERY_PROCESS_AD = 70002;

  public static final int RUN_SCRIPT = 70003;

  /** Analyzes why a job does or does not match the pool's slots. */
  public static final int ANALYZE_JOB = 70004;

  /** Reads a chunk of a running job's file. */
  public static final int PEEK = 70022;

  /** Stops, starts or restarts roles. */
  public static final int SWITCH_ROLES = 70020;

  /** Creates a join token. This and the next four commands manage join tokens and pool members. */
  public static final int CREATE_TOKEN = 70021;

  public static final int LIST_TOKENS = 70026;
  public static final int REVOKE_TOKEN = 70023;
  public static final int LIST_MEMBERS = 70024;
  public static final int REVOKE_MEMBER = 70025;

  /**
   * Starts the web server and issues the caller a token for it. {@link #WEB_LOGOUT} revokes all of
   * the caller's tokens.
   */
  public static final int WEB_LOGIN = 70040;

  public static final int WEB_LOGOUT = 70041;

  /**
   * Returns batch summaries from incrementally maintained counts. The next two monitoring queries
   * return job state changes, and the data behind a machine's reliability score.
   */
  public static final int QUERY_BATCHES = 70042;

  public static final int QUERY_CHANGES = 70043;
  public static final int QUERY_MACHINE_RECORD = 70044;

  /** The calls within {@link #MANAGE_QUEUE}. */
  public static final int NEW_CLUSTER = 10002;

  public static final int NEW_PROC = 10003;
  public static final int DESTROY_CLUSTER = 10004;
  public static final int SET_ATTRIBUTE = 10006;
  public static final int COMMIT = 10007;
  public static final int GET_REAL = 10008;
  public static final int GET_INTEGER = 10009;
  public static final int GET_STRING = 10010;
  public static final int GET_EXPRESSION = 10011;
  public static final int DELETE_ATTRIBUTE = 10012;
  public static final int GET_NEXT_JOB = 10013;
  public static final int GET_JOB = 10018;
  public static final int GET_JOB_BY_CONSTRAINT = 10019;
  public static final int GET_NEXT_JOB_BY_CONSTRAINT = 10020;
  public static final int SET_BY_CONSTRAINT = 10021;
  public static final int BEGIN = 10023;
  public static final int ABORT = 10024;
  public static final int GET_ALL_JOBS = 10026;
  public static final int SET_ATTRIBUTE_WITH_FLAGS = 10027;
  public static final int CLOSE = 10028;
  public static final int SET_EFFECTIVE_OWNER = 10030;
  public static final int COMMIT_WITH_FLAGS = 10031;
  public static final int SET_BY_CONSTRAINT_WITH_FLAGS = 10032;
  public static final int GET_CAPABILITIES = 10036;
  public static final int SET_FACTORY = 10037;
  public static final int SEND_ITEMS = 10039;

  /**
   * Sends a complete ad with no response, whereas HTCondor's calls need a round trip for each job.
   */
  public static final int CLUSTER_AD = 70101;

  public static final int JOB_AD = 70102;

  /** The flags of an edit. */
  public static final int FLAG_NO_ACK = 1 << 1;

  public static final int FLAG_ONLY_MY_JOBS = 1 << 4;
  public static final int FLAG_DRY_RUN = 1 << 5;

  /** No-op commands, each of which requires one access level. */
  public static final Map<AccessLevel, Integer> PING_BY_LEVEL =
      Map.of(AccessLevel.READ, 60020, AccessLevel.WRITE, 60021, AccessLevel.ADMINISTER, 60023);

  /** The query for each {@code MyType} of ad. */
  public static final Map<String, Integer> QUERY_BY_TYPE =
      Map.ofEntries(
          Map.entry("Machine", QUERY_STARTD_ADS),
          Map.entry("Scheduler", 6),
          Map.entry("DaemonMaster", 7),
          Map.entry("Submitter", 12),
          Map.entry("Collector", 20),
          Map.entry("Any", QUERY_ANY_ADS),
          Map.entry("Negotiator", 50),
          Map.entry("Generic", 74),
          Map.entry("License", 43),
          Map.entry("Storage", 46),
          Map.entry("Grid", 71),
          Map.entry("Accounting", QUERY_ACCOUNTING_ADS));

  /**
   * The commands that may be sent with only a session id, which travels unencrypted. Each does
   * nothing until an encrypted request arrives, so knowing the id is of no use to an attacker.
   */
  public static final List<Integer> RESUMABLE =
      Stream.of(
              QUERY_BY_TYPE.values(),
              PING_BY_LEVEL.values(),
              List.of(
                  QUERY_MULTIPLE_ADS,
                  AdvertisedAdType.GENERIC.updateCommand,
                  RESCHEDULE,
                  ACT_ON_JOBS,
                  SPOOL_FILES,
                  FETCH_FILES,
                  QUERY_HISTORY,
                  QUERY_JOB_ADS,
                  QUERY_JOB_ADS_WITH_AUTH,
                  READ_QUEUE,
                  MANAGE_QUEUE,
                  CONFIG_VALUE,
                  PLAIN_CONFIG_VALUE,
                  NOP,
                  SECURITY_QUERY))
          .flatMap(Collection::stream)
          .toList();

  private CommandCodes() {}
}
