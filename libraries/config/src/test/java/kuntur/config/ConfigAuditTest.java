package kuntur.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigAuditTest {
  @Test
  void listsEachIneffectiveKnobOnce() {
    ConfigAudit audit =
        Config.of(
                """
                FLOCK_TO = a
                flock_to = $(FLOCK_TO) b
                INVENTED = $(INVENTED) x
                Cores = 4
                NUM_CPUS = $(Cores)
                Rack = 7
                STARTD_ATTRS = Rack
                Flag = true
                if $(Flag)
                  SLOT1_START = false
                endif
                NEGOTIATOR_MIN_INTERVAL = 1
                JOB_ROUTER_ROUTE_x = SET A $INT(MY.B)
                """)
            .audit();
    assertThat(audit.ignored()).containsExactly("flock_to", "INVENTED", "JOB_ROUTER_ROUTE_x");
    assertThat(audit.unsafe()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "USER_JOB_WRAPPER = /bin/jail",
        "SLOT1_USER = nobody",
        "STARTD.USE_PID_NAMESPACES = true",
        "ENABLE_CHIRP = false",
        "DENY_DAEMON = *.invalid",
        "HOSTDENY_WRITE = *",
        "SEC_DEFAULT_AUTHENTICATION_METHODS = KERBEROS",
        "use FEATURE : AssignAccountingGroup(/map)",
        "use SECURITY : FIPS"
      })
  void unenforcedSecurityKnobPreventsStartup(String line) {
    assertThatThrownBy(Config.of(line).audit()::requireSafe)
        .hasMessageContainingAll("<text>:1: ", "would tighten security");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "use SECURITY : user_based",
        "use SECURITY : strong",
        "ALLOW_DAEMON = *.example.org",
        "USE_PID_NAMESPACES = false",
        "SEC_DEFAULT_AUTHENTICATION_METHODS = IDTOKENS, SSL"
      })
  void securityKnobSatisfiedByOwnerSocketIsOnlyListedAsIgnored(String line) {
    ConfigAudit audit = Config.of(line).audit();
    assertThat(audit.unsafe()).isEmpty();
    assertThat(audit.ignored()).isNotEmpty();
  }
}
