package kuntur.cli.pool;

import java.io.IOException;
import java.util.List;
import kuntur.cedar.MembershipClient;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;

/** Lists and revokes the machines that have joined. */
public final class MachineCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
            "kuntur machine list | revoke NAME",
            "Manages the machines that have joined. A revoked one is disconnected at once, and its name is free again.");
    List<String> operands = parser.parse(arguments);
    MembershipClient membersClient = new PoolOptions(context).connect().getMembershipClient();
    if (operands.equals(List.of("list"))) {
      printMembers(context, membersClient.listMembers());
    } else if (operands.size() == 2 && operands.getFirst().equals("revoke")) {
      membersClient.revokeMember(operands.getLast());
      context.println("Revoked " + operands.getLast() + ".");
    } else {
      throw parser.createUsageError("expected list, or revoke and a machine's name");
    }
    return 0;
  }

  private static void printMembers(CommandContext context, List<ClassAd> members) {
    int nameWidth =
        members.stream()
            .mapToInt(member -> member.getString(CommonAttributes.NAME, "").length())
            .reduce("NAME".length(), Math::max);
    String rowFormat = "%-" + nameWidth + "s  %-13s  %s";
    context.println(rowFormat.formatted("NAME", "ROLES", "LINKED FROM"));
    for (ClassAd member : members) {
      String roles =
          member.getString(ProtocolAttributes.QUEUE, "").isEmpty()
              ? "execute"
              : member.getString(CommonAttributes.MACHINE, "").isEmpty()
                  ? "queue"
                  : "execute,queue";
      String address = member.getString(ProtocolAttributes.ADDRESS, "");
      context.println(
          rowFormat.formatted(
              member.getString(CommonAttributes.NAME, ""),
              roles,
              address.isEmpty() ? "down" : address));
    }
  }
}
