package kuntur.cedar.wire;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.filetransfer.FileSink;

/** Both sides of HTCondor's protocol for transferring one job's files. */
public final class FileTransfer {
  private static final int FINISHED = 0;
  private static final int FILE = 1;
  private static final int FILE_ENCRYPTED = 2;
  private static final int URL = 5;
  private static final int DIRECTORY = 6;
  private static final int GO_AHEAD_ALWAYS = 2;
  private static final int GO_AHEAD_TIMEOUT_SECONDS = 300;
  private static final int MISSING_FILE_MODE = 1 << 24;
  private static final int EMPTY_FILE_MARKER = 666;
  private static final int CHUNK_BYTES = 1 << 18;
  private static final int DOWNLOAD_ERROR = 12;
  private static final int UPLOAD_ERROR = 13;

  private final CedarStream stream;
  private boolean goAheadSent;
  private boolean goAheadAlwaysReceived;
  private ClassAd resultAd = ClassAd.EMPTY.with(ProtocolAttributes.RESULT, 0);

  private FileTransfer(CedarStream stream) {
    this.stream = stream;
  }

  /** Sends the files, and returns the receiver's error message if it reports a failure. */
  public static Optional<String> sendFiles(
      CedarStream stream, boolean areOutputs, FileSink.Source files) throws IOException {
    FileTransfer transfer = new FileTransfer(stream);
    stream
        .putLong(areOutputs ? 1 : 0)
        .putAd(ClassAd.EMPTY.with(ProtocolAttributes.SANDBOX_SIZE, 0))
        .endMessage();
    files.sendTo(transfer.new Sender());
    ClassAd response =
        stream.putLong(FINISHED).endMessage().putAd(transfer.resultAd).endMessage().receiveAd();
    return response.getLong(ProtocolAttributes.RESULT, -1) == 0
        ? Optional.empty()
        : Optional.of(
            response.getString(JobAttributes.HOLD_REASON, "the receiver rejected the files"));
  }

  /**
   * Receives the files into {@code sink}. The sender then waits for {@link #sendAcknowledgment}.
   */
  public static void receiveFiles(CedarStream stream, FileSink sink) throws IOException {
    stream.discardRestOfMessage();
    FileTransfer transfer = new FileTransfer(stream);
    for (long entryType = stream.receiveLong();
        entryType != FINISHED;
        entryType = stream.receiveLong()) {
      transfer.receiveEntry(entryType, sink);
    }
    ClassAd senderResult = stream.receiveAd();
    if (senderResult.getLong(ProtocolAttributes.RESULT, -1) != 0) {
      sink.reportMissingFile(
          "",
          (int) senderResult.getLong(JobAttributes.HOLD_REASON_SUB_CODE, 0),
          senderResult.getString(JobAttributes.HOLD_REASON, "a file could not be sent"));
    }
  }

  /** Reports to the sender whether all of its files were stored. */
  public static void sendAcknowledgment(CedarStream stream, Optional<String> errorMessage)
      throws IOException {
    stream
        .putAd(
            errorMessage
                .map(cause -> createFailureAd(DOWNLOAD_ERROR, 0, cause))
                .orElse(ClassAd.EMPTY.with(ProtocolAttributes.RESULT, 0)))
        .endMessage();
  }

  private static ClassAd createFailureAd(int code, int errno, String cause) {
    return ClassAd.builder()
        .set(ProtocolAttributes.RESULT, -1)
        .set(JobAttributes.HOLD_REASON_CODE, code)
        .set(JobAttributes.HOLD_REASON_SUB_CODE, errno)
        .set(JobAttributes.HOLD_REASON, cause)
        .build();
  }

