package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import kuntur.config.syntax.DelimitedLists;

/**
 * A network namespace for each machine, joined by a veth pair to a bridge in another namespace.
 * Nothing outside the namespaces changes, and each is destroyed when its process exits.
 */
final class VirtualNetwork implements AutoCloseable {
  private static final String UID = runCommand(List.of("id", "-u"));
  private static final boolean IS_ROOT = UID.equals("0");
  private static final List<String> UNSHARE =
      IS_ROOT ? List.of("unshare", "--net") : List.of("unshare", "--map-root-user", "--net");

  private final List<Process> namespaceProcesses = new ArrayList<>();
  private final Process bridgeProcess = startNamespaceProcess(UNSHARE);

  VirtualNetwork() throws IOException {
    runIpCommands(bridgeProcess, "link add name switch type bridge", "link set switch up");
  }

  static boolean isSupported() {
    return CommandResult.of(
                new ProcessBuilder(
                    "sh",
                    "-c",
                    String.join(" ", UNSHARE)
                        + " sh -c 'ip link add name one type bridge && ip link add name two type veth' && command -v nsenter"))
            .exitStatus()
        == 0;
  }

  static String getAddress(int machineIndex) {
    return "10.77.0." + (machineIndex + 1);
  }

  /**
   * Creates a machine's namespace, and returns the command prefix that runs a program in it as this
   * user.
   */
  List<String> addMachine(int machineIndex) throws IOException {
    Process machine =
        startNamespaceProcess(
            concatenate(getNsenterCommand(bridgeProcess), List.of("unshare", "--net")));
    runIpCommands(
        bridgeProcess,
        "link add name port%d type veth peer name cable netns %d"
            .formatted(machineIndex, machine.pid()),
        "link set port%d master switch up".formatted(machineIndex));
    runIpCommands(
        machine,
        "addr add " + getAddress(machineIndex) + "/24 dev cable",
        "link set cable up",
        "link set lo up");
    return IS_ROOT
        ? getNsenterCommand(machine)
        : concatenate(
            getNsenterCommand(machine),
            List.of(
                "unshare", "--map-user=" + UID, "--map-group=" + runCommand(List.of("id", "-g"))));
  }

  void setDisconnected(int machineIndex, boolean isDisconnected) {
    runIpCommands(
        bridgeProcess, "link set port" + machineIndex + (isDisconnected ? " down" : " up"));
  }

  /** The process exits when its standard input closes, so it cannot outlive the test JVM. */
  private Process startNamespaceProcess(List<String> commandPrefix) throws IOException {
    Process namespaceProcess =
        new ProcessBuilder(concatenate(commandPrefix, List.of("sh", "-c", "echo; exec cat")))
            .start();
    namespaceProcesses.add(namespaceProcess);
    assertThat(namespaceProcess.getInputStream().read()).isEqualTo('\n');
    return namespaceProcess;
  }

  private static List<String> getNsenterCommand(Process namespaceProcess) {
    return concatenate(
        List.of("nsenter", "--target", Long.toString(namespaceProcess.pid()), "--net"),
        IS_ROOT ? List.of() : List.of("--user", "--preserve-credentials"));
  }

  private static void runIpCommands(Process namespaceProcess, String... commands) {
    for (String command : commands) {
      runCommand(
          concatenate(getNsenterCommand(namespaceProcess), DelimitedLists.split("ip " + command)));
    }
  }

  private static String runCommand(List<String> command) {
    return CommandResult.of(new ProcessBuilder(command)).assertSuccess().strip();
  }

  private static List<String> concatenate(List<String> first, List<String> rest) {
    return Stream.concat(first.stream(), rest.stream()).toList();
  }

  @Override
  public void close() {
    namespaceProcesses.forEach(Process::destroy);
  }
}
