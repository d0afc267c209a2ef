package kuntur.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.execute.attempt.JobRunner;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobId;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.CoalescingTimer;

/**
 * Runs jobs that only consume simulated time. These job attributes define the behavior, and may
 * reference the slot as {@code TARGET}:
 *
 * <ul>
 *   <li>{@code SimSeconds}: the run time
 *   <li>{@code SimExitCode}: the exit code
 *   <li>{@code SimLeavingSeconds}: the time from the soft-kill signal to the exit
 * </ul>
 *
 * <p>A job's standard output is its attempt id.
 */
public final class SimulatedJobRunner implements JobRunner {
  private final SimulationScheduler.SimulatedProcess process;
  private final Function<String, Optional<JobFileService>> queues;
  private final Set<SimulatedJob> sandboxes = new LinkedHashSet<>();

  SimulatedJobRunner(
      SimulationScheduler.SimulatedProcess process,
      Function<String, Optional<JobFileService>> queues) {
    this.process = process;
    this.queues = queues;
  }

  /** Returns the jobs that currently have a process. */
  public List<JobId> getRunningJobs() {
    return sandboxes.stream()
        .filter(job -> !job.hasExited)
        .map(job -> JobId.of(job.assignment.job()))
        .toList();
  }

  public int getSandboxCount() {
    return sandboxes.size();
  }

  /** Makes a running job report {@code values}, as by chirp. */
  public void reportAttributes(JobId id, ClassAd values) {
    sandboxes.stream()
        .filter(job -> !job.hasExited && JobId.of(job.assignment.job()).equals(id))
        .forEach(job -> job.events.onProgress(values));
  }

  @Override
  public JobHandle startJob(Assignment assignment, JobListener events) {
    SimulatedJob job = new SimulatedJob(assignment, events);
    sandboxes.add(job);
    events.onStarted(
        ClassAd.EMPTY
            .with(EventAttributes.EXECUTE_HOST, "<sim>")
            .with(
                EventAttributes.SLOT_NAME, assignment.slot().getString(CommonAttributes.NAME, "")));
    job.resume();
    return job;
  }

  private final class SimulatedJob implements JobHandle {
    final Assignment assignment;
    final JobListener events;
    final CoalescingTimer exitTimer = new CoalescingTimer(process, this::handleExit);
    long remainingMillis;
    long resumeTimeMillis;
    Optional<HoldOrEvictReason> interruption = Optional.empty();
    boolean hasExited;

    SimulatedJob(Assignment assignment, JobListener events) {
      this.assignment = assignment;
      this.events = events;
      remainingMillis = (long) (1000 * evaluateNumber(JobAttributes.SIM_SECONDS));
    }

    private double evaluateNumber(String name) {
      return process
          .getEvaluator()
          .evaluate(name, assignment.job(), assignment.slot())
          .asDouble()
          .orElse(0);
    }

    private void handleExit() {
      hasExited = true;
      redeliverOutputs();
    }

    @Override
    public void softKill(HoldOrEvictReason cause) {
      scheduleInterruption(
          cause,
          Duration.ofMillis((long) (1000 * evaluateNumber(JobAttributes.SIM_LEAVING_SECONDS))));
    }

    @Override
    public void kill(HoldOrEvictReason cause) {
      scheduleInterruption(cause, Duration.ZERO);
    }

    private void scheduleInterruption(HoldOrEvictReason cause, Duration delay) {
      if (!hasExited) {
        interruption = interruption.or(() -> Optional.of(cause));
        exitTimer.scheduleWithin(delay);
      }
    }

    @Override
    public void suspend() {
      if (!hasExited) {
        exitTimer.cancel();
        remainingMillis -= process.millis() - resumeTimeMillis;
        events.onSuspended(1);
      }
    }

    @Override
    public void resume() {
      if (!hasExited) {
        resumeTimeMillis = process.millis();
        exitTimer.scheduleWithin(Duration.ofMillis(remainingMillis));
      }
    }

    @Override
    public void updateJobAd(ClassAd job) {}

    @Override
    public void peek(long requestId, FileChunk.Request request) {
      throw new UnsupportedOperationException("simulated jobs have no live files");
    }

    @Override
    public void redeliverOutputs() {
      boolean sendsFiles =
          interruption.isEmpty()
              && new FileTransferSpec(assignment.job()).transfersStream(FileTransferSpec.STDOUT);
      if (sendsFiles) {
        queues.apply(assignment.queue()).ifPresent(this::sendOutput);
      }
      ClassAd values =
          interruption.isPresent()
              ? ClassAd.EMPTY
              : ClassAd.builder()
                  .set(JobAttributes.EXIT_BY_SIGNAL, false)
                  .set(JobAttributes.EXIT_CODE, (long) evaluateNumber(JobAttributes.SIM_EXIT_CODE))
                  .build();
      events.onEnded(
          AttemptResult.of(values, interruption, "", "").withSandbox(sendsFiles ? "/sandbox" : ""));
    }

    private void sendOutput(JobFileService queue) {
      byte[] text = assignment.attempt().getBytes(UTF_8);
      try {
        queue.storeFiles(
            assignment.attempt(),
            JobFileService.TransferPurpose.OUTPUT,
            sink ->
                sink.acceptFile(
                    FileTransferSpec.STDOUT,
                    0644,
                    text.length,
                    Channels.newChannel(new ByteArrayInputStream(text))));
      } catch (IOException _) {
        // The attempt is no longer active.
      }
    }

    @Override
    public void retainSandbox() {}

    @Override
    public void discardSandbox() {
      sandboxes.remove(this);
    }
  }
}
