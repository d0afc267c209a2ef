package kuntur.simulator;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;

/**
 * Simulated links between processes. They delay messages, preserve their order, and lose them only
 * on disconnection.
 */
final class SimulatedNetwork {
  static final String MANAGER = "";

  /** A process that is attached to the network. */
  sealed interface Node {
    String name();

    SimulationScheduler.SimulatedProcess process();
  }

  record ManagerNode(SimulationScheduler.SimulatedProcess process, Consumer<ManagerMessage> handler)
      implements Node {
    @Override
    public String name() {
      return MANAGER;
    }
  }

  record QueueNode(
      String name, SimulationScheduler.SimulatedProcess process, Consumer<QueueMessage> handler)
      implements Node {}

  record MachineNode(
      String name, SimulationScheduler.SimulatedProcess process, Consumer<ExecuteMessage> handler)
      implements Node {}

  private static final class Link {
    boolean isUp = true;
    long lastArrivalMillis;
  }

  private final SimulationScheduler scheduler;
  private final int maxDelayMillis;
  private final Map<String, Node> nodes = new LinkedHashMap<>();
  private final Map<String, Map<String, Link>> links = new HashMap<>();
  private final Set<String> partitionedNodes = new HashSet<>();

  SimulatedNetwork(SimulationScheduler scheduler, int maxDelayMillis) {
    this.scheduler = scheduler;
    this.maxDelayMillis = maxDelayMillis;
  }

  void addNode(Node node) {
    nodes.put(node.name(), node);
    connectNode(node);
  }

  /** Removes a process that has exited. */
  void removeNode(String name) {
    disconnectNode(name);
    nodes.remove(name);
  }

  /** Partitions a process from the network, or reconnects it. */
  void setPartitioned(String name, boolean isPartitioned) {
    if (isPartitioned && partitionedNodes.add(name)) {
      disconnectNode(name);
    } else if (!isPartitioned && partitionedNodes.remove(name) && nodes.containsKey(name)) {
      connectNode(nodes.get(name));
    }
  }

  boolean areConnected(String first, String second) {
    return getLinks(first).containsKey(second);
  }

  private void connectNode(Node node) {
    for (Node peer : List.copyOf(nodes.values())) {
      if (!peer.getClass().equals(node.getClass())
          && !partitionedNodes.contains(peer.name())
          && !partitionedNodes.contains(node.name())) {
        getLinks(node.name()).put(peer.name(), new Link());
        getLinks(peer.name()).put(node.name(), new Link());
        notifyLinkChange(node, peer, true);
        notifyLinkChange(peer, node, true);
      }
    }
  }

  private void disconnectNode(String name) {
    for (String peer : List.copyOf(getLinks(name).keySet())) {
      requireNonNull(getLinks(name).remove(peer)).isUp = false;
      requireNonNull(getLinks(peer).remove(name)).isUp = false;
      notifyLinkChange(requireNonNull(nodes.get(name)), requireNonNull(nodes.get(peer)), false);
      notifyLinkChange(requireNonNull(nodes.get(peer)), requireNonNull(nodes.get(name)), false);
    }
  }

  private static void notifyLinkChange(Node node, Node peer, boolean isUp) {
    String name = peer.name();
    node.process()
        .runTask(() -> {
          switch (node) {
            case ManagerNode receiver when peer instanceof QueueNode ->
                receiver
                    .handler()
                    .accept(
                        isUp
                            ? new ManagerMessage.QueueUp(name)
                            : new ManagerMessage.QueueLost(name));
            case ManagerNode receiver when !isUp ->
                receiver.handler().accept(new ManagerMessage.MachineLost(name));
            case QueueNode receiver when peer instanceof ManagerNode && isUp ->
                receiver.handler().accept(new QueueMessage.ManagerUp());
            case QueueNode receiver when peer instanceof MachineNode && !isUp ->
                receiver.handler().accept(new QueueMessage.MachineLost(name));
            case MachineNode receiver when peer instanceof QueueNode ->
                receiver
                    .handler()
                    .accept(
                        isUp
                            ? new ExecuteMessage.QueueUp(name)
                            : new ExecuteMessage.QueueLost(name));
            case MachineNode receiver when isUp ->
                receiver.handler().accept(new ExecuteMessage.ManagerUp());
            case ManagerNode _, QueueNode _, MachineNode _ -> {}
          }
        });
  }

  private Map<String, Link> getLinks(String name) {
    return links.computeIfAbsent(name, _ -> new LinkedHashMap<>());
  }

  /** Creates the message bus through which {@code sender} sends. */
  MessageBus createMessageBus(String sender) {
    return new MessageBus() {
      @Override
      public void sendToManager(ManagerMessage message) {
        sendMessage(sender, MANAGER, node -> ((ManagerNode) node).handler().accept(message));
      }

      @Override
      public void sendToQueue(String queue, QueueMessage message) {
        sendMessage(sender, queue, node -> ((QueueNode) node).handler().accept(message));
      }

      @Override
      public void sendToMachine(String machine, ExecuteMessage message) {
        sendMessage(sender, machine, node -> ((MachineNode) node).handler().accept(message));
      }
    };
  }

  private void sendMessage(String sender, String receiver, Consumer<Node> delivery) {
    Link link = getLinks(sender).get(receiver);
    if (link != null) {
      Node node = requireNonNull(nodes.get(receiver));
      link.lastArrivalMillis =
          Math.max(
              link.lastArrivalMillis,
              scheduler.millis() + scheduler.getRandom().nextInt(maxDelayMillis + 1));
      node.process()
          .schedule(
              Duration.ofMillis(link.lastArrivalMillis - scheduler.millis()),
              () -> {
                if (link.isUp) {
                  delivery.accept(node);
                }
              });
    }
  }
}
