package kuntur.execute.chirp;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.FileSystemException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import kuntur.classad.Bytes;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.os.OsException;
import kuntur.pool.filetransfer.ChirpProtocol;
import kuntur.pool.filetransfer.FileContent;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.JobFileService;
import org.jspecify.annotations.Nullable;

/** Handles one job's requests sequentially. */
final class ChirpConnection {
  private static final int MAX_OPEN_FILES = 100;

  /** A file that is open for writing. Each write appends. */
  private record WritableFile(String path, int mode) {}

  private final ChirpSession session;
  private final InputStream in;
  private final OutputStream out;
  private final Map<Long, WritableFile> filesByDescriptor = new HashMap<>();
  private long lastDescriptor;

  /**
   * Whether file data is being transferred, in which case a failure cannot be reported in a
   * response.
   */
  private boolean isTransferringData;

  ChirpConnection(ChirpSession session, InputStream in, OutputStream out) {
    this.session = session;
    this.in = in;
    this.out = out;
  }

  static void sendResponse(OutputStream out, long resultCode) throws IOException {
    out.write(ChirpProtocol.encodeLine(List.of(Long.toString(resultCode))));
    out.flush();
  }

  void serveRequests(BooleanSupplier isJobRunning) throws IOException {
    for (List<String> tokens = ChirpProtocol.readLine(in);
        !tokens.isEmpty() && isJobRunning.getAsBoolean();
        tokens = ChirpProtocol.readLine(in)) {
      List<String> request = tokens;
      // This is a virtual thread, and an unresponsive mount would block its carrier.
      if (!CompletableFuture.supplyAsync(() -> handleRequest(request), session.executor).join()) {
        return;
      }
    }
  }

  /** Returns whether the connection is still usable. */
  private boolean handleRequest(List<String> request) {
    try {
      try {
        executeCommand(request.getFirst() + "/" + (request.size() - 1), request);
      } catch (SyntaxException | NumberFormatException _) {
        sendResponse(out, ChirpProtocol.INVALID_REQUEST);
      } catch (IOException e) {
        sendResponse(out, toErrorCode(e));
      }
      return !isTransferringData;
    } catch (IOException _) {
      return false;
    }
  }

  private void executeCommand(String signature, List<String> tokens) throws IOException {
    JobFileService fileService = session.fileService;
    switch (signature) {
      case "get_job_attr/1" -> sendValue(session.job.get().lookup(tokens.get(1)));
      case "get_job_attr_delayed/1" ->
          sendValue(session.getDelayedAttributes().lookup(tokens.get(1)));
      case "set_job_attr_delayed/2" ->
          sendResponse(
              out, session.setDelayedAttribute(tokens.get(1), Expr.parseOld(tokens.get(2))));
      case "getfile/1" -> fileService.readFile(session.attempt, tokens.get(1), new DownloadSink());
      case "putfile/3" ->
          putFile(tokens.get(1), Integer.parseInt(tokens.get(2)), Long.parseLong(tokens.get(3)));
      case "open/3" -> openFile(tokens.get(1), tokens.get(2), Integer.parseInt(tokens.get(3)));
      case "write/2" ->
          appendToFile(
              filesByDescriptor.get(Long.parseLong(tokens.get(1))), Long.parseLong(tokens.get(2)));
      case "close/1" ->
          sendResponse(
              out,
              filesByDescriptor.remove(Long.parseLong(tokens.get(1))) == null
                  ? ChirpProtocol.BAD_DESCRIPTOR
                  : 0);
      case "set_job_attr/2" -> {
        fileService.setAttribute(session.attempt, tokens.get(1), Expr.parseOld(tokens.get(2)));
        sendResponse(out, 0);
      }
      case "ulog/1" -> {
        fileService.appendToEventLog(session.attempt, tokens.get(1));
        sendResponse(out, 0);
      }
      case "unlink/1" -> {
        fileService.deleteFile(session.attempt, tokens.get(1));
        sendResponse(out, 0);
      }
      default -> sendResponse(out, ChirpProtocol.INVALID_REQUEST);
    }
  }

