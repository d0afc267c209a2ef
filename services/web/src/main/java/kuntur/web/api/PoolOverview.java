package kuntur.web.api;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import kuntur.pool.CondorVersion;
import kuntur.web.monitoring.PoolSnapshot;
import kuntur.web.monitoring.PoolSnapshotCache;
import kuntur.web.monitoring.SampleHistory;

/**
 * A summary of the pool.
 *
 * @param user the user that the token authenticates
 * @param problems the errors that left part of the summary empty
 */
record PoolOverview(
    String user,
    String version,
    PoolSnapshot.Sample now,
    List<PoolSnapshot.Usage> submitters,
    List<PoolSnapshot.Sample> trend,
    List<String> problems) {
  static PoolOverview of(ApiRequest request, PoolSnapshotCache snapshotCache) throws IOException {
    request.requireReadAccess();
    Duration span =
        Duration.ofMinutes(
            request.getLong(ApiParameter.MINUTES, 60, 1, SampleHistory.RETENTION.toMinutes()));
    PoolSnapshot snapshot = snapshotCache.getSnapshot();
    return new PoolOverview(
        request.caller().user(),
        CondorVersion.KUNTUR,
        snapshot.sample(),
        snapshot.submitters(),
        snapshotCache.getHistory().getSamplesEndingWith(snapshot.sample(), span),
        snapshot.problems());
  }
}
