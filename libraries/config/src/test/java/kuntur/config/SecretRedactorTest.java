package kuntur.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SecretRedactorTest {
  private final Config config =
      Config.of(
          """
          WORD = hush
          SERVER = db
          STORE_URL = jdbc:postgresql://$(SERVER)/pool?password=$(WORD)&user=ann
          ECHO = [$(WORD)]
          FAR = $SUBSTR(STORE_URL, 30)
          """);

  @Test
  void knobIsSecretIfPartOfOrDerivedFromPassword() {
    assertThat(
            Stream.of("WORD", "SERVER", "store_url", "MASTER.STORE_URL", "ECHO", "FAR", "SPOOL")
                .filter(knob -> !SecretRedactor.isSecret(config, knob)))
        .containsExactly("SERVER", "SPOOL");
  }

  @Test
  void secretVariablesAreRemovedFromEnvironment() {
    assertThat(
            SecretRedactor.removeSecretVariables(
                Map.of("_condor_STORE_URL", "x", "_CONDOR_WORD", "x", "HOME", "x"), config))
        .containsOnlyKeys("HOME");
  }

  @Test
  void diagnosticRedactsPassword() {
    Config other = Config.of("STORE_URL += jdbc:postgresql://db/pool?password=hush&user=ann");
    assertThat(other.getWarnings().getFirst().toString())
        .contains("password=<hidden>&user=ann")
        .doesNotContain("hush");
  }
}
