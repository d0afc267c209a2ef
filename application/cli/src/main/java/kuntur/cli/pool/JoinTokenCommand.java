package kuntur.cli.pool;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import kuntur.cedar.PoolClient;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;

/** Creates, lists and revokes the tokens by which machines join. */
public final class JoinTokenCommand implements CliCommand {
  static final Duration DEFAULT_LIFETIME = Duration.ofDays(1);
  private static final Pattern DURATION_PATTERN = Pattern.compile("(\\d{1,9})([smhd]?)");

  private Duration lifetime = DEFAULT_LIFETIME;
  private boolean admitsQueues = true;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
                "kuntur token create [OPTION...] | list | revoke ID",
                "Manages the tokens by which machines join. Revoking one does not affect those that have joined.")
            .valueOption(
                "l|ifetime",
                "TIME",
                "how long it is valid, such as 30m, 12h or 7d (1d)",
                text -> lifetime = parseDuration(text))
            .flag("e|xecute-only", "admit no queues", () -> admitsQueues = false);
    List<String> operands = parser.parse(arguments);
    PoolClient pool = new PoolOptions(context).connect();
    if (operands.equals(List.of("create"))) {
      context.println(createJoinCommand(pool, lifetime, admitsQueues));
    } else if (operands.equals(List.of("list"))) {
      List<ClassAd> tokens = pool.getMembershipClient().listTokens();
      context.println("%-9s %-21s %s".formatted("ID", "EXPIRES", "ADMITS"));
      for (ClassAd token : tokens) {
        context.println(
            "%-9s %-21s %s"
                .formatted(
                    token.getString(MachineAttributes.ID, ""),
                    Instant.ofEpochSecond(token.getLong(ProtocolAttributes.EXPIRES, 0)),
                    formatAdmittedRoles(token)));
      }
    } else if (operands.size() == 2 && operands.getFirst().equals("revoke")) {
      // A complete token starts with its id.
      String id = operands.getLast().replaceFirst("\\..*", "");
      pool.getMembershipClient().revokeToken(id);
      context.println("Revoked token " + id + ".");
    } else {
      throw parser.createUsageError("expected create, list, or revoke and a token's id");
    }
    return 0;
  }

  private static String formatAdmittedRoles(ClassAd token) {
    String restrictedName = token.getString(ProtocolAttributes.ONLY_FOR, "");
    return token.getBoolean(ProtocolAttributes.ADMITS_QUEUES, false)
        ? "execute,queue"
        : restrictedName.isEmpty() ? "execute" : restrictedName;
  }

  static String createJoinCommand(PoolClient pool, Duration lifetime, boolean admitsQueues)
      throws IOException {
    ClassAd token = pool.getMembershipClient().createToken(lifetime, admitsQueues);
    return "kuntur join "
        + token.getString(ProtocolAttributes.ADDRESS, "")
        + " "
        + token.getString(ProtocolAttributes.TOKEN, "");
  }

  static Duration parseDuration(String text) {
    var matcher = DURATION_PATTERN.matcher(text);
    if (!matcher.matches()) {
      throw new CommandException(
          "\"" + text + "\" is not a duration; write one such as 90s, 30m, 12h or 7d");
    }
    long count = Long.parseLong(matcher.group(1));
    return switch (matcher.group(2)) {
      case "d" -> Duration.ofDays(count);
      case "h" -> Duration.ofHours(count);
      case "m" -> Duration.ofMinutes(count);
      default -> Duration.ofSeconds(count);
    };
  }
}
