package kuntur.cli.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.cedar.security.KeyFiles;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;
import kuntur.pool.RoleNames;
import kuntur.rpc.RpcSettings;
import kuntur.rpc.membership.JoinProtocol;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.JoinToken;
import kuntur.rpc.tls.MembershipRegistry;
import kuntur.rpc.tls.TlsCredentials;
import kuntur.rpc.transport.HostPort;

/** {@code kuntur join}: adds this machine to an existing pool. */
public final class JoinCommand implements CliCommand {
  private static final long POLL_INTERVAL_NANOS = 50_000_000;
  private static final int MAX_POLLS = 600;
  private static final int MAX_TOKEN_BYTES = 256;

  private boolean hasExecuteRole;
  private boolean hasQueueRole;
  private String name = "";

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
                "kuntur join [OPTION...] ADDRESS TOKEN",
                "Adds this machine to a pool, and starts its roles. A TOKEN of - is read from standard input.")
            .flag(
                "e|xecute",
                "run jobs here (the default, unless DAEMON_LIST specifies otherwise)",
                () -> hasExecuteRole = true)
            .flag("q|ueue", "run a queue on this machine", () -> hasQueueRole = true)
            .valueOption("n|ame", "NAME", "join under the name NAME@HOST", text -> name = text);
    List<String> operands = parser.parse(arguments);
    if (operands.size() != 2) {
      throw parser.createUsageError("give the address and the token that kuntur init printed");
    } else if (!name.matches("[\\w.@-]*")) {
      throw parser.createUsageError("a name is made of letters, digits and ._@-");
    }
    JoinToken token =
        JoinToken.parse(
            operands.getLast().equals("-")
                ? new String(context.openInput("-").readNBytes(MAX_TOKEN_BYTES), UTF_8)
                : operands.getLast());
    ConfigFileAppender appender = new ConfigFileAppender(context);
    HostPort manager =
        HostPort.parse(
            operands.getFirst(), RpcSettings.from(appender.getOriginalConfig()).managerPort());
    requireJoinable(appender.getOriginalConfig());
    appender.setManager(manager);
    appender.setPort(manager.port());
    MembershipRegistry.RequestedNames joinRequest = createJoinRequest(appender);
    appender.requireWritable();
    KeyFiles.createKeyDirectory(RpcSettings.getCredentialsDirectory(appender.getOriginalConfig()));
    CertificateIdentity identity =
        JoinProtocol.joinPool(
                manager,
                token,
                joinRequest,
                RpcSettings.getCredentialsDirectory(appender.getOriginalConfig()))
            .identity();
    if (!identity.machine().equals(joinRequest.machine())) {
      appender.setKnob("STARTD_NAME", identity.machine());
    }
    if (!identity.queue().equals(joinRequest.queue())) {
      appender.setKnob("SCHEDD_NAME", identity.queue());
    }
    Config config = appender.save("kuntur join");
    PoolLauncher.ensureRunning(context, config);
    awaitAds(PoolClient.forLocalPool(config), identity, config);
    context.println(
        "This machine has joined the pool at " + manager + " as " + identity.getName() + ".");
    return 0;
  }

  private static void requireJoinable(Config config) throws IOException {
    Path credentialsDirectory = RpcSettings.getCredentialsDirectory(config);
    if (RpcSettings.hasCredentials(config)
        && TlsCredentials.load(credentialsDirectory).identity().isManager()) {
      throw new CommandException(
          "this machine is a pool's manager. Run kuntur join on another, or with another CONDOR_CONFIG and LOCAL_DIR");
    } else if (PoolLauncher.findMasterAd(PoolClient.forLocalPool(config)).isPresent()) {
      throw new CommandException(
          "this machine's roles are running. Stop them first with: kuntur down");
    }
  }

  private MembershipRegistry.RequestedNames createJoinRequest(ConfigFileAppender appender) {
    Set<String> configuredDaemons =
        NameLists.toCaseInsensitiveSet(appender.getOriginalConfig().getList("DAEMON_LIST"));
    boolean listsManager =
        configuredDaemons.contains("COLLECTOR") || configuredDaemons.contains("NEGOTIATOR");
    if (!hasExecuteRole && !hasQueueRole) {
      hasQueueRole = !listsManager && configuredDaemons.contains("SCHEDD");
      hasExecuteRole = !hasQueueRole || configuredDaemons.contains("STARTD");
    }
    if (listsManager
        || hasQueueRole != configuredDaemons.contains("SCHEDD")
        || hasExecuteRole != configuredDaemons.contains("STARTD")) {
      appender.setKnob(
          "DAEMON_LIST",
          "MASTER" + (hasQueueRole ? " SCHEDD" : "") + (hasExecuteRole ? " STARTD" : ""));
    }
    if (!name.isEmpty() && hasExecuteRole) {
      appender.setKnob("STARTD_NAME", name);
    }
    if (!name.isEmpty() && hasQueueRole) {
      appender.setKnob("SCHEDD_NAME", name);
    }
    Config config = appender.previewConfig();
    String machineName =
        hasExecuteRole ? RoleNames.getMachineName(config.forSubsystem("STARTD")) : "";
    String queueName = hasQueueRole ? RoleNames.getQueueName(config.forSubsystem("SCHEDD")) : "";
    return new MembershipRegistry.RequestedNames(
        machineName,
        queueName,
        Stream.of(machineName, queueName)
            .allMatch(requestedName ->
                requestedName.isEmpty() || requestedName.equals(RoleNames.getHostName(config))));
  }

  /** Waits until the manager has this machine's ads, so that the user's next command finds them. */
  private static void awaitAds(PoolClient pool, CertificateIdentity identity, Config config)
      throws IOException {
    String lastError = "the manager has no ad for it";
    for (int pollCount = 0; pollCount < MAX_POLLS; pollCount++) {
      try {
        if ((identity.machine().isEmpty() || hasAd(pool, "Machine", "slot1@" + identity.machine()))
            && (identity.queue().isEmpty() || hasAd(pool, "Scheduler", identity.queue()))) {
          return;
        }
      } catch (Refusal e) {
        lastError = e.getMessage();
      }
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
    }
    throw new CommandException(
        "this machine has joined and keeps trying, but "
            + lastError
            + ". See "
            + config.getPath("MASTER_LOG"));
  }

  private static boolean hasAd(PoolClient pool, String adType, String adName) throws IOException {
    List<ClassAd> matches = new ArrayList<>();
    pool.manager()
        .query(
            adType,
            Query.where(
                    new Expr.Binary(
                        BinaryOp.EQUAL, Expr.ofAttribute(CommonAttributes.NAME), Expr.of(adName)))
                .select(List.of("Name")),
            matches::add);
    return !matches.isEmpty();
  }
}
