package kuntur.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.queue.fakes.FakeLoop;
import kuntur.queue.jobs.PendingEvents;
import kuntur.queue.jobs.QueueEvent;
import kuntur.queue.jobs.QueuedJob;
import org.junit.jupiter.api.Test;

class DispatchingLoopTest {
  private static final QueuedJob JOB = new QueuedJob(ClassAd.parse("[ClusterId = 1; ProcId = 0]"));
  private static final QueueEvent CHANGED = new QueueEvent.JobChanged(JOB);
  private static final QueueEvent DUE = new QueueEvent.ReviewDue();

  private final FakeLoop fakeLoop = new FakeLoop();
  private final PendingEvents events = new PendingEvents();
  private final List<Object> trace = new ArrayList<>();

  @Test
  void eventsFollowTheirTaskAndJobChangesComeFirst() {
    DispatchingLoop loop = new DispatchingLoop(fakeLoop, events, trace::add);
    loop.execute(() -> {
      events.add(DUE);
      events.add(CHANGED);
      trace.add("first task");
    });
    loop.execute(() -> trace.add("second task"));

    fakeLoop.runDueTasks();
    assertThat(trace).containsExactly("first task", CHANGED, DUE, "second task");
  }

  @Test
  void failingHandlerLeavesNoEventForTheNextTask() {
    DispatchingLoop loop =
        new DispatchingLoop(
            fakeLoop,
            events,
            event -> {
              trace.add(event);
              throw new IllegalStateException("failure " + trace.size());
            });

    assertThatThrownBy(() -> loop.runAndDispatch(() -> List.of(CHANGED, DUE).forEach(events::add)))
        .hasMessage("failure 1");
    assertThat(trace).containsExactly(CHANGED, DUE);
  }
}
