package kuntur.queue.fakes;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** A fake worker thread. It runs its tasks on a {@link FakeLoop}, unless it is blocked. */
public final class FakeThread implements Executor {
  private final FakeLoop loop;
  private final List<Runnable> waitingTasks = new ArrayList<>();
  private boolean isBlocked;

  public FakeThread(FakeLoop loop) {
    this.loop = loop;
  }

  public void block() {
    isBlocked = true;
  }

  public void unblock() {
    isBlocked = false;
    waitingTasks.forEach(loop::execute);
    waitingTasks.clear();
  }

  @Override
  public void execute(Runnable task) {
    if (isBlocked) {
      waitingTasks.add(task);
    } else {
      loop.execute(task);
    }
  }
}
