package kuntur.cedar.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.os.DirectoryTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SigningKeysTest {
  @TempDir Path directory;

  private SigningKeys createKeys(long epochSecond, String extraConfig) throws IOException {
    SigningKeys keys =
        new SigningKeys(
            Config.of(
                "SEC_PASSWORD_DIRECTORY = " + directory + "\nTRUST_DOMAIN = test\n" + extraConfig),
            InstantSource.fixed(Instant.ofEpochSecond(epochSecond)));
    keys.createIfMissing();
    return keys;
  }

  @Test
  void tokenIsValidUntilItExpires() throws IOException {
    IdToken token =
        IdToken.parse(
            createKeys(100, "")
                .issueToken("ann@test", "POOL", List.of("read"), 60)
                .toSecretString());
    assertThat(token.getScopes()).contains(List.of("READ"));
    assertThat(createKeys(159, "").reconstructToken(token.getSignedText()).getSignature())
        .isEqualTo(token.getSignature());
    assertThatThrownBy(() -> createKeys(160, "").reconstructToken(token.getSignedText()))
        .hasMessageContaining("expired");
    assertThatThrownBy(
            () -> createKeys(100, "TRUST_DOMAIN = other").reconstructToken(token.getSignedText()))
        .hasMessageContaining("does not match trust domain other");
  }

  @Test
  void claimsAreCompactJsonWithUnchangedValues() {
    ClassAd claims = ClassAd.EMPTY.with("iss", "a\": b").with("sub", ": c");
    assertThat(
            new IdToken(IdToken.encodeSignedText(ClassAd.EMPTY, claims), new byte[0])
                .getPartJson(1))
        .isEqualTo("{\"iss\":\"a\\\": b\",\"sub\":\": c\"}");
  }

  @Test
  void keyNameWithPathTraversalIsRejected() {
    String text =
        IdToken.encodeSignedText(
            ClassAd.EMPTY.with("kid", "../passwd"), ClassAd.EMPTY.with("iss", "test"));
    assertThatThrownBy(() -> createKeys(0, "").reconstructToken(text))
        .hasMessageContaining("only letters");
  }

  @Test
  void keyReadableByOthersIsRejected() throws IOException {
    SigningKeys keys = createKeys(0, "");
    Files.setPosixFilePermissions(directory.resolve("POOL"), DirectoryTrees.toPermissions(0640));
    assertThatThrownBy(() -> keys.issueToken("ann@test", "POOL", List.of(), -1))
        .hasMessageContaining("mode 600");
  }
}
