package kuntur.cedar.wire;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Transports frames: the chunks of a message, the last of which is flagged. */
public interface FrameChannel extends Closeable {
  /** The maximum payload size of one frame. */
  int MAX_FRAME_BYTES = 1 << 20;

  /** The payload is the bytes from position to limit, and is valid until the next frame is read. */
  record Frame(ByteBuffer payload, boolean endsMessage) {}

  WireDialect getDialect();

  void write(ByteBuffer payload, boolean endsMessage) throws IOException;

  /** Sends all buffered frames. */
  void flush() throws IOException;

  /** Reads the next frame. Throws {@link EOFException} if the peer has closed the connection. */
  Frame read() throws IOException;
}
