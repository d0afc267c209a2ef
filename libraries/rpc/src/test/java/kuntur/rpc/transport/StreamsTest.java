package kuntur.rpc.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Int64Value;
import io.grpc.ChannelCredentials;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import kuntur.cedar.security.KeyFiles;
import kuntur.os.OsException;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.filetransfer.MissingFileException;
import kuntur.pool.filetransfer.PeerUnreachableException;
import kuntur.rpc.codec.MessageCodec;
import kuntur.rpc.filetransfer.JobFileServiceClient;
import kuntur.rpc.filetransfer.JobFileServiceServer;
import kuntur.rpc.filetransfer.RpcStreamPool;
import kuntur.rpc.tls.CertificateAuthority;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.JoinToken;
import kuntur.rpc.tls.TlsCredentials;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both ends of real connections, on loopback. */
@Timeout(60)
class StreamsTest {
  private static final MessageCodec<Long> NUMBER_CODEC =
      new MessageCodec<>(
          Long.class,
          Int64Value.parser(),
          (number, _) -> Int64Value.of(number),
          (proto, _) -> proto.getValue());

  @TempDir Path directory;
  private final AtomicLong storedBytes = new AtomicLong();
  private TlsCredentials manager;
  private RpcServer server;
  private RpcConnection connection;
  private volatile FileSink.Source inputs = _ -> {};
  private volatile long capacityBytes = Long.MAX_VALUE;

