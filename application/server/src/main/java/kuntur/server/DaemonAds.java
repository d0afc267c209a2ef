package kuntur.server;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.config.Config;
import kuntur.pool.NameLists;
import kuntur.pool.RoleNames;
import kuntur.rpc.MessageEndpoint;

/** The ads in which the process describes itself, as HTCondor's daemons do. */
final class DaemonAds {
  private DaemonAds() {}

  static ClassAd createMasterAd(Config config, DaemonContext context) {
    return createAdBuilder(ServiceType.MASTER, config, context)
        .set(DaemonAttributes.PID, ProcessHandle.current().pid())
        .set(DaemonAttributes.LOG, config.getPath("MASTER_LOG").toString())
        .set(DaemonAttributes.ROLES, String.join(" ", config.getList("DAEMON_LIST")))
        .build();
  }

  /** Returns the master, collector and negotiator ads of a process that runs the manager. */
  static List<ClassAd> createManagerAds(Config config, DaemonContext context) {
    return List.of(
        createMasterAd(config, context),
        createAdBuilder(ServiceType.COLLECTOR, config, context).build(),
        createAdBuilder(ServiceType.NEGOTIATOR, config, context).build());
  }

  private static ClassAd.Builder createAdBuilder(
      ServiceType service, Config config, DaemonContext context) {
    String host = RoleNames.getHostName(config);
    return RoleNames.createDaemonAd(service.adType, host, host, context.getServiceAddress(service));
  }

  /** Returns the ad for {@code condor_who}: which roles of {@code DAEMON_LIST} are running. */
  static ClassAd createReadinessAd(Config config, List<RoleHost> hosts, DaemonContext context) {
    Set<MessageEndpoint.RoleType> running =
        hosts.stream()
            .map(host -> host.getEndpoint().getLocalPeer().roleType())
            .collect(Collectors.toSet());
    Set<String> names = NameLists.toCaseInsensitiveSet(config.getList("DAEMON_LIST"));
    names.add("MASTER");
    ClassAd.Builder ad =
        ClassAd.builder()
            .set(DaemonAttributes.IS_READY, true)
            .set(DaemonAttributes.NUM_DAEMONS, names.size());
    int aliveCount = 0;
    for (String listed : names) {
      String name = listed.toUpperCase(Locale.ROOT);
      boolean isRunning = RoleManager.findRoleType(name).map(running::contains).orElse(true);
      aliveCount += isRunning ? 1 : 0;
      ad.set(name, isRunning ? "Alive" : "Hold")
          .set(name + "_PID", isRunning ? ProcessHandle.current().pid() : 0);
      Stream.of(ServiceType.values())
          .filter(service -> isRunning && service.name().equals(name))
          .forEach(service ->
              ad.set(name + "_Addr", context.getServiceAddress(service))
                  .set(name + "_State", "Ready"));
    }
    return ad.set(DaemonAttributes.NUM_ALIVE, aliveCount)
        .set(DaemonAttributes.NUM_HOLD, names.size() - aliveCount)
        .set(DaemonAttributes.NUM_STARTUP, 0)
        .set(DaemonAttributes.NUM_HUNG, 0)
        .set(DaemonAttributes.NUM_DEAD, 0)
        .build();
  }
}
