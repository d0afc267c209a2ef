package kuntur.pool.slot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import org.junit.jupiter.api.Test;

class AutoclusterKeyFactoryTest {
  private final AutoclusterKeyFactory keys =
      new AutoclusterKeyFactory(List.of("RequestMemory"), false);
  private final ClassAd cluster = ClassAd.EMPTY.with("RequestMemory", 1);

  private Object computeKey(String memory, int size) {
    return keys.computeKey(
        ClassAd.builder()
            .parent(cluster)
            .set("RequestMemory", Expr.parse(memory))
            .set("Size", size)
            .build());
  }

  @Test
  void keysDependOnRequestsAndTheAttributesTheyReference() {
    assertThat(computeKey("1000 + 1", 1))
        .isEqualTo(computeKey("1000 + 1", 2))
        .isNotEqualTo(computeKey("1000 + 2", 1));
    assertThat(computeKey("-(1 + Size)", 1))
        .isEqualTo(computeKey("-(1 + Size)", 1))
        .isNotEqualTo(computeKey("-(1 + Size)", 2));
  }
}
