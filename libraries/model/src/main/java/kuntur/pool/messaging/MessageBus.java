package kuntur.pool.messaging;

/**
 * Delivers messages between roles.
 *
 * <p>Messages from one role to another arrive in order, on the receiver's event loop. They are lost
 * only when the connection breaks, and each side then receives {@code ...Lost}. When a connection
 * is established, each side receives {@code ...Up} first, and responds with its complete state.
 */
public interface MessageBus {
  void sendToManager(ManagerMessage message);

  void sendToQueue(String queue, QueueMessage message);

  void sendToMachine(String machine, ExecuteMessage message);

  /** The name of the machine without slots that runs a queue's local and scheduler jobs. */
  static String getLocalMachineName(String queue) {
    return "local@" + queue;
  }
}
