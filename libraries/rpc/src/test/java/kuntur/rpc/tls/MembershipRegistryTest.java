package kuntur.rpc.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import kuntur.cedar.security.KeyFiles;
import kuntur.pool.Refusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MembershipRegistryTest {
  private static final MembershipRegistry.RequestedNames WORKER =
      new MembershipRegistry.RequestedNames("worker", "", false);

  @TempDir Path directory;
  private Instant now = Instant.EPOCH;

  /** Read from its file each time, as after a restart. */
  private MembershipRegistry loadRegistry() throws IOException {
    return new MembershipRegistry(directory, () -> now);
  }

  private JoinToken createToken() throws IOException {
    return loadRegistry().createToken("0".repeat(64), Duration.ofHours(1), true);
  }

  @Test
  void aTokenAdmitsUntilItExpires() throws IOException {
    JoinToken token = createToken();
    now = now.plusSeconds(3599);
    assertThat(loadRegistry().addMember(token, WORKER, _ -> false).getName()).isEqualTo("worker");
    now = now.plusSeconds(1);
    assertThatThrownBy(() -> loadRegistry().validateToken(token)).hasMessageContaining("expired");
  }

  @Test
  void aSingleUseTokenAdmitsOnlyItsMachineOnce() throws IOException {
    JoinToken reusableToken = createToken();
    JoinToken token =
        loadRegistry()
            .createSingleUseToken(
                "0".repeat(64), Duration.ofMinutes(10), "worker", Duration.ofDays(1));
    assertThatThrownBy(() ->
            loadRegistry()
                .addMember(
                    token, new MembershipRegistry.RequestedNames("other", "", false), _ -> false))
        .hasMessageContaining("admits only worker");
    assertThatThrownBy(() ->
            loadRegistry()
                .addMember(
                    token,
                    new MembershipRegistry.RequestedNames("worker", "queue", false),
                    _ -> false))
        .hasMessageContaining("only execute");
    now = now.plusSeconds(599);
    loadRegistry().renewTokens(Set.of("worker"), Duration.ofMinutes(10));
    now = now.plusSeconds(599);
    loadRegistry().addMember(token, WORKER, _ -> false);
    assertThat(loadRegistry().getTokens())
        .extracting(MembershipRegistry.JoinTokenRecord::id)
        .containsExactly(reusableToken.id());
  }

  @Test
  void aCertificateThatExpiresIsListedAsRevokedOnlyUntilADayAfterThat() throws IOException {
    JoinToken reusableToken = createToken();
    CertificateIdentity permanent =
        loadRegistry()
            .addMember(
                reusableToken,
                new MembershipRegistry.RequestedNames("other", "", false),
                _ -> false);
    JoinToken token =
        loadRegistry()
            .createSingleUseToken(
                "0".repeat(64), Duration.ofMinutes(10), "worker", Duration.ofDays(1));
    CertificateIdentity temporary = loadRegistry().addMember(token, WORKER, _ -> false);
    assertThat(loadRegistry().findCertificateExpiry(permanent)).isEmpty();
    assertThat(loadRegistry().findCertificateExpiry(temporary))
        .contains(now.plus(Duration.ofDays(1)));
    loadRegistry().revokeMember("worker");
    now = now.plus(Duration.ofDays(2)).minusSeconds(1);
    loadRegistry().revokeMember("other");
    assertThat(loadRegistry().getRevokedSerials())
        .containsExactly(temporary.serial(), permanent.serial());
    now = now.plusSeconds(1);
    createToken();
    assertThat(loadRegistry().getRevokedSerials()).containsExactly(permanent.serial());
  }

  @Test
  void anExpiredCertificateIsRejected() throws IOException, GeneralSecurityException {
    CertificateAuthority.createPoolCredentials(directory);
    TlsCredentials managerCredentials = TlsCredentials.load(directory);
    CertificateIdentity holder = new CertificateIdentity("1a", false, "worker", "");
    var expired =
        CertificateAuthority.load(directory)
            .issueCertificate(
                holder, KeyFiles.generateKeyPair().getPublic(), Optional.of(now.plusSeconds(1)));
    assertThatThrownBy(() ->
            new PoolTrustManager(managerCredentials.getCaFingerprint(), _ -> true)
                .checkClientTrusted(
                    new X509Certificate[] {expired, managerCredentials.caCertificate()}, "EC"))
        .isInstanceOf(CertificateExpiredException.class);
  }

  @Test
  void theSecretIsRequiredAndNotStored() throws IOException {
    JoinToken token = createToken();
    assertThatThrownBy(() ->
            loadRegistry()
                .validateToken(new JoinToken(token.id(), "0".repeat(32), token.fingerprint())))
        .isInstanceOf(Refusal.class);
    assertThat(Files.readString(directory.resolve("roster"), ISO_8859_1) + token)
        .doesNotContain(token.secret());
  }

  @Test
  void aNameIsReservedUntilItsMemberIsRevoked() throws IOException {
    JoinToken token = createToken();
    CertificateIdentity first = loadRegistry().addMember(token, WORKER, _ -> false);
    assertThatThrownBy(() ->
            loadRegistry()
                .addMember(
                    token, new MembershipRegistry.RequestedNames("", "WORKER", false), _ -> false))
        .hasMessageContaining("in use");
    assertThat(
            loadRegistry()
                .addMember(
                    token,
                    new MembershipRegistry.RequestedNames("worker", "", true),
                    "node2@worker"::equals)
                .getName())
        .isEqualTo("node3@worker");
    loadRegistry().revokeMember("worker");
    assertThat(loadRegistry().addMember(token, WORKER, _ -> false).serial())
        .isNotEqualTo(first.serial());
    assertThat(loadRegistry().getRevokedSerials()).containsExactly(first.serial());
  }

  @ParameterizedTest
  @ValueSource(strings = {"local@queue", "a/b", "a#b", "a,b", "-a"})
  void anAmbiguousNameIsRejected(String name) throws IOException {
    JoinToken token = createToken();
    assertThatThrownBy(() ->
            loadRegistry()
                .addMember(
                    token, new MembershipRegistry.RequestedNames(name, "", true), _ -> false))
        .hasMessageContaining("cannot be a name");
  }
}
