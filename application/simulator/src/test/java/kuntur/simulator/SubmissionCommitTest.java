package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.NewCluster;
import kuntur.pool.Selector;
import kuntur.queue.JobAttributeEditor;
import org.junit.jupiter.api.Test;

class SubmissionCommitTest extends SimulatedPoolFixture {
  private static final String HELD = "hold = true\n";

  private CompletableFuture<List<String>> editAndSubmit(JobId job) {
    ClassAd held = ClassAd.parse("[JobUniverse = 5; JobStatus = 5]");
    return pool.getJobService()
        .editAndSubmit(
            ADMINISTRATOR,
            List.of(
                new JobAttributeEditor.Edit(
                    Selector.of(List.of(job)), "Edited", Optional.of(Expr.of(true)))),
            List.of(
                new NewCluster(
                    pool.getJobService().allocateClusterId(), held, List.of(ClassAd.EMPTY))));
  }

  @Test
  void anEditAndASubmissionReachTheStoreTogether() {
    for (boolean isDiskFull : List.of(false, true)) {
      startPool("");
      JobId job = submitJobs("ana", HELD + "queue");
      pool.getStore().setDiskFull(isDiskFull);
      CompletableFuture<List<String>> reply = editAndSubmit(job);
      if (isDiskFull) {
        advanceSeconds(3);
        assertThat(reply).isCompletedExceptionally();
        pool.getStore().setDiskFull(false);
      }
      scheduler.runUntil(
          () -> pool.getStore().getJobs().size() == 2 || isEditStored(), Duration.ofMinutes(1));
      assertThat(pool.getStore().getJobs()).hasSize(2);
      assertThat(isEditStored()).isTrue();
    }
  }

  private boolean isEditStored() {
    return pool.getStore().getJobs().stream().anyMatch(job -> job.has("Edited"));
  }

  @Test
  void concurrentSubmissionsRespectTheOwnersLimit() {
    startPool("MAX_JOBS_PER_OWNER = 5");
    pool.getStore().setDiskFull(true);
    CompletableFuture<Integer> lost = pool.submitJobs("ana", HELD + "queue 5");
    advanceSeconds(3);
    assertThat(lost).isCompletedExceptionally();
    pool.getStore().setDiskFull(false);
    List<CompletableFuture<Integer>> replies =
        Stream.generate(() -> pool.submitJobs("ana", HELD + "queue 2")).limit(4).toList();
    advanceSeconds(3);
    assertThat(replies).filteredOn(CompletableFuture::isCompletedExceptionally).hasSize(2);
    assertThat(queryJobs("true")).hasSize(4);
  }

  @Test
  void lateMaterializationWaitsForCapacityUnderOwnerLimit() {
    startPool("MAX_JOBS_PER_OWNER = 3");
    JobId other = submitJobs("ana", HELD + "queue");
    submitJobs("ana", HELD + "+Late = true\nmax_materialize = 10\nqueue 10");
    assertThat(queryJobs("Late")).hasSize(2);
    applyAction(JobAction.REMOVE, other);
    assertThat(queryJobs("Late")).hasSize(3);
  }
}
