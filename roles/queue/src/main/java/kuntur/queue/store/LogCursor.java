package kuntur.queue.store;

/** The offset up to which a partition has written a log. No undelivered event is before it. */
public record LogCursor(long inode, long offset) {
  public static final LogCursor START = new LogCursor(0, 0);

  /** A partition writes to several logs if its jobs have their own logs as well as a shared one. */
  public record Key(String partition, String log) {}
}
