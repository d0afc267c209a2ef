package kuntur.server.listener;

import java.io.IOException;
import java.nio.ByteBuffer;
import kuntur.cedar.wire.FrameChannel;
import kuntur.cedar.wire.WireDialect;

/** Prefixes a channel's input with the command number, which on TCP was sent in the handshake. */
final class CommandPrefixFrameChannel implements FrameChannel {
  private final FrameChannel delegate;
  private final int command;
  private boolean hasReadCommand;

  CommandPrefixFrameChannel(int command, FrameChannel delegate) {
    this.command = command;
    this.delegate = delegate;
  }

  @Override
  public Frame read() throws IOException {
    if (hasReadCommand) {
      return delegate.read();
    }
    hasReadCommand = true;
    return new Frame(ByteBuffer.allocate(Long.BYTES).putLong(0, command), false);
  }

  @Override
  public WireDialect getDialect() {
    return delegate.getDialect();
  }

  @Override
  public void write(ByteBuffer payload, boolean endsMessage) throws IOException {
    delegate.write(payload, endsMessage);
  }

  @Override
  public void flush() throws IOException {
    delegate.flush();
  }

  @Override
  public void close() throws IOException {
    delegate.close();
  }
}
