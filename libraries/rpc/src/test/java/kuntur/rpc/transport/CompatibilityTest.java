package kuntur.rpc.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import com.google.protobuf.StringValue;
import io.grpc.Metadata;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.proto.FileTransferProto;
import kuntur.rpc.codec.MessageCodec;
import kuntur.rpc.codec.UnknownTypeException;
import kuntur.rpc.filetransfer.JobFileServiceServer;
import kuntur.rpc.tls.CertificateAuthority;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.TlsCredentials;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nodes of different versions, on loopback. */
@Timeout(60)
class CompatibilityTest {
  private static final String UNKNOWN_MESSAGE = "from a later version";
  private static final MessageCodec<String> TEXT =
      new MessageCodec<>(
          String.class,
          StringValue.parser(),
          (text, _) -> StringValue.of(text),
          (proto, _) -> {
            if (proto.getValue().equals(UNKNOWN_MESSAGE)) {
              throw new UnknownTypeException();
            }
            return proto.getValue();
          });

  @TempDir Path directory;
  private final EventRecorder serverEvents = new EventRecorder(new LinkedBlockingQueue<>());
  private final EventRecorder clientEvents = new EventRecorder(new LinkedBlockingQueue<>());
  private RpcServer server;
  private RpcConnection client;

  private void connect(ProtocolVersion clientVersion, ProtocolVersion serverVersion)
      throws IOException {
    CertificateAuthority.createPoolCredentials(directory);
    TlsCredentials credentials = TlsCredentials.load(directory);
    server =
        new RpcServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            credentials,
            Set.of(),
            serverVersion);
    server.registerMessageMethod(RpcMethod.MEMBER_TO_MANAGER, _ -> serverEvents);
    server.start();
    client =
        new RpcConnection(
            new HostPort("127.0.0.1", server.getPort()),
            credentials.toChannelCredentials(CertificateIdentity::isManager),
            clientVersion);
  }

  @AfterEach
  void disconnect() {
    if (client != null) {
      client.close();
      server.close();
    }
  }

  @Test
  void aPeerWithoutTheHeaderHasTheFirstVersion() {
    assertThat(ProtocolVersion.fromHeaders(new Metadata())).isEqualTo(new ProtocolVersion(1, 1));
    assertThat(ProtocolVersion.LOCAL.isCompatibleWith(ProtocolVersion.FIRST)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"2, 3", "3, 2"})
  void adjacentVersionsConnectAndSkipUnknownMessages(int clientVersion, int serverVersion)
      throws IOException, InterruptedException {
    connect(new ProtocolVersion(2, clientVersion), new ProtocolVersion(2, serverVersion));
    MessageStream<String> stream =
        client.openMessageStream(RpcMethod.MEMBER_TO_MANAGER, "", clientEvents);
    stream.sendMessage(UNKNOWN_MESSAGE);
    stream.sendMessage("known");
    assertThat(clientEvents.events.take()).isEqualTo("opened");
    assertThat(serverEvents.events.take()).isEqualTo("opened");
    assertThat(serverEvents.events.take()).isEqualTo("known");
    assertThat(client.isPeerIncompatible()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"2, 4, this machine", "4, 2, that machine"})
  void anIncompatiblePeerIsRejectedBeforeTheStreamOpens(
      int clientVersion, int serverVersion, String outdatedMachine)
      throws IOException, InterruptedException {
    connect(
        new ProtocolVersion(clientVersion - 1, clientVersion),
        new ProtocolVersion(serverVersion - 1, serverVersion));
    client.openMessageStream(RpcMethod.MEMBER_TO_MANAGER, "", clientEvents);
    assertThat(clientEvents.events.take())
        .contains("version 2", "version 3 or later")
        .endsWith("Upgrade Kuntur on " + outdatedMachine);
    assertThatThrownBy(client.openBlockingStream(RpcMethod.JOIN, "")::isAtRawBytes)
        .hasMessageEndingWith(outdatedMachine);
    assertThat(client.isPeerIncompatible()).isTrue();
    assertThat(serverEvents.events).isEmpty();
  }

  @Test
  void anUnknownFileMethodGetsAnErrorResponse() throws IOException {
    connect(ProtocolVersion.LOCAL, ProtocolVersion.LOCAL);
    JobFileService queue =
        (JobFileService)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {JobFileService.class},
                (_, method, _) -> fail("called " + method));
    server.registerBlockingMethod(
        RpcMethod.JOB_FILES,
        _ ->
            stream ->
                new JobFileServiceServer(queue, (_, _) -> true).serveRequests("machine", stream));
    var responses =
        new MessageCodec<>(
            FileTransferProto.FileStreamMessage.class,
            FileTransferProto.FileStreamMessage.parser(),
            (proto, _) -> proto,
            (proto, _) -> proto);
    try (BlockingRpcStream stream = client.openBlockingStream(RpcMethod.JOB_FILES, "machine")) {
      // This has the encoding of a FileRpcRequest with an attempt_id and no known method.
      stream.sendMessage(TEXT, "attempt");
      stream.flush();
      assertThat(stream.receiveMessage(responses).getError().getReason().toStringUtf8())
          .isEqualTo(BlockingRpcStream.UNKNOWN_TYPE_ERROR);
      assertThat(stream.hasMore()).isFalse();
    }
  }

  private record EventRecorder(BlockingQueue<String> events)
      implements MessageStream.MessageStreamHandler<String> {
    @Override
    public MessageCodec<String> getInboundCodec() {
      return TEXT;
    }

    @Override
    public MessageCodec<?> getOutboundCodec() {
      return TEXT;
    }

    @Override
    public Executor getExecutor() {
      return Runnable::run;
    }

    @Override
    public void onOpen(MessageStream<String> stream) {
      events.add("opened");
    }

    @Override
    public void onMessage(String message) {
      events.add(message);
    }

    @Override
    public void onClose(MessageStream<String> stream, String reason) {
      events.add(reason);
    }
  }
}
