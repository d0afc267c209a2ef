package kuntur.cli.pool;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import kuntur.cedar.PoolClient;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.cli.output.TextFormatting;

/** {@code kuntur web}: starts the pool's web server, and prints a login link or a token for it. */
public final class WebCommand implements CliCommand {
  private Duration lifetime = Duration.ofDays(7);
  private boolean printTokenOnly;
  private boolean isReadOnly;
  private boolean shouldRevoke;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    new OptionParser(
            "kuntur web [OPTION...]",
            "Prints a link to the pool's web page. Whoever has the link can act as you.")
        .flag("t|oken", "print only the token, for REST or Prometheus", () -> printTokenOnly = true)
        .valueOption(
            "l|ifetime",
            "TIME",
            "how long it is valid, such as 30m, 12h or 365d (7d)",
            text -> lifetime = JoinTokenCommand.parseDuration(text))
        .flag("rea|d-only", "deny changes, and access to job output", () -> isReadOnly = true)
        .flag("rev|oke", "revoke all your links and tokens", () -> shouldRevoke = true)
        .parseWithoutOperands(arguments);
    PoolClient pool = new PoolOptions(context).connect();
    if (shouldRevoke) {
      long revokedCount =
          pool.exchangeAds(ServiceType.MASTER, CommandCodes.WEB_LOGOUT, ClassAd.EMPTY)
              .getLong(ProtocolAttributes.REVOKED, 0);
      context.println("Revoked " + TextFormatting.formatCountWithNoun(revokedCount, "token") + ".");
    } else {
      ClassAd login =
          pool.exchangeAds(
              ServiceType.MASTER,
              CommandCodes.WEB_LOGIN,
              ClassAd.EMPTY
                  .with(ProtocolAttributes.LIFETIME, lifetime.toSeconds())
                  .with(ProtocolAttributes.READ_ONLY, isReadOnly));
      context.println(
          (printTokenOnly ? "" : login.getString(ProtocolAttributes.URL, "") + "?token=")
              + login.getString(ProtocolAttributes.TOKEN, ""));
    }
    return 0;
  }
}
