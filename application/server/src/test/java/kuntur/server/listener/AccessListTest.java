package kuntur.server.listener;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessListTest {
  @ParameterizedTest
  @CsvSource({
    "*, true",
    "*/*, true",
    "ann@lab.example, true",
    "ann@*/*.example, true",
    "ann/node.example, true",
    "NODE.example, true",
    "10.1.*, true",
    "10.1.0.0/16, true",
    "*/10.1.0.0/255.255.0.0, true",
    "Ann@lab.example, false",
    "bob@*, false",
    "ann@other, false",
    "ann@*/10.2.0.0/16, false",
    "ann, false",
    "::/0, false"
  })
  void anEntryMatchesAUserAHostOrBoth(String entry, boolean expected) {
    assertThat(
            new AccessList("ALLOW_READ", List.of(entry))
                .matches("ann@lab.example", List.of("node.example", "10.1.2.3")))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "10.1.0.0/99, true",
    "ann@*/10.1.0.300/16, true",
    "*/10.1.0.0/16, false",
    "::1/128, false",
    "ann/node.example, false"
  })
  void anInvalidNetworkIsDetected(String entry, boolean isInvalid) {
    assertThat(new AccessList("DENY_READ", List.of(entry)).findInvalidNetwork().isPresent())
        .isEqualTo(isInvalid);
  }
}
