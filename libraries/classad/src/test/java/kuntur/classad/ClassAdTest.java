package kuntur.classad;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ClassAdTest {
  private static final ClassAd CLUSTER =
      ClassAd.parse("[Owner = \"ana\"; Cpus = 1; Memory = Cpus * 1024]");

  @Test
  void namesIgnoreCaseAndKeepTheirFirstSpelling() {
    assertThat(ClassAd.builder().set("Cpus", 1).set("CPUS", 2).build()).hasToString("[ Cpus = 2 ]");
    assertThat(ClassAd.EMPTY.with("CPUS", 2))
        .hasToString("[ CPUS = 2 ]")
        .isEqualTo(ClassAd.EMPTY.with("cpus", 2));
  }

  @Test
  void adsThatShareSomeNamesKeepTheirOwnOrderAndSpelling() {
    Random random = new Random(1);
    for (int iteration = 0; iteration < 5_000; iteration++) {
      List<String> names =
          random
              .ints(random.nextInt(24), 0, 40)
              .distinct()
              .mapToObj(n -> (random.nextBoolean() ? "n" : "N") + n)
              .toList();
      ClassAd.Builder builder = ClassAd.builder();
      names.forEach(name -> builder.set(name, name));
      ClassAd ad = builder.build();
      assertThat(ad.getEntries()).map(entry -> entry.name().toString()).isEqualTo(names);
      assertThat(names).allMatch(name -> ad.getString(name, "").equals(name));
    }
  }

  @Test
  void inheritedExpressionsResolveInChildAd() {
    ClassAd job = ClassAd.builder().parent(CLUSTER).set("cpus", 4).build();
    assertThat(job.getLong("Memory", 0)).isEqualTo(4096);
    assertThat(job.size()).isEqualTo(3);
    assertThat(job.getOwnAttributes()).hasToString("[ cpus = 4 ]");
    assertThat(job.toUnchained()).isEqualTo(job).hasSameHashCodeAs(job);
    assertThat(job.toUnchained().parent()).isNull();
    assertThat(job.with("JobStatus", 2).parent()).isSameAs(CLUSTER);
  }

  @Test
  void removingHidesTheParentsAttribute() {
    ClassAd job = ClassAd.builder().remove("Owner").remove("Never").parent(CLUSTER).build();
    assertThat(job.has("Owner")).isFalse();
    assertThat(job.getHiddenNames()).containsExactly("Owner");
    assertThat(job.size()).isEqualTo(2);
    assertThat(job.getOwnAttributes().isEmpty()).isTrue();
    assertThat(job.with("Owner", "bo").getString("Owner", "")).isEqualTo("bo");
  }

  @Test
  void reusingBuilderDoesNotModifyBuiltAds() {
    ClassAd.Builder builder = ClassAd.builder().set("a", 1);
    ClassAd first = builder.build();
    IntStream.range(0, 100).forEach(i -> builder.set("n" + i, i));
    assertThat(builder.set("a", 2).build().getLong("N99", 0)).isEqualTo(99);
    assertThat(first).hasToString("[ a = 1 ]");
  }

  @Test
  void gettersConvertNumbersOrReturnDefault() {
    ClassAd ad = ClassAd.parse("[r = 2.9; s = \"7\"; b = true]");
    assertThat(ad.getLong("r", -1)).isEqualTo(2);
    assertThat(ad.getLong("s", -1)).isEqualTo(-1);
    assertThat(ad.getDouble("b", -1)).isEqualTo(1);
    assertThat(ad.getBoolean("r", false)).isTrue();
    assertThat(ad.getString("r", "none")).isEqualTo("none");
  }
}
