package kuntur.queue.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.os.OsException;
import kuntur.queue.fakes.FakeLoop;
import kuntur.queue.fakes.FakeUserFiles;
import kuntur.queue.store.LogCursor;
import kuntur.queue.store.OutboxDelivery;
import org.junit.jupiter.api.Test;

class OutboxTest {
  private final FakeLoop loop = new FakeLoop();
  private final FakeUserFiles files = new FakeUserFiles(loop);
  private final List<String> effects = new ArrayList<>();
  private final Outbox outbox =
      new Outbox(
          loop,
          files,
          new Outbox.DeliveryListener() {
            @Override
            public void onDelivered(long id) {
              effects.add("delivered " + id);
            }

            @Override
            public void onCursorChanged(LogCursor.Key key, Optional<LogCursor> cursor) {
              effects.add(
                  "cursor " + key.log() + " " + cursor.map(at -> "" + at.offset()).orElse("none"));
            }
          });

  @Test
  void deliveriesOfOneLogAreWrittenInOrderAndItsCursorExpires() {
    deliver(1, "ann", "/a", "one;");
    deliver(2, "ann", "/a", "two;");

    assertThat(advanceSeconds(0))
        .containsExactly(
            "callback 1", "delivered 1", "cursor /a 4", "callback 2", "delivered 2", "cursor /a 8");
    assertThat(files.logs).isEqualTo(Map.of("/a", "one;two;"));
    assertThat(advanceSeconds(4)).isEmpty();
    assertThat(advanceSeconds(1)).containsExactly("cursor /a none");
  }

  @Test
  void blockedLogDelaysOnlyItsOwnPartition() {
    files.getOwnerExecutor("ann").block();
    deliver(1, "ann", "/a", "one;");
    outbox.enqueueDeliveries("/a", List.of(), () -> effects.add("callback without events"));
    deliver(2, "bob", "/b", "two;");
    assertThat(advanceSeconds(0)).containsExactly("callback 2", "delivered 2", "cursor /b 4");

    files.getOwnerExecutor("ann").unblock();
    assertThat(advanceSeconds(0))
        .containsExactly("callback 1", "delivered 1", "cursor /a 4", "callback without events");
  }

  @Test
  void fullDiskRunsTheCallbackAndRetriesTheWrite() {
    files.errno = OsException.ENOSPC;
    deliver(1, "ann", "/a", "one;");
    assertThat(advanceSeconds(4)).containsExactly("callback 1");

    files.errno = 0;
    assertThat(advanceSeconds(1)).containsExactly("delivered 1", "cursor /a 4");
    assertThat(files.logs).isEqualTo(Map.of("/a", "one;"));
  }

  @Test
  void permanentErrorDropsTheDelivery() {
    files.errno = OsException.EACCES;
    deliver(1, "ann", "/a", "one;");

    assertThat(advanceSeconds(60)).containsExactly("callback 1", "delivered 1");
    assertThat(outbox.isBusy("/a")).isFalse();
  }

  @Test
  void recoverySkipsWrittenEventsAfterTheCursorAndCompletesATornOne() {
    files.logs.put("/a", "two;one;tw");
    outbox.recover(
        List.of(createDelivery(1, "ann", "/a", "one;"), createDelivery(2, "ann", "/a", "two;")),
        Map.of(new LogCursor.Key("/a", "/a"), new LogCursor(1, 4)));

    assertThat(advanceSeconds(0)).containsExactly("delivered 1", "delivered 2", "cursor /a 12");
    assertThat(files.logs).isEqualTo(Map.of("/a", "two;one;two;"));
  }

  private void deliver(long id, String owner, String log, String text) {
    outbox.enqueueDeliveries(
        log, List.of(createDelivery(id, owner, log, text)), () -> effects.add("callback " + id));
  }

  private static OutboxDelivery createDelivery(long id, String owner, String log, String text) {
    return new OutboxDelivery(
        id, owner, log, List.of(), List.of(new OutboxDelivery.PendingLogEvent(log, text)));
  }

  private List<String> advanceSeconds(long seconds) {
    loop.advanceClock(Duration.ofSeconds(seconds));
    List<String> taken = List.copyOf(effects);
    effects.clear();
    return taken;
  }
}
