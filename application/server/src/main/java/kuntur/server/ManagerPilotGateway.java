package kuntur.server;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.manager.ManagerRole;
import kuntur.pilots.PilotName;
import kuntur.pilots.PilotPoolGateway;
import kuntur.pool.messaging.EventLoop;
import kuntur.rpc.membership.ManagerNode;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.MembershipRegistry;

/** Gives the pilot autoscaler access to the manager and its membership registry. */
record ManagerPilotGateway(
    EventLoop loop, ManagerRole manager, ManagerNode managerNode, Supplier<Config> config)
    implements PilotPoolGateway {
  @Override
  public PoolDemandSnapshot takeSnapshot() {
    // Read in this order, a pilot that joins concurrently is in at least one of the two sets.
    Set<PilotName> pilotsWithTokens =
        toPilotNames(
            managerNode.getRegistry().getTokens().stream()
                .map(MembershipRegistry.JoinTokenRecord::boundMachine));
    Set<PilotName> members =
        toPilotNames(
            managerNode.getRegistry().getMembers().stream().map(CertificateIdentity::machine));
    return loop.supplyAsync(
            () -> {
              Map<PilotName, List<ClassAd>> slots = new HashMap<>();
              members.forEach(name ->
                  slots.put(name, manager.getCollector().getMachineSlots(name.toMachineName())));
              slots.values().removeIf(List::isEmpty);
              return new PoolDemandSnapshot(
                  manager.getUnmatchedRequests(), slots, pilotsWithTokens, members);
            })
        .join();
  }

  private static Set<PilotName> toPilotNames(Stream<String> machines) {
    return machines
        .flatMap(machine -> PilotName.ofMachine(machine).stream())
        .collect(Collectors.toSet());
  }

  @Override
  public String getManagerAddress() throws IOException {
    return MembershipCommands.getAdvertisedAddress(config.get(), managerNode).toString();
  }

  @Override
  public String issueToken(PilotName name, Duration lifetime, Duration certificateLifetime)
      throws IOException {
    // The extra day is for machines whose clocks are ahead.

    return managerNode
        .createSingleUseToken(lifetime, name.toMachineName(), certificateLifetime.plusDays(1))
        .toSecretString();
  }

  @Override
  public void renewTokens(Set<PilotName> names, Duration lifetime) throws IOException {
    managerNode
        .getRegistry()
        .renewTokens(
            names.stream().map(PilotName::toMachineName).collect(Collectors.toSet()), lifetime);
  }

  @Override
  public void revokeCredentials(PilotName name) throws IOException {
    managerNode.getRegistry().revokeMachineToken(name.toMachineName());
    if (managerNode.getRegistry().getMembers().stream()
        .anyMatch(member -> member.hasName(name.toMachineName()))) {
      managerNode.revokeMember(name.toMachineName());
    }
  }
}
