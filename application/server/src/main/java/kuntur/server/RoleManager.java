package kuntur.server;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import kuntur.config.Config;
import kuntur.execute.process.ProcessRunner;
import kuntur.execute.process.RunnerSettings;
import kuntur.pool.RoleNames;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.filetransfer.PeerUnreachableException;
import kuntur.rpc.LocalRoleNames;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.membership.RpcNode;

/**
 * Starts, connects and stops the roles of this process. Its owner must call the mutating methods
 * under one lock.
 */
final class RoleManager {
  private final DaemonContext context;
  private final ProcessRunner runner;
  private final Map<MessageEndpoint.RoleType, RoleHost> hostsByType = new ConcurrentSkipListMap<>();
  private volatile Optional<RpcNode> node = Optional.empty();

  RoleManager(DaemonContext context, RunnerSettings settings) throws IOException {
    this.context = context;
    runner =
        new ProcessRunner(
            settings, queue -> new DelegatingJobFileService(() -> getJobFileService(queue)));
  }

  /** The roles that {@code DAEMON_LIST} names. */
  static Set<MessageEndpoint.RoleType> getConfiguredRoles(Config config) {
    Set<MessageEndpoint.RoleType> roleTypes = EnumSet.noneOf(MessageEndpoint.RoleType.class);
    config.getList("DAEMON_LIST").forEach(name -> findRoleType(name).ifPresent(roleTypes::add));
    return roleTypes;
  }

  /** Returns the role that replaces the HTCondor daemon {@code daemon}. */
  static Optional<MessageEndpoint.RoleType> findRoleType(String daemon) {
    return switch (daemon.toUpperCase(Locale.ROOT)) {
      case "COLLECTOR", "NEGOTIATOR" -> Optional.of(MessageEndpoint.RoleType.MANAGER);
      case "SCHEDD" -> Optional.of(MessageEndpoint.RoleType.QUEUE);
      case "STARTD" -> Optional.of(MessageEndpoint.RoleType.MACHINE);
      default -> Optional.empty();
    };
  }

  static LocalRoleNames getRoleNames(Config config) {
    Set<MessageEndpoint.RoleType> roleTypes = getConfiguredRoles(config);
    return new LocalRoleNames(
        RoleNames.getHostName(config),
        roleTypes.contains(MessageEndpoint.RoleType.MACHINE)
            ? RoleNames.getMachineName(config.forSubsystem("STARTD"))
            : "",
        roleTypes.contains(MessageEndpoint.RoleType.QUEUE)
            ? RoleNames.getQueueName(config.forSubsystem("SCHEDD"))
            : "");
  }

  ProcessRunner getRunner() {
    return runner;
  }

  /** Returns the running hosts in the order manager, queue, execute. */
  List<RoleHost> getHosts() {
    return List.copyOf(hostsByType.values());
  }

  Optional<ManagerRoleHost> getManagerHost() {
    return Optional.ofNullable((ManagerRoleHost) hostsByType.get(MessageEndpoint.RoleType.MANAGER));
  }

  /** Empty in a single-machine pool. */
  Optional<RpcNode> getNode() {
    return node;
  }

  private JobFileService getJobFileService(String name) throws PeerUnreachableException {
    if (hostsByType.get(MessageEndpoint.RoleType.QUEUE) instanceof QueueRoleHost localQueue
        && localQueue.getEndpoint().getLocalPeer().name().equals(name)) {
      return localQueue.getJobFileService();
    }
    return node.orElseThrow(() -> new PeerUnreachableException("the queue " + name + " is off"))
        .getJobFileService(name);
  }

  /**
   * Starts those of {@code roleTypes} that are not running. If any rejects {@code config}, none
   * starts.
   */
  void startRoles(Set<MessageEndpoint.RoleType> roleTypes, Config config) throws IOException {
    List<RoleHost> newHosts = new ArrayList<>();
    try {
      for (MessageEndpoint.RoleType roleType : roleTypes) {
        if (!hostsByType.containsKey(roleType)) {
          newHosts.add(createHost(roleType, config));
        }
      }
      newHosts.stream()
          .map(host -> host.prepareReconfigure(config))
          .toList()
          .forEach(applyTask -> applyTask.get().join());
    } catch (IOException | RuntimeException e) {
      for (RoleHost host : newHosts) {
        host.close();
      }
      throw e;
    }
    for (RoleHost host : newHosts) {
      List<RoleHost> others = getHosts();
      hostsByType.put(host.getEndpoint().getLocalPeer().roleType(), host);
      host.start();
      others.forEach(
          other -> MessageEndpoint.connectLocal(other.getEndpoint(), host.getEndpoint()));
      if (node.isPresent()) {
        host.attachNode(node.get());
      }
    }
  }

  private RoleHost createHost(MessageEndpoint.RoleType roleType, Config config) throws IOException {
    return switch (roleType) {
      case MANAGER -> new ManagerRoleHost(config, context, runner::getStaticCapabilities);
      case QUEUE -> new QueueRoleHost(config, context, runner);
      case MACHINE -> new ExecuteRoleHost(config, context, runner);
    };
  }

  /** Connects the running roles, and those that start later, to other machines. */
  void attachNode(RpcNode newNode) throws IOException {
    node = Optional.of(newNode);
    for (RoleHost host : getHosts()) {
      host.attachNode(newNode);
    }
  }

  /** Stops those of {@code stoppingHosts} that are still running. They should be drained first. */
  void stopRoles(List<RoleHost> stoppingHosts) throws IOException {
    for (RoleHost host : stoppingHosts.reversed()) {
      if (hostsByType.remove(host.getEndpoint().getLocalPeer().roleType(), host)) {
        node.ifPresent(host::detachNode);
        for (RoleHost other : getHosts()) {
          other.getEndpoint().disconnectLocal(host.getEndpoint());
        }
        host.close();
      }
    }
  }

  void close() throws IOException {
    stopRoles(getHosts().stream().filter(host -> !(host instanceof ManagerRoleHost)).toList());
    node.ifPresent(RpcNode::close);
    stopRoles(getHosts());
    runner.close();
  }
}
