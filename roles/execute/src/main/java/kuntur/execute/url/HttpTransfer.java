package kuntur.execute.url;

import static java.util.Objects.requireNonNullElse;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import javax.net.ssl.SSLHandshakeException;
import kuntur.classad.Bytes;
import kuntur.classad.FileNames;
import kuntur.os.Directory;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.os.SubprocessRunner;
import kuntur.os.UnixAccount;
import kuntur.pool.LenientUrls;

/**
 * The HTTP GET or PUT of one file.
 *
 * @param stallTimeout how long an attempt may transfer no bytes
 * @param initialBackoff the delay before the second attempt. It doubles for each later one.
 */
record HttpTransfer(
    UrlTransferRequest transferRequest,
    SubprocessRunner subprocessRunner,
    Duration stallTimeout,
    Duration initialBackoff) {
  static final Duration STALL_TIMEOUT = Duration.ofSeconds(60);
  static final Duration INITIAL_BACKOFF = Duration.ofMillis(500);

  private static final int MAX_ATTEMPTS = 5;
  private static final Set<Integer> TRANSIENT_STATUSES = Set.of(408, 429, 500, 502, 503, 504);

  /** Made at first use, since it has a thread of its own. */
  private static final class HttpClientHolder {
    static final HttpClient CLIENT =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
  }

  private record TransferError(int errno, String cause, boolean isTransient) {}

  void transferFile(boolean isUpload) throws IOException {
    for (int attemptCount = 1; ; attemptCount++) {
      Optional<TransferError> error = attemptTransfer(isUpload);
      if (error.isEmpty()) {
        return;
      } else if (!isUpload) {
        Files.deleteIfExists(transferRequest.file());
      }
      if (!error.get().isTransient() || attemptCount == MAX_ATTEMPTS) {
        throw transferRequest.createFailure(
            error.get().errno(),
            error.get().cause() + (attemptCount > 1 ? ", after " + attemptCount + " tries" : ""));
      }
      Future<?> backoff =
          new CompletableFuture<Boolean>()
              .completeOnTimeout(
                  true, initialBackoff.toMillis() << (attemptCount - 1), TimeUnit.MILLISECONDS);
      while (!SubprocessRunner.awaitOnePollInterval(backoff)) {
        subprocessRunner.throwIfCancelled(LenientUrls.redact(transferRequest.url()));
      }
    }
  }

  private Optional<TransferError> attemptTransfer(boolean isUpload) throws IOException {
    AtomicLong transferredBytes = new AtomicLong();
    if (isUpload) {
      return sendRequest(
          createRequestBuilder().PUT(createBodyPublisher(transferredBytes)).build(),
          HttpResponse.BodyHandlers.discarding(),
          transferredBytes);
    }
    Files.deleteIfExists(transferRequest.file());
    // Opened on this thread, since the HTTP client's threads do not have the job's credentials.
    try (OutputStream file =
        Files.newOutputStream(transferRequest.file(), StandardOpenOption.CREATE_NEW)) {
      return sendRequest(
          createRequestBuilder().build(),
          responseInfo ->
              responseInfo.statusCode() != 200
                  ? HttpResponse.BodySubscribers.discarding()
                  : HttpResponse.BodySubscribers.ofByteArrayConsumer(chunk ->
                      chunk.ifPresent(bytes -> appendBytes(file, bytes, transferredBytes))),
          transferredBytes);
    }
  }

  private static void appendBytes(OutputStream file, byte[] bytes, AtomicLong transferredBytes) {
    try {
      file.write(bytes);
      transferredBytes.addAndGet(bytes.length);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private Optional<TransferError> sendRequest(
      HttpRequest request, HttpResponse.BodyHandler<Void> handler, AtomicLong transferredBytes)
      throws IOException {
    boolean isUpload = request.method().equals("PUT");
    CompletableFuture<HttpResponse<Void>> responseFuture =
        HttpClientHolder.CLIENT.sendAsync(request, handler);
    try {
      return awaitUnlessStalled(responseFuture, transferredBytes::get)
          ? checkResponse(responseFuture.join(), isUpload)
          : Optional.of(
              new TransferError(
                  OsException.ETIME,
                  "no data was transferred for " + stallTimeout.toSeconds() + " seconds",
                  true));
    } catch (CompletionException e) {
      return Optional.of(classifyException(requireNonNullElse(e.getCause(), e)));
    } finally {
      responseFuture.cancel(true);
    }
  }

  /** The client drops this header when it is redirected to another server. */
  private HttpRequest.Builder createRequestBuilder() {
    URI uri = LenientUrls.parse(transferRequest.url());
    String login = uri.getUserInfo();
    if (login == null) {
      return HttpRequest.newBuilder(uri);
    }
    return HttpRequest.newBuilder(
            URI.create(uri.toString().replace("://" + uri.getRawUserInfo() + "@", "://")))
        .header(
            "Authorization",
            "Basic "
                + Base64.getEncoder()
                    .encodeToString(Bytes.encode(login.contains(":") ? login : login + ":")));
  }

  private HttpRequest.BodyPublisher createBodyPublisher(AtomicLong sentBytes) throws IOException {
    long size = Directory.CURRENT.readStatus(FileNames.toString(transferRequest.file())).size();
    UnixAccount owner = UnixAccount.getCurrent();
    return size == 0
        ? HttpRequest.BodyPublishers.noBody()
        : HttpRequest.BodyPublishers.fromPublisher(
            HttpRequest.BodyPublishers.ofInputStream(() -> openCountingStream(owner, sentBytes)),
            size);
  }

  private InputStream openCountingStream(UnixAccount owner, AtomicLong sentBytes) {
    try {
      return new FilterInputStream(
          Channels.newInputStream(
              owner.call(() -> OpenFile.openForReading(transferRequest.file())))) {
        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
          sentBytes.addAndGet(length);
          return super.read(bytes, offset, length);
        }
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean awaitUnlessStalled(Future<?> responseFuture, LongSupplier progress)
      throws IOException {
    long lastByteCount = -1;
    long lastProgressNanos = 0;
    while (!SubprocessRunner.awaitOnePollInterval(responseFuture)) {
      subprocessRunner.throwIfCancelled(LenientUrls.redact(transferRequest.url()));
      if (progress.getAsLong() != lastByteCount) {
        lastByteCount = progress.getAsLong();
        lastProgressNanos = System.nanoTime();
      } else if (System.nanoTime() - lastProgressNanos > stallTimeout.toNanos()) {
        return false;
      }
    }
    return true;
  }

  private static Optional<TransferError> checkResponse(HttpResponse<?> response, boolean isUpload) {
    int status = response.statusCode();
    if (isUpload && !response.request().method().equals("PUT")) {
      return Optional.of(
          new TransferError(
              OsException.EPROTO, "the server redirected the upload to a page", false));
    } else if (status == 200 || (isUpload && status / 100 == 2)) {
      return Optional.empty();
    }
    int errno =
        switch (status) {
          case 404, 410 -> OsException.ENOENT;
          case 401, 403 -> OsException.EACCES;
          default -> OsException.EPROTO;
        };
    return Optional.of(
        new TransferError(
            errno, "the server answered HTTP " + status, TRANSIENT_STATUSES.contains(status)));
  }

  private static TransferError classifyException(Throwable exception) {
    String message = requireNonNullElse(exception.getMessage(), "the connection failed");
    int errno = OsException.of("", new IOException(message)).getErrno();
    if (exception instanceof ConnectException) {
      return new TransferError(OsException.EPROTO, "cannot connect to the server", true);
    }
    // EIO means that the message matches no known file system error.
    return errno == OsException.EIO
        ? new TransferError(
            OsException.EPROTO, message, !(exception instanceof SSLHandshakeException))
        : new TransferError(errno, message, false);
  }
}
