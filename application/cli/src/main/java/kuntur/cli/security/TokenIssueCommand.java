package kuntur.cli.security;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.cedar.security.SigningKeys;
import kuntur.cedar.security.TokenFiles;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.config.Config;

/** Creates a token with a local signing key, or requests one from the pool. */
public final class TokenIssueCommand implements CliCommand {
  private final boolean signsLocally;
  private final List<String> authorizations = new ArrayList<>();
  private String identity = "";
  private String keyName = SigningKeys.POOL_KEY_NAME;
  private String tokenFileName = "";
  private long lifetimeSeconds = -1;

  public TokenIssueCommand(boolean signsLocally) {
    this.signsLocally = signsLocally;
  }

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        signsLocally
            ? new OptionParser(
                    "condor_token_create -identity USER[@DOMAIN] [OPTION...]",
                    "Creates a token with which USER can access this pool from another machine.")
                .valueOption(
                    "i|dentity", "USER[@DOMAIN]", "the token's subject", value -> identity = value)
                .valueOption(
                    "k|ey", "NAME", "the signing key, if not POOL", value -> keyName = value)
            : new OptionParser(
                    "condor_token_fetch [OPTION...]",
                    "Requests a token with which you can access this pool from another machine.")
                .valueOption("p|ool", "HOST[:PORT]", "the pool's manager", poolOptions::addPool);
    parser
        .valueOption(
            "a|uthz", "RIGHT", "limit it to READ, WRITE or ADMINISTRATOR", authorizations::add)
        .option(
            "l|ifetime",
            "SECONDS",
            "the time until it expires",
            cursor -> lifetimeSeconds = cursor.nextInt())
        .valueOption(
            "t|oken",
            "NAME",
            "save it in your token directory, instead of printing it",
            value -> tokenFileName = value)
        .parseWithoutOperands(arguments);
    Config config = poolOptions.getConfig();
    if (signsLocally && identity.isEmpty()) {
      throw parser.createUsageError("specify the token's subject with -identity");
    }
    String token =
        signsLocally
            ? new SigningKeys(config)
                .issueToken(
                    identity.contains("@")
                        ? identity
                        : identity + "@" + config.expand("$(UID_DOMAIN)"),
                    keyName,
                    authorizations,
                    lifetimeSeconds)
                .toSecretString()
            : poolOptions.connectToPool().fetchToken(authorizations, lifetimeSeconds);
    if (tokenFileName.isEmpty()) {
      context.println(token);
    } else {
      new TokenFiles(config, context.env()).saveToken(tokenFileName, token);
    }
    return 0;
  }
}
