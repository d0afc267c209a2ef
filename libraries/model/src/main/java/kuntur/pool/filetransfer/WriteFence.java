package kuntur.pool.filetransfer;

/** Stops a queue from writing users' files once a standby may have taken over. */
public interface WriteFence {
  /** For a writer that has no standby. */
  WriteFence NONE = () -> {};

  /** Blocks for as long as this process may not write. Call it just before each write. */
  void await();
}
