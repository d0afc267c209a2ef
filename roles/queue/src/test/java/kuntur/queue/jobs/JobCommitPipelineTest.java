package kuntur.queue.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.pool.JobId;
import kuntur.pool.NewCluster;
import kuntur.pool.log.LogFormat;
import kuntur.queue.fakes.FakeLoop;
import kuntur.queue.fakes.FakeStore;
import kuntur.queue.fakes.FakeThread;
import kuntur.queue.fakes.FakeUserFiles;
import kuntur.queue.store.HistoryRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JobCommitPipelineTest {
  private final FakeLoop loop = new FakeLoop();
  private final FakeStore store = new FakeStore();
  private final FakeThread storeThread = new FakeThread(loop);
  private final FakeUserFiles files = new FakeUserFiles(loop);
  private final PendingEvents events = new PendingEvents();
  private final JobRegistry registry = new JobRegistry();
  private final List<ClassAd> visibleAds = new ArrayList<>();
  private final JobCommitPipeline commits =
      new JobCommitPipeline(
          loop,
          store,
          storeThread,
          files,
          () -> new EventLogTargets(LogFormat.from(List.of())),
          registry,
          new CommitPublisher(loop, registry.getTable(), (_, after) -> visibleAds.add(after)),
          events);

  @BeforeEach
  void recoverEmptyStore() {
    commits.recover(store.open());
    assertThat(takeEvents()).containsExactly(new QueueEvent.JobsAvailable(List.of()));
  }

  @Test
  void submissionCompletesAfterItsCommitAndItsLogEvent() {
    storeThread.block();
    files.getOwnerExecutor("ann").block();
    CompletableFuture<Void> reply = submitJob(() -> {});
    assertThat(listJobs()).isEmpty();
    assertThat(registry.getOwnerJobCount("ann")).isEqualTo(1);
    assertThat(takeEvents()).isEmpty();

    storeThread.unblock();
    loop.runDueTasks();
    assertThat(takeEvents()).containsExactly(new QueueEvent.JobsAvailable(listJobs()));
    assertThat(store.jobs).containsOnlyKeys(new JobId(1, 0));
    assertThat(visibleAds).isEmpty();
    assertThat(reply).isNotDone();

    files.getOwnerExecutor("ann").unblock();
    loop.runDueTasks();
    assertThat(files.logs.get("/job.log")).startsWith("000 (001.000.000)");
    assertThat(visibleAds).containsExactly(listJobs().getFirst().getAd());
    assertThat(reply).isCompleted();
  }

  @Test
  void blockedLogDelaysTheReplyForTwentySeconds() {
    files.getOwnerExecutor("ann").block();
    CompletableFuture<Void> reply = submitJob(() -> {});

    loop.advanceClock(Duration.ofSeconds(19));
    assertThat(reply).isNotDone();
    loop.advanceClock(Duration.ofSeconds(1));
    assertThat(reply).isCompleted();
  }

  @Test
  void recordingAnUpdateChangesMemoryAndAddsOneEvent() {
    QueuedJob job = addJob();
    ClassAd updated = job.getAd().with("Step", 1);
    List<ClassAd> storedAtCallback = new ArrayList<>();

    commits.recordUpdate(
        job, JobUpdate.of(updated), () -> storedAtCallback.add(store.jobs.get(job.getId())));
    assertThat(job.getAd()).isEqualTo(updated);
    assertThat(takeEvents()).containsExactly(new QueueEvent.JobChanged(job));
    assertThat(visibleAds).isEmpty();

    loop.runDueTasks();
    assertThat(storedAtCallback).containsExactly(updated);
    assertThat(visibleAds).containsExactly(updated);
    assertThat(takeEvents()).isEmpty();
  }

  @Test
  void updatesDuringACommitShareTheNextOne() {
    QueuedJob job = addJob();
    storeThread.block();
    for (int step = 1; step <= 3; step++) {
      commits.recordUpdate(job, JobUpdate.of(job.getAd().with("Step", step)));
      loop.runDueTasks();
    }

    storeThread.unblock();
    loop.runDueTasks();
    assertThat(store.batches)
        .extracting(batch -> batch.jobs().get(job.getId()).orElseThrow().getLong("Step", 0))
        .containsExactly(1L, 3L);
  }

  @Test
  void failedCommitDropsNewJobsAndRetriesUpdates() {
    QueuedJob job = addJob();
    store.isFull = true;
    commits.recordUpdate(job, JobUpdate.of(job.getAd().with("Step", 1)));
    CompletableFuture<Void> reply = submitJob(() -> {});
    assertThat(reply.exceptionNow()).hasMessageEndingWith("no job was added");
    assertThat(commits.isFailing()).isTrue();
    assertThat(registry.getOwnerJobCount("ann")).isEqualTo(1);
    assertThat(takeEvents()).containsExactly(new QueueEvent.JobChanged(job));

    store.isFull = false;
    loop.advanceClock(Duration.ofSeconds(1));
    assertThat(commits.isFailing()).isFalse();
    assertThat(store.jobs).isEqualTo(Map.of(job.getId(), job.getAd()));
    assertThat(takeEvents()).containsExactly(new QueueEvent.JobsAvailable(List.of(job)));
  }

  @Test
  void failedSubmissionWithEditsIsRetriedAtomically() {
    QueuedJob job = addJob();
    store.isFull = true;
    CompletableFuture<Void> reply =
        submitJob(() -> commits.recordUpdate(job, JobUpdate.of(job.getAd().with("Step", 1))));
    assertThat(reply.exceptionNow()).hasMessageEndingWith("the change will be saved then");

    store.isFull = false;
    loop.advanceClock(Duration.ofSeconds(1));
    assertThat(store.batches.getFirst().jobs()).containsOnlyKeys(job.getId(), new JobId(2, 0));
    assertThat(registry.getOwnerJobCount("ann")).isEqualTo(2);
  }

  @Test
  void jobEntersTheHistoryInTheCommitThatRemovesIt() {
    QueuedJob job = addJob();
    commits.recordUpdate(job, JobUpdate.of(job.getAd()).withQueueExit());
    assertThat(registry.getOwnerJobCount("ann")).isZero();
    assertThat(registry.getTable().findJob(job.getId())).isEqualTo(job);

    loop.runDueTasks();
    assertThat(store.batches).hasSize(1);
    assertThat(store.jobs).isEmpty();
    assertThat(store.listHistory()).containsExactly(new HistoryRecord(job.getAd(), false, true));
    assertThat(registry.getTable().findJob(job.getId())).isNull();
  }

  /** Submits a job, and discards the effects of that. */
  private QueuedJob addJob() {
    assertThat(submitJob(() -> {})).isCompleted();
    loop.advanceClock(Duration.ofSeconds(10));
    takeEvents();
    visibleAds.clear();
    store.batches.clear();
    return listJobs().getLast();
  }

  private CompletableFuture<Void> submitJob(Runnable prepare) {
    int clusterId = registry.allocateClusterId();
    ClassAd ad =
        ClassAd.parse("[Owner = \"ann\"; ProcId = 0; JobStatus = 1; UserLog = \"/job.log\"]")
            .with("ClusterId", clusterId);
    CompletableFuture<Void> reply =
        commits.submitJobs(
            List.of(new NewCluster(clusterId, ad, List.of(ad))),
            List.of(
                JobUpdate.of(
                    ad, JobEventFactory.createSubmitEvent(ad, loop.instant(), ClassAd.EMPTY))),
            prepare);
    loop.runDueTasks();
    return reply;
  }

  private List<QueuedJob> listJobs() {
    return registry.getTable().listJobs(List.of());
  }

  private List<QueueEvent> takeEvents() {
    return Stream.generate(events::poll).takeWhile(Objects::nonNull).toList();
  }
}