  @BeforeEach
  void connect() throws IOException, GeneralSecurityException {
    CertificateAuthority.createPoolCredentials(directory);
    manager = TlsCredentials.load(directory);
    server =
        new RpcServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), manager, Set.of());
    JobFileServiceServer files =
        new JobFileServiceServer(
            createStubService(), (attempt, machine) -> attempt.equals("on " + machine));
    server.registerBlockingMethod(
        RpcMethod.JOB_FILES,
        peer -> stream -> files.serveRequests(peer.requireMachineName(), stream));
    server.start();
    connection =
        openConnection(
            createMemberCredentials(directory)
                .toChannelCredentials(CertificateIdentity::isManager));
  }

  @AfterEach
  void disconnect() {
    connection.close();
    server.close();
  }

  private TlsCredentials createMemberCredentials(Path caDirectory)
      throws IOException, GeneralSecurityException {
    KeyPair keys = KeyFiles.generateKeyPair();
    return TlsCredentials.of(
        keys.getPrivate(),
        CertificateAuthority.load(caDirectory)
            .issueCertificate(new CertificateIdentity("a", false, "m", ""), keys.getPublic()),
        manager.caCertificate());
  }

  private RpcConnection openConnection(ChannelCredentials credentials) {
    return new RpcConnection(new HostPort("127.0.0.1", server.getPort()), credentials);
  }

  private JobFileService createStubService() {
    return (JobFileService)
        java.lang.reflect.Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {JobFileService.class},
            (_, method, arguments) -> {
              if (method.getName().equals("storeFiles")) {
                if (arguments[1] == JobFileService.TransferPurpose.CHECKPOINT) {
                  return null;
                }
                ((FileSink.Source) arguments[2]).sendTo(new CountingSink());
              } else {
                inputs.sendTo((FileSink) arguments[1]);
              }
              return null;
            });
  }

  private static JobFileService createClient(String machine, RpcConnection clientConnection) {
    return new JobFileServiceClient(
        machine, "q", () -> Optional.of(clientConnection), new RpcStreamPool());
  }

  /** Returns a file that declares {@code size} bytes and contains {@code actualSize}. */
  private static FileSink.Source createFileSource(long size, int actualSize) {
    return sink ->
        sink.acceptFile(
            "f", 0644, size, Channels.newChannel(new ByteArrayInputStream(new byte[actualSize])));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 262_143, 262_144, 262_145, 5_000_000})
  void filesOfAnySizeTransferInBothDirections(int size) throws IOException {
    inputs = createFileSource(size, size);
    createClient("m", connection).fetchInputs("on m", new CountingSink());
    createClient("m", connection).storeFiles("on m", JobFileService.TransferPurpose.OUTPUT, inputs);
    assertThat(storedBytes).hasValue(2L * size);
  }

  @Test
  void aCallSucceedsAfterOneThatLeftFilesUnread() throws IOException {
    JobFileService queue = createClient("m", connection);
    for (int i = 0; i < 20; i++) {
      queue.storeFiles("on m", JobFileService.TransferPurpose.OUTPUT, createFileSource(10, 10));
      queue.storeFiles("on m", JobFileService.TransferPurpose.OUTPUT, createFileSource(10, 10));
      queue.storeFiles("on m", JobFileService.TransferPurpose.CHECKPOINT, createFileSource(10, 10));
    }
    assertThat(storedBytes).hasValue(400);
  }

  @Test
  void aCorruptChunkAbortsTheStream() {
    BlockingRpcStream stream = connection.openBlockingStream(RpcMethod.JOB_FILES, "m");
    stream
        .createEventListener()
        .onMessage(ByteBuffer.wrap(new byte[] {-1, -1, -1, -1, 7, 0, 0, 0, 0}));
    assertThatThrownBy(stream::isAtRawBytes)
        .isInstanceOf(PeerUnreachableException.class)
        .hasMessageContaining("checksum");
  }

  @Test
  void aFileErrorIsRethrownWithItsType() {
    JobFileService queue = createClient("m", connection);
    capacityBytes = 1;
    assertThatThrownBy(() ->
            queue.storeFiles(
                "on m",
                JobFileService.TransferPurpose.OUTPUT,
                createFileSource(50_000_000, 50_000_000)))
        .isInstanceOfSatisfying(
            OsException.class, e -> assertThat(e.getErrno()).isEqualTo(OsException.ENOSPC));
    capacityBytes = Long.MAX_VALUE;
    inputs = createFileSource(1_000_000, 600_000);
    assertThatThrownBy(() -> queue.fetchInputs("on m", new CountingSink()))
        .isInstanceOf(OsException.class)
        .hasMessageContaining("shorter");
    inputs =
        _ -> {
          throw new MissingFileException(2, "gone");
        };
    assertThatThrownBy(() -> queue.fetchInputs("on m", new CountingSink()))
        .isInstanceOf(MissingFileException.class)
        .hasMessage("gone");
  }

  @Test
  void aConnectionFailureIsNotReportedAsAFileError() {
    inputs =
        sink -> {
          createFileSource(1_000_000, 1_000_000).sendTo(sink);
          server.setRevokedSerials(Set.of("a"));
        };
    assertThatThrownBy(() -> createClient("m", connection).fetchInputs("on m", new CountingSink()))
        .isInstanceOf(PeerUnreachableException.class)
        .hasMessageContaining("revoked");
  }

  @Test
  void onlyAnAttemptsOwnMachineGetsItsFiles() throws IOException, GeneralSecurityException {
    inputs = createFileSource(1, 1);
    assertThatThrownBy(() -> createClient("m", connection).fetchInputs("on n", new CountingSink()))
        .hasMessageContaining("not this machine's");
    assertThatThrownBy(() -> createClient("n", connection).fetchInputs("on n", new CountingSink()))
        .hasMessageContaining("not for a role named n");
    try (RpcConnection unauthenticated =
        openConnection(new JoinToken("", "", manager.getCaFingerprint()).toChannelCredentials())) {
      assertThatThrownBy(
              () -> createClient("m", unauthenticated).fetchInputs("on m", new CountingSink()))
          .hasMessageContaining("kuntur join");
    }
    CertificateAuthority.createPoolCredentials(directory.resolve("another"));
    try (RpcConnection foreign =
        openConnection(
            createMemberCredentials(directory.resolve("another"))
                .toChannelCredentials(CertificateIdentity::isManager))) {
      assertThatThrownBy(() -> createClient("m", foreign).fetchInputs("on m", new CountingSink()))
          .isInstanceOf(PeerUnreachableException.class);
    }
    assertThat(storedBytes).hasValue(0);
  }

  @Test
  void aStalledPeerIsDisconnectedWithoutBlockingOthers() throws InterruptedException {
    RecordingHandler stalledHandler = new RecordingHandler(_ -> {});
    RecordingHandler healthyHandler = new RecordingHandler(Runnable::run);
    server.registerMessageMethod(
        RpcMethod.MACHINE_TO_QUEUE,
        peer -> peer.subject().equals("stuck") ? stalledHandler : healthyHandler);
    RecordingHandler sender = new RecordingHandler(Runnable::run);
    MessageStream<Long> stalledStream =
        connection.openMessageStream(RpcMethod.MACHINE_TO_QUEUE, "stuck", sender);
    MessageStream<Long> healthyStream =
        connection.openMessageStream(
            RpcMethod.MACHINE_TO_QUEUE, "sound", new RecordingHandler(Runnable::run));
    long sentCount = 0;
    while (!sender.closeReason.isDone()) {
      healthyStream.sendMessage(sentCount++);
      IntStream.range(0, 1_000).forEach(_ -> stalledStream.sendMessage(Long.MAX_VALUE));
    }
    assertThat(sender.closeReason.join()).contains("reads too slowly");
    for (long number = 0; number < sentCount; number++) {
      assertThat(healthyHandler.receivedNumbers.take()).isEqualTo(number);
    }
  }

  private record RecordingHandler(
      Executor getExecutor,
      BlockingQueue<Long> receivedNumbers,
      CompletableFuture<String> closeReason)
      implements MessageStream.MessageStreamHandler<Long> {
    RecordingHandler(Executor executor) {
      this(executor, new LinkedBlockingQueue<>(), new CompletableFuture<>());
    }

    @Override
    public MessageCodec<Long> getInboundCodec() {
      return NUMBER_CODEC;
    }

    @Override
    public MessageCodec<?> getOutboundCodec() {
      return NUMBER_CODEC;
    }

    @Override
    public void onOpen(MessageStream<Long> stream) {}

    @Override
    public void onMessage(Long number) {
      receivedNumbers.add(number);
    }

    @Override
    public void onClose(MessageStream<Long> stream, String reason) {
      closeReason.complete(reason);
    }
  }

  /** Like a real sink, it reports every failure as an error of its file. */
  private final class CountingSink implements FileSink {
    @Override
    public void acceptDirectory(String name) {}

    @Override
    public void acceptFile(String name, int mode, long size, ReadableByteChannel content)
        throws IOException {
      if (size > capacityBytes) {
        throw new OsException(name, OsException.ENOSPC);
      }
      try {
        storedBytes.addAndGet(
            Channels.newInputStream(content).transferTo(OutputStream.nullOutputStream()));
      } catch (IOException e) {
        throw OsException.of(name, e);
      }
    }

    @Override
    public void reportMissingFile(String name, int errno, String reason) {}
  }
}
