package kuntur.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebTokenStoreTest {
  @TempDir Path directory;
  private Instant now = Instant.EPOCH;

  private WebTokenStore loadStore() throws IOException {
    return new WebTokenStore(directory.resolve("web/tokens.json"), () -> now);
  }

  @Test
  void tokenAndPageCookieExpireTogether() throws IOException {
    String token = loadStore().issueToken("ann", Duration.ofHours(1), false);
    now = now.plusSeconds(3599);
    String pageCookie = loadStore().findToken(token).orElseThrow().pagePass();
    assertThat(loadStore().isValidPageCookie(pageCookie)).isTrue();
    assertThat(loadStore().findToken(pageCookie)).isEmpty();

    now = now.plusSeconds(1);
    assertThat(loadStore().findToken(token)).isEmpty();
    assertThat(loadStore().isValidPageCookie(pageCookie)).isFalse();
  }

  @Test
  void revokingKeepsOtherUsersTokens() throws IOException {
    WebTokenStore store = loadStore();
    String ann = store.issueToken("ann", Duration.ofHours(1), false);
    String bob = store.issueToken("bob", Duration.ofHours(1), false);
    assertThat(store.revokeTokens("ann")).isEqualTo(1);
    assertThat(loadStore().findToken(ann)).isEmpty();
    assertThat(loadStore().findToken(bob)).isPresent();
  }
}
