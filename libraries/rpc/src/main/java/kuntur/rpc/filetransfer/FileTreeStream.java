package kuntur.rpc.filetransfer;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import kuntur.os.OsException;
import kuntur.pool.filetransfer.FileContent;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.PeerUnreachableException;
import kuntur.rpc.transport.BlockingRpcStream;

/** Transfers file trees over a blocking stream. Its {@link FileSink} methods send them. */
final class FileTreeStream implements FileSink {
  private final BlockingRpcStream stream;
  private boolean isReusable = true;

  FileTreeStream(BlockingRpcStream stream) {
    this.stream = stream;
  }

  BlockingRpcStream getStream() {
    return stream;
  }

  /** Marks the stream as not reusable until {@link #receiveFiles} has read all files. */
  void expectFiles() {
    isReusable = false;
  }

  /** Returns whether the stream can carry another call. */
  boolean isReusable() {
    return isReusable;
  }

  @Override
  public void acceptDirectory(String name) throws IOException {
    stream.sendMessage(FileTransferCodecs.MESSAGE, new FileStreamMessage.DirectoryEntry(name));
  }

  @Override
  public void acceptFile(String name, int mode, long size, ReadableByteChannel content)
      throws IOException {
    stream.sendMessage(FileTransferCodecs.MESSAGE, new FileStreamMessage.File(name, mode, size));
    try {
      stream.sendBytes(size, content);
    } catch (PeerUnreachableException e) {
      throw e;
    } catch (IOException e) {
      throw OsException.of(name, e);
    }
  }

  @Override
  public void reportMissingFile(String name, int errno, String reason) throws IOException {
    stream.sendMessage(
        FileTransferCodecs.MESSAGE, new FileStreamMessage.Missing(name, errno, reason));
  }

  /** Passes files to {@code sink} until the peer sends {@code Done}. */
  void receiveFiles(FileSink sink) throws IOException {
    while (true) {
      switch (receiveMessage()) {
        case FileStreamMessage.DirectoryEntry(String name) -> sink.acceptDirectory(name);
        case FileStreamMessage.File(String name, int mode, long size) -> {
          ContentChannel content = openContent(size);
          sink.acceptFile(name, mode, size, content);
          content.skipRemaining();
        }
        case FileStreamMessage.Missing(String name, int errno, String reason) ->
            sink.reportMissingFile(name, errno, reason);
        case FileStreamMessage.Failed failure -> throw failure.toException();
        case FileStreamMessage.Done _ -> {
          isReusable = true;
          return;
        }
        case FileStreamMessage.DoneAndClose doneAndClose ->
            throw toUnexpectedMessageError(doneAndClose);
      }
    }
  }

  /** Waits for the end of a response that has no files. */
  void awaitDone() throws IOException {
    FileStreamMessage message = receiveMessage();
    isReusable = message instanceof FileStreamMessage.Done;
    if (!isReusable && !(message instanceof FileStreamMessage.DoneAndClose)) {
      throw toUnexpectedMessageError(message);
    }
  }

  private FileStreamMessage receiveMessage() throws IOException {
    return stream.receiveMessage(FileTransferCodecs.MESSAGE);
  }

  private static IOException toUnexpectedMessageError(FileStreamMessage message) {
    return message instanceof FileStreamMessage.Failed failure
        ? failure.toException()
        : new ProtocolException(
            "unexpected " + message.getClass().getSimpleName() + " message in a file transfer");
  }

  ContentChannel openContent(long size) throws ProtocolException {
    if (size < 0) {
      throw new ProtocolException("file size " + size + " is negative");
    }
    return new ContentChannel(size);
  }

  /** The bytes of one file. */
  final class ContentChannel implements FileContent.Buffered {
    private ByteBuffer chunk = ByteBuffer.allocate(0);
    private long remainingBytes;

    private ContentChannel(long size) {
      remainingBytes = size;
    }

    @Override
    public ByteBuffer readChunk(long maxBytes) throws IOException {
      while (!chunk.hasRemaining() && remainingBytes > 0) {
        receiveChunk();
      }
      ByteBuffer slice = chunk.slice(chunk.position(), (int) Math.min(chunk.remaining(), maxBytes));
      chunk.position(chunk.position() + slice.remaining());
      return slice;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
      ByteBuffer slice = readChunk(target.remaining());
      int length = slice.remaining();
      target.put(slice);
      return length == 0 && target.hasRemaining() ? -1 : length;
    }

    private void receiveChunk() throws IOException {
      if (!stream.isAtRawBytes()) {
        throw toUnexpectedMessageError(receiveMessage());
      }
      chunk = stream.readSegment();
      remainingBytes -= chunk.remaining();
      if (remainingBytes < 0) {
        throw new ProtocolException("file content exceeds its declared size");
      }
    }

    void skipRemaining() throws IOException {
      while (remainingBytes > 0) {
        receiveChunk();
      }
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}
