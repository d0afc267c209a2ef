package kuntur.cedar;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.LocalSocket;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.SocketFrameChannel;
import kuntur.cedar.wire.WireDialect;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * Connects to the Unix socket of the Kuntur pool on this machine, which relays calls for other
 * machines.
 */
record UnixSocketServiceConnector(Path socket) implements ServiceConnector {
  @Override
  public CedarStream openStream(ServiceType service, String target, int command)
      throws IOException {
    SocketChannel channel;
    try {
      channel = LocalSocket.withAddress(socket, SocketChannel::open);
    } catch (IOException e) {
      if (String.valueOf(e.getMessage()).contains("Permission denied")) {
        throw new Refusal(
            ErrorCode.PERMISSION_DENIED,
            "the pool at "
                + socket
                + " is another user's, and only its owner may use it. Start your own with: kuntur up",
            e);
      }
      throw new PoolUnreachableException(socket, e);
    }
    CedarStream stream = new CedarStream(new SocketFrameChannel(channel, WireDialect.KUNTUR));
    return stream
        .putLong(CommandCodes.SHARED_PORT_CONNECT)
        .putString(service.getSharedPortId())
        .putString(target)
        .endMessage()
        .putLong(command);
  }
}