  private void sendValue(@Nullable Expr value) throws IOException {
    byte[] text = Bytes.encode(value == null ? "UNDEFINED" : value.toOldSyntax());
    sendResponse(out, text.length);
    out.write(text);
    out.flush();
  }

  /**
   * The job sends the data only after a first response, which is sent when the queue starts
   * reading.
   */
  private void putFile(String path, int mode, long size) throws IOException {
    InputStream data =
        new FilterInputStream(in) {
          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            acknowledgePut();
            return super.read(bytes, offset, length);
          }
        };
    session.fileService.writeFile(
        session.attempt,
        path,
        JobFileService.WriteMode.REPLACE,
        mode,
        size,
        Channels.newChannel(data));
    acknowledgePut();
    isTransferringData = false;
    sendResponse(out, size);
  }

  private void acknowledgePut() throws IOException {
    if (!isTransferringData) {
      isTransferringData = true;
      sendResponse(out, 0);
    }
  }

  private void openFile(String path, String flags, int mode) throws IOException {
    if (!flags.contains("w")
        || !(flags.contains("a") || flags.contains("t"))
        || flags.contains("x")
        || filesByDescriptor.size() >= MAX_OPEN_FILES) {
      sendResponse(out, ChirpProtocol.INVALID_REQUEST);
      return;
    }
    JobFileService.WriteMode writeMode =
        flags.contains("t") ? JobFileService.WriteMode.REPLACE : JobFileService.WriteMode.APPEND;
    session.fileService.writeFile(
        session.attempt,
        path,
        writeMode,
        mode,
        0,
        Channels.newChannel(InputStream.nullInputStream()));
    filesByDescriptor.put(++lastDescriptor, new WritableFile(path, mode));
    sendResponse(out, lastDescriptor);
    // The protocol adds the file's stat(2), of which clients use nothing.
    out.write(ChirpProtocol.encodeLine(Collections.nCopies(13, "0")));
    out.flush();
  }

  private void appendToFile(@Nullable WritableFile file, long size) throws IOException {
    isTransferringData = true;
    if (file == null) {
      sendResponse(out, ChirpProtocol.BAD_DESCRIPTOR);
      return;
    }
    session.fileService.writeFile(
        session.attempt,
        file.path(),
        JobFileService.WriteMode.APPEND,
        file.mode(),
        size,
        Channels.newChannel(in));
    isTransferringData = false;
    sendResponse(out, size);
  }

  private static int toErrorCode(IOException exception) {
    if (!(exception instanceof OsException || exception instanceof FileSystemException)) {
      return ChirpProtocol.TRY_AGAIN;
    }
    return switch (OsException.of("", exception).getErrno()) {
      case OsException.ENOENT -> ChirpProtocol.DOES_NOT_EXIST;
      case OsException.EACCES, JobFileService.ATTEMPT_ENDED -> ChirpProtocol.NOT_AUTHORIZED;
      case OsException.EISDIR -> ChirpProtocol.IS_DIRECTORY;
      case OsException.ENOSPC -> ChirpProtocol.NO_SPACE;
      default -> ChirpProtocol.UNKNOWN;
    };
  }

  private final class DownloadSink implements FileSink {
    @Override
    public void acceptDirectory(String name) throws IOException {
      throw new OsException(name, OsException.EISDIR);
    }

    @Override
    public void acceptFile(String name, int mode, long size, ReadableByteChannel content)
        throws IOException {
      isTransferringData = true;
      sendResponse(out, size);
      FileContent.copy(size, content, Channels.newChannel(out));
      out.flush();
      isTransferringData = false;
    }

    @Override
    public void reportMissingFile(String name, int errno, String cause) throws IOException {
      throw new OsException(name, errno);
    }
  }
}
