package kuntur.cli.security;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kuntur.cedar.security.TokenFiles;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;

/** Lists the claims of a user's tokens, without their signatures. */
public final class TokenListCommand implements CliCommand {
  private String directoryOption = "";

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    new OptionParser(
            "condor_token_list [-dir DIRECTORY]",
            "Shows the tokens that you hold, without their secrets.")
        .valueOption(
            "d|ir",
            "DIRECTORY",
            "read the tokens in this directory",
            value -> directoryOption = value)
        .parseWithoutOperands(arguments);
    Path tokenDirectory =
        directoryOption.isEmpty()
            ? new TokenFiles(Config.load(context.env(), context.workingDirectory()), context.env())
                .getDirectory()
            : context.resolvePath(directoryOption);
    for (TokenFiles.StoredToken storedToken :
        TokenFiles.readTokens(tokenDirectory, context::printError)) {
      context.println(
          "Header: "
              + storedToken.token().getPartJson(0)
              + " Payload: "
              + storedToken.token().getPartJson(1)
              + " File: "
              + storedToken.file());
    }
    return 0;
  }
}
