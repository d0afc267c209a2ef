package kuntur.queue.fakes;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import kuntur.classad.ClassAd;
import kuntur.pool.JobId;
import kuntur.queue.store.HistoryQuery;
import kuntur.queue.store.HistoryRecord;
import kuntur.queue.store.QueueStore;
import kuntur.queue.store.WriteBatch;

/** A store in memory that records its batches, and fails while {@link #isFull} is set. */
public final class FakeStore implements QueueStore {
  public final List<WriteBatch> batches = new ArrayList<>();
  public final Map<JobId, ClassAd> jobs = new TreeMap<>();
  public boolean isFull;
  private long epoch;
  private int nextCluster = 1;

  @Override
  public Contents open() {
    return new Contents(++epoch, nextCluster, List.copyOf(jobs.values()), List.of(), Map.of());
  }

  @Override
  public void commit(WriteBatch batch) throws IOException {
    if (isFull) {
      throw new IOException("no space left");
    }
    batches.add(batch);
    nextCluster = batch.nextClusterId();
    batch.jobs().forEach((id, ad) -> jobs.compute(id, (_, _) -> ad.orElse(null)));
  }

  public List<HistoryRecord> listHistory() {
    return batches.stream().flatMap(batch -> batch.history().stream()).toList();
  }

  @Override
  public void readHistory(HistoryQuery query, Predicate<ClassAd> reader) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
