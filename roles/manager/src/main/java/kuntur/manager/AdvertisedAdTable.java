package kuntur.manager;

import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * Ads that external programs have advertised. They are visible until they expire, and are never
 * matched. Thread-safe.
 */
public final class AdvertisedAdTable {

  private static final int MAX_ADS = 100_000;
  private static final long DEFAULT_LIFETIME_SECONDS = 900;

  private final InstantSource clock;
  private final Map<String, ClassAd> byKey = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  AdvertisedAdTable(InstantSource clock) {
    this.clock = clock;
  }

  public synchronized void putAd(ClassAd ad) {
    if (ad.getString(CommonAttributes.NAME, "").isEmpty()
        || ad.getString(CommonAttributes.MY_TYPE, "").isEmpty()) {
      throw new Refusal(ErrorCode.INVALID_ARGUMENT, "an advertised ad needs a Name and a MyType");
    }
    ClassAd previous =
        byKey.getOrDefault(
            createKey(ad.getString(CommonAttributes.MY_TYPE, ""), ad), ClassAd.EMPTY);
    if (previous.isEmpty() && byKey.size() >= MAX_ADS && streamAds().count() >= MAX_ADS) {
      throw new Refusal(
          ErrorCode.LIMIT_EXCEEDED,
          "the pool holds at most " + MAX_ADS + " advertised ads. Invalidate some");
    }
    byKey.put(
        createKey(ad.getString(CommonAttributes.MY_TYPE, ""), ad),
        ad.with(DaemonAttributes.LAST_HEARD_FROM, clock.instant().getEpochSecond())
            .with(
                DaemonAttributes.UPDATES_TOTAL,
                previous.getLong(DaemonAttributes.UPDATES_TOTAL, 0) + 1));
  }

  /**
   * Removes the ad that {@code request} names or, if it names none, the ads that satisfy its {@code
   * Requirements}.
   */
  public synchronized void invalidateAds(String type, ClassAd request) {
    Expr requirements = request.lookup(CommonAttributes.REQUIREMENTS);
    if (byKey.remove(createKey(type, request)) == null && requirements != null) {
      byKey
          .values()
          .removeIf(ad ->
              ad.getString(CommonAttributes.MY_TYPE, "").equalsIgnoreCase(type)
                  && Evaluator.SYSTEM.evaluate(requirements, request, ad).isTrue());
    }
  }

  private static String createKey(String type, ClassAd ad) {
    return type + "/" + ad.getString(CommonAttributes.NAME, "");
  }

  public synchronized Stream<ClassAd> streamAds() {
    long now = clock.instant().getEpochSecond();
    byKey
        .values()
        .removeIf(ad ->
            now - ad.getLong(DaemonAttributes.LAST_HEARD_FROM, 0)
                > ad.getLong(DaemonAttributes.CLASS_AD_LIFETIME, DEFAULT_LIFETIME_SECONDS));
    return List.copyOf(byKey.values()).stream();
  }
}