  private void receiveEntry(long entryType, FileSink sink) throws IOException {
    String name = stream.getString();
    stream.discardRestOfMessage();
    sendGoAhead();
    awaitGoAhead();
    if (entryType == DIRECTORY) {
      stream.discardRestOfMessage();
      sink.acceptDirectory(name);
    } else if (entryType == URL) {
      // The URL is also in the job ad, and the execute machine downloads it.
      stream.discardRestOfMessage();
    } else if (entryType == FILE || entryType == FILE_ENCRYPTED) {
      int mode = (int) stream.receiveLong();
      long size = stream.receiveLong();
      if (size < 0) {
        throw new ProtocolException("a file's size is negative");
      }
      ContentChannel content = new ContentChannel(size);
      if (mode != MISSING_FILE_MODE) {
        sink.acceptFile(name, mode == 0 ? 0600 : mode & 0777, size, content);
      }
      // A sink may skip a file that it cannot write, so discard any unread content.
      Channels.newInputStream(content).transferTo(OutputStream.nullOutputStream());
      if (size == 0) {
        stream.discardRestOfMessage();
      }
    } else {
      throw new ProtocolException(
          name
              + " uses an unsupported transfer mode: proxies are not delegated, and files are always encrypted");
    }
  }

  private void sendGoAhead() throws IOException {
    if (!goAheadSent) {
      stream.receiveLong();
      stream.putAd(ClassAd.EMPTY.with(ProtocolAttributes.RESULT, GO_AHEAD_ALWAYS)).endMessage();
      goAheadSent = true;
    }
  }

  private void awaitGoAhead() throws IOException {
    if (!goAheadAlwaysReceived) {
      stream.putLong(GO_AHEAD_TIMEOUT_SECONDS).endMessage();
      ClassAd response;
      do {
        response = stream.receiveAd();
      } while (response.getLong(ProtocolAttributes.RESULT, -1) == 0);
      if (response.getLong(ProtocolAttributes.RESULT, -1) < 0) {
        throw new Refusal(
            ErrorCode.UNKNOWN,
            response.getString(JobAttributes.HOLD_REASON, "the peer refused the file transfer"));
      }
      goAheadAlwaysReceived = response.getLong(ProtocolAttributes.RESULT, -1) == GO_AHEAD_ALWAYS;
    }
  }

  private final class Sender implements FileSink {
    private void sendEntryHeader(int entryType, String name) throws IOException {
      stream.putLong(entryType).endMessage().putString(name).endMessage();
      awaitGoAhead();
      sendGoAhead();
    }

    @Override
    public void acceptDirectory(String name) throws IOException {
      sendEntryHeader(DIRECTORY, name);
      stream.putLong(0755).endMessage();
    }

    @Override
    public void acceptFile(String name, int mode, long size, ReadableByteChannel content)
        throws IOException {
      sendEntryHeader(FILE, name);
      stream.putLong(mode).endMessage().putLong(size).putLong(CHUNK_BYTES).endMessage();
      InputStream in = Channels.newInputStream(content);
      for (long remainingBytes = size; remainingBytes > 0; remainingBytes -= CHUNK_BYTES) {
        int length = (int) Math.min(remainingBytes, CHUNK_BYTES);
        byte[] chunk = in.readNBytes(length);
        if (chunk.length < length) {
          throw new EOFException(name + " shrank while it was being sent");
        }
        stream.putBytes(chunk).endMessage();
      }
      if (size == 0) {
        stream.putLong(EMPTY_FILE_MARKER).endMessage();
      }
    }

    @Override
    public void reportMissingFile(String name, int errno, String cause) {
      resultAd =
          resultAd.has(JobAttributes.HOLD_REASON)
              ? resultAd
              : createFailureAd(UPLOAD_ERROR, errno, cause);
    }
  }

  /** A file's content, which arrives as one message for each chunk. */
  private final class ContentChannel implements ReadableByteChannel {
    private long remainingBytes;

    ContentChannel(long size) {
      remainingBytes = size;
    }

    @Override
    public int read(ByteBuffer destination) throws IOException {
      if (remainingBytes == 0) {
        return -1;
      }
      byte[] bytes =
          stream.getAvailableBytes((int) Math.min(remainingBytes, destination.remaining()));
      destination.put(bytes);
      remainingBytes -= bytes.length;
      if (remainingBytes == 0 || stream.isAtEndOfMessage()) {
        stream.discardRestOfMessage();
      }
      return bytes.length;
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}
