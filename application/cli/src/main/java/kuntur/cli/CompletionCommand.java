package kuntur.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.HelpRequestedException;
import kuntur.cli.framework.OptionParser;

/** Prints a shell completion script, generated from the options that each command declares. */
final class CompletionCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
            "kuntur completion bash | zsh",
            "Prints a script that completes commands and options. Load it with: source <(kuntur completion bash)");
    List<String> operands = parser.parse(arguments);
    if (operands.equals(List.of("zsh"))) {
      context.println(
          "(( $+functions[compdef] )) || { autoload -U compinit && compinit; }\nautoload -U bashcompinit && bashcompinit");
    } else if (!operands.equals(List.of("bash"))) {
      throw parser.createUsageError("name the shell");
    }
    List<String> commandNames = new ArrayList<>(List.of("help"));
    List<String> programNames = new ArrayList<>(List.of("kuntur"));
    StringBuilder cases = new StringBuilder();
    for (ToolRegistry tool : ToolRegistry.values()) {
      commandNames.add(tool.getCommandName());
      if (tool.programName != null) {
        programNames.add(tool.programName);
      }
      cases.append(
          "      %s%s) choices='%s' ;;\n"
              .formatted(
                  tool.getCommandName(),
                  tool.programName == null ? "" : "|" + tool.programName,
                  String.join(" ", getOptionNames(tool, context))));
    }
    context.print(
        """
        _kuntur() {
          local tool=${COMP_WORDS[0]##*/} word=${COMP_WORDS[COMP_CWORD]} choices=
          if [ "$tool" = kuntur ] && [ "$COMP_CWORD" -eq 1 ]; then
            choices='%s'
          elif [ "${word#-}" != "$word" ]; then
            [ "$tool" = kuntur ] && tool=${COMP_WORDS[1]}
            case $tool in
        %s    esac
          fi
          COMPREPLY=($(compgen -W "$choices" -- "$word"))
        }
        complete -o default -F _kuntur %s
        """
            .formatted(String.join(" ", commandNames), cases, String.join(" ", programNames)));
    return 0;
  }

  private static List<String> getOptionNames(ToolRegistry tool, CommandContext context)
      throws IOException {
    try {
      OutputStream nullStream = OutputStream.nullOutputStream();
      tool.createCommand()
          .run(
              new CommandContext(
                  context.env(),
                  context.workingDirectory(),
                  InputStream.nullInputStream(),
                  nullStream,
                  nullStream),
              List.of("-help"));
      return List.of("-help");
    } catch (HelpRequestedException helpException) {
      return helpException.getOptionNames();
    }
  }
}
