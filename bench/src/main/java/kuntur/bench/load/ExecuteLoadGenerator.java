package kuntur.bench.load;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import kuntur.cedar.security.KeyFiles;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.execute.ExecuteRole;
import kuntur.execute.attempt.JobRunner;
import kuntur.execute.resources.CustomResourceDiscovery;
import kuntur.execute.resources.MachineSettings;
import kuntur.execute.resources.SlotLayout;
import kuntur.pool.ErrorCode;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.Refusal;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.RpcSettings;
import kuntur.rpc.membership.MemberNode;
import kuntur.rpc.tls.CertificateAuthority;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.TlsCredentials;
import kuntur.rpc.transport.HostPort;
import kuntur.server.ThreadEventLoop;

/**
 * Runs many real execute roles, each with its own certificate and connections. Their jobs have no
 * process, and run until they are stopped.
 */
public final class ExecuteLoadGenerator {
  private static final long DISK_KB = 1L << 30;
  private static final long START_INTERVAL_NANOS = 10_000_000;

  private ExecuteLoadGenerator() {}

  /**
   * Arguments: the manager's address, its credentials directory, the number of machines, and the
   * number of slots per machine.
   */
  public static void main(String[] arguments) throws IOException, GeneralSecurityException {
    HostPort manager = HostPort.parse(arguments[0], 0);
    Path credentialsDirectory = Path.of(arguments[1]);
    CertificateAuthority authority = CertificateAuthority.load(credentialsDirectory);
    X509Certificate rootCertificate = TlsCredentials.load(credentialsDirectory).caCertificate();
    Config config =
        Config.of("MEMORY = 1000000\nNUM_CPUS = " + arguments[3]).forSubsystem("STARTD");
    MachineSettings commonSettings =
        MachineSettings.from(
            config,
            SlotLayout.from(config, DISK_KB, CustomResourceDiscovery.readDeclaredResources(config)),
            "<fleet>",
            ClassAd.EMPTY.with("HasFileTransfer", true));
    RpcSettings settings =
        new RpcSettings(credentialsDirectory.resolve("fleet"), List.of(manager), "", 0, 0);
    EventLoop loop = new ThreadEventLoop("fleet");
    for (int number = 1; number <= Integer.parseInt(arguments[2]); number++) {
      String name = "fleet" + number;
      KeyPair keys = KeyFiles.generateKeyPair();
      X509Certificate certificate =
          authority.issueCertificate(
              new CertificateIdentity(Integer.toHexString(number), false, name, ""),
              keys.getPublic());
      MessageEndpoint<ExecuteMessage> endpoint = MessageEndpoint.forMachine(name, loop);
      endpoint.setMessageHandler(
          loop.supplyAsync(() ->
                  new ExecuteRole(
                      loop,
                      endpoint,
                      FakeJobHandle::new,
                      _ -> ClassAd.EMPTY,
                      commonSettings.withName(name)))
                  .join()
              ::handleMessage);
      new MemberNode(
              settings,
              TlsCredentials.of(keys.getPrivate(), certificate, rootCertificate),
              (_, _) -> {
                throw new Refusal(ErrorCode.UNSUPPORTED, "a benchmark machine accepts no commands");
              })
          .addMachine(endpoint);
      LockSupport.parkNanos(START_INTERVAL_NANOS);
    }
    System.in.transferTo(OutputStream.nullOutputStream());
  }

  private static final class FakeJobHandle implements JobRunner.JobHandle {
    private final JobRunner.JobListener events;

    FakeJobHandle(JobRunner.Assignment assignment, JobRunner.JobListener events) {
      this.events = events;
      events.onStarted(
          ClassAd.EMPTY
              .with("ExecuteHost", "<fleet>")
              .with("SlotName", assignment.slot().getString("Name", "")));
    }

    @Override
    public void softKill(HoldOrEvictReason cause) {
      kill(cause);
    }

    @Override
    public void kill(HoldOrEvictReason cause) {
      events.onEnded(AttemptResult.ofInterruption(cause));
    }

    @Override
    public void suspend() {
      events.onSuspended(0);
    }

    @Override
    public void resume() {}

    @Override
    public void updateJobAd(ClassAd job) {}

    @Override
    public void retainSandbox() {}

    @Override
    public void redeliverOutputs() {}

    @Override
    public void peek(long requestId, FileChunk.Request request) {}

    @Override
    public void discardSandbox() {}
  }
}
