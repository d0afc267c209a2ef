package kuntur.queue.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.pool.JobId;
import kuntur.pool.JobStateChanges;
import kuntur.pool.JobStatus;
import org.junit.jupiter.api.Test;

class JobChangeFeedTest {
  private final JobChangeFeed feed = new JobChangeFeed(InstantSource.fixed(Instant.EPOCH));

  private static ClassAd createJobAd(int proc, JobStatus status) {
    return ClassAd.EMPTY.with("ClusterId", 1).with("ProcId", proc).with("JobStatus", status.code);
  }

  private JobStateChanges readChangesAfter(String cursor) throws InterruptedException {
    return feed.readChangesAfter(cursor, Duration.ZERO);
  }

  @Test
  void readerResumesAtAnyCursorAndReceivesOnlyStatusChanges() throws InterruptedException {
    String start = readChangesAfter("").cursor();
    feed.recordChange(null, createJobAd(0, JobStatus.IDLE), false);
    feed.recordChange(
        createJobAd(0, JobStatus.IDLE), createJobAd(0, JobStatus.IDLE).with("JobPrio", 3), false);
    feed.recordChange(createJobAd(0, JobStatus.IDLE), createJobAd(0, JobStatus.REMOVED), true);

    List<JobStateChanges.Item> items = readChangesAfter(start).items();
    assertThat(items)
        .extracting(JobStateChanges.Item::status)
        .containsExactly(JobStatus.IDLE, JobStatus.REMOVED);
    assertThat(readChangesAfter(items.getFirst().cursor()).items())
        .containsExactly(items.getLast());
    assertThat(readChangesAfter(items.getLast().cursor()))
        .isEqualTo(new JobStateChanges(List.of(), items.getLast().cursor(), false));
  }

  @Test
  void expiredOrForeignCursorReportsAGap() throws InterruptedException {
    String start = readChangesAfter("").cursor();
    IntStream.range(0, JobChangeFeed.CAPACITY)
        .forEach(proc -> feed.recordChange(null, createJobAd(proc, JobStatus.IDLE), false));
    String second = readChangesAfter(start).items().getFirst().cursor();
    feed.recordChange(null, createJobAd(JobChangeFeed.CAPACITY, JobStatus.IDLE), false);

    assertThat(readChangesAfter(start).hasGap()).isTrue();
    assertThat(readChangesAfter(second).items().getFirst().job()).isEqualTo(new JobId(1, 1));
    assertThat(
            new JobChangeFeed(InstantSource.system())
                .readChangesAfter(start, Duration.ZERO)
                .hasGap())
        .isTrue();
  }
}
