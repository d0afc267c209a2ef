package kuntur.server;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.stream.Stream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.FrameChannel;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.WireDialect;
import kuntur.config.Config;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.rpc.relay.RelayRequest;
import kuntur.server.listener.CommandRegistry;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebServerHostTest {
  private record LoginRequestChannel(WireDialect wireDialect) implements FrameChannel {
    @Override
    public WireDialect getDialect() {
      return wireDialect;
    }

    @Override
    public Frame read() {
      return new Frame(ByteBuffer.allocate(Long.BYTES).putLong(0, CommandCodes.WEB_LOGIN), true);
    }

    @Override
    public void write(ByteBuffer payload, boolean endsMessage) {}

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }

  @ParameterizedTest
  @CsvSource({"HTCONDOR_ENCRYPTED,", "HTCONDOR_PLAINTEXT,", "KUNTUR,elsewhere"})
  void noTokenIsIssuedOverTcpOrToAnotherMachine(WireDialect dialect, String host) {
    Config config = Config.of("");
    CommandRegistry registry = new CommandRegistry();
    registry.configure(config);
    new WebServerHost(null, Map.of()).registerCommands(registry, config);
    CallerIdentity caller = new CallerIdentity("ann", false, Stream.ofNullable(host).toList());

    assertThatThrownBy(() ->
            registry.handleRequest(
                new RelayRequest(ServiceType.MASTER, "", caller, AccessLevel.READ, dialect),
                new LoginRequestChannel(dialect)))
        .hasMessageContaining("only over the pool's Unix socket");
  }
}
