package kuntur.match.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the index with a brute-force evaluation of every job against every slot. */
class SlotIndexTest {
  private static final Expr POST_RANK = Expr.parse("B + TARGET.A");

  private long now = 100;
  private final Evaluator evaluator =
      new Evaluator(() -> Instant.ofEpochSecond(now), new SplittableRandom(0));
  private final SlotIndex index = new SlotIndex(evaluator);
  private final RankOrder order =
      new RankOrder(index, row -> row % 5 == 0 ? Double.NaN : getTieBreakRank(row, ClassAd.EMPTY));
  private final Map<Integer, ClassAd> slots = new TreeMap<>();
  private final BitSet rows = new BitSet();

  @Property(tries = 400, seed = "1")
  void searchReturnsExactlyTheMatchingSlotsInOrderAsAdsAndTimeChange(@ForAll long seed) {
    new SlotIndexTest().checkSearches(new RandomAds(seed));
  }

  private void checkSearches(RandomAds ads) {
    for (int i = ads.random.nextInt(ads.random.nextInt(8) == 0 ? 400 : 30); i >= 0; i--) {
      addSlot(ads.nextSlot());
    }
    Map<ClassAd, SlotSearch> searches = new LinkedHashMap<>();
    for (int step = 0; step < 12; step++) {
      searches.computeIfAbsent(ads.nextJob(), this::createSearch);
      searches.forEach(this::assertBestRows);
      for (int changes = ads.random.nextInt(5); changes > 0; changes--) {
        int row = ads.random.nextInt(slots.size() + 1);
        if (!slots.containsKey(row)) {
          addSlot(ads.nextSlot());
        } else if (ads.random.nextBoolean()) {
          slots.put(row, ads.nextSlot());
          index.replaceSlot(row, slots.get(row));
        } else {
          slots.remove(row);
          rows.clear(row);
          index.removeSlot(row);
        }
      }
      if (ads.random.nextInt(3) == 0) {
        now += 2;
        index.expireTimeDependentResults();
      }
    }
  }

  private void addSlot(ClassAd slot) {
    int row = index.addSlot(slot);
    slots.put(row, slot);
    rows.set(row);
  }

  private SlotSearch createSearch(ClassAd job) {
    List<SlotSearch.Preference> preferences =
        List.of(
            new SlotSearch.Preference.OfJob(Expr.parse("MY.Rank")),
            new SlotSearch.Preference.OfSlot(POST_RANK),
            new SlotSearch.Preference.Ordered(row -> getTieBreakRank(row, job), order));
    return index.createSearch(
        new SlotSearch.SearchCriteria(job, rows, List.of(), _ -> true, _ -> true, preferences));
  }

  private void assertBestRows(ClassAd job, SlotSearch search) {
    List<Integer> expected =
        slots.keySet().stream()
            .filter(row -> evaluator.matches(job, slots.get(row)))
            .sorted(
                Comparator.<Integer>comparingDouble(
                        row -> 0 - toScore(evaluator.evaluate("Rank", job, slots.get(row))))
                    .thenComparingDouble(
                        row -> 0 - toScore(evaluator.evaluate(POST_RANK, slots.get(row), job)))
                    .thenComparingDouble(row -> 0 - getTieBreakRank(row, job)))
            .limit(9)
            .toList();
    List<Integer> actual = new ArrayList<>();
    for (int row = search.findBestRow(1);
        row >= 0 && actual.size() < 9;
        row = search.findBestRow(1)) {
      actual.add(row);
      rows.clear(row);
    }
    assertThat(actual).as(() -> job + " among " + slots).isEqualTo(expected);
    actual.forEach(rows::set);
    actual.forEach(index::markChanged);
  }

  /** For one row in five it depends on the job. */
  private static double getTieBreakRank(int row, ClassAd job) {
    return (row % 5 == 0 ? row + job.size() : row) % 7;
  }

  private static double toScore(Value value) {
    double number = value.asDouble().orElse(0);
    return Double.isNaN(number) ? 0 : number;
  }
}
