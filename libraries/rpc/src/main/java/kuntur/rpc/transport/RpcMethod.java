package kuntur.rpc.transport;

import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.netty.shaded.io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.grpc.netty.shaded.io.netty.channel.RecvByteBufAllocator;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/**
 * The bidirectional streaming gRPC methods. The constants' names are the method names on the wire.
 */
public enum RpcMethod {
  JOIN,
  MEMBER_TO_MANAGER,
  QUEUE_TO_MANAGER,
  MACHINE_TO_MANAGER,
  MACHINE_TO_QUEUE,
  JOB_FILES,
  TOOL_CALL,
  TOOL_ANSWER,
  MANAGERS_TERM;

  static final String SERVICE_NAME = "kuntur.v1.Pool";

  /**
   * The header with the call's one argument, such as the client's role name, a ticket or a token.
   */
  static final Metadata.Key<String> SUBJECT_HEADER =
      Metadata.Key.of("kuntur-subject", Metadata.ASCII_STRING_MARSHALLER);

  static final int MAX_MESSAGE_BYTES = 128 << 20;

  /** A stream stops accepting writes while this many bytes are buffered unsent. */
  static final int MAX_UNSENT_BYTES = 1 << 20;

  /** The initial flow control window, which gRPC then tunes to the network. */
  static final int INITIAL_WINDOW_BYTES = 4 << 20;

  /** Allows large socket reads for file content. */
  static final RecvByteBufAllocator READ_BUFFER_ALLOCATOR =
      new AdaptiveRecvByteBufAllocator(64, 2048, 1 << 19);

  // Their sum must stay below the margin that a queue adds to a job's lease duration.
  static final long KEEPALIVE_INTERVAL_SECONDS = 10;
  static final long KEEPALIVE_TIMEOUT_SECONDS = 15;

  MethodDescriptor<ByteBuffer, ByteBuffer> createDescriptor() {
    return MethodDescriptor.newBuilder(new ByteBufferMarshaller(), new ByteBufferMarshaller())
        .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
        .setFullMethodName(SERVICE_NAME + "/" + name())
        .build();
  }

  private static final class ByteBufferMarshaller
      implements MethodDescriptor.Marshaller<ByteBuffer> {
    @Override
    public InputStream stream(ByteBuffer bytes) {
      return new ByteBufferInputStream(bytes);
    }

    @Override
    public ByteBuffer parse(InputStream stream) {
      try {
        if (!(stream instanceof KnownLength)) {
          return ByteBuffer.wrap(stream.readAllBytes());
        }
        byte[] bytes = new byte[stream.available()];
        return ByteBuffer.wrap(bytes, 0, stream.readNBytes(bytes, 0, bytes.length));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Lets gRPC take the bytes in one copy. */
  private static final class ByteBufferInputStream extends ByteArrayInputStream
      implements KnownLength, Drainable {
    @SuppressWarnings("ByteBufferBackingArray") // Every buffer here wraps a whole array.
    ByteBufferInputStream(ByteBuffer bytes) {
      super(bytes.array(), bytes.position(), bytes.remaining());
    }

    @Override
    public int drainTo(OutputStream target) throws IOException {
      int length = available();
      target.write(buf, pos, length);
      pos = count;
      return length;
    }
  }
}
