package kuntur.queue.jobs;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.pool.log.JobEvent;

/**
 * A job's next ad, and the log events that are committed with it.
 *
 * @param endsAttempt whether the ad is also the history record of an attempt
 * @param leavesQueue whether the job moves to the history
 */
public record JobUpdate(
    ClassAd ad, List<JobEvent> events, boolean endsAttempt, boolean leavesQueue) {

  public static JobUpdate of(ClassAd ad, JobEvent... events) {
    return new JobUpdate(ad, List.of(events), false, false);
  }

  public JobUpdate withAd(ClassAd newAd) {
    return new JobUpdate(newAd, events, endsAttempt, leavesQueue);
  }

  public JobUpdate prependEvent(JobEvent event) {
    List<JobEvent> allEvents = new ArrayList<>(events);
    allEvents.addFirst(event);
    return new JobUpdate(ad, allEvents, endsAttempt, leavesQueue);
  }

  public JobUpdate appendEvent(JobEvent event) {
    List<JobEvent> allEvents = new ArrayList<>(events);
    allEvents.add(event);
    return new JobUpdate(ad, allEvents, endsAttempt, leavesQueue);
  }

  public JobUpdate withAttemptEnd() {
    return new JobUpdate(ad, events, true, leavesQueue);
  }

  public JobUpdate withQueueExit() {
    return new JobUpdate(ad, events, endsAttempt, true);
  }
}
