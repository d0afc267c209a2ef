package kuntur.queue.files;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.ReadableByteChannel;
import java.time.Duration;
import kuntur.classad.attributes.JobAttributes;
import kuntur.os.OsException;
import kuntur.pool.JobStatus;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.ForwardingSink;

/**
 * The sink of one attempt's transfer. It acquires a transfer queue permit once it exceeds {@code
 * LARGE_BYTES}, and stops waiting when the attempt ends.
 */
final class ThrottledFileSink extends ForwardingSink implements AutoCloseable {
  private static final Duration PERMIT_POLL_INTERVAL = Duration.ofSeconds(1);

  private final TransferQueue transferQueue;
  private final AttemptFileAccessRegistry accessRegistry;
  private final AttemptFileAccess attempt;
  private final String owner;
  private final long maxBytes;
  private long transferredBytes;
  private boolean hasPermit;

  ThrottledFileSink(
      FileSink delegate,
      TransferQueue transferQueue,
      AttemptFileAccessRegistry accessRegistry,
      AttemptFileAccess attempt,
      long maxBytes) {
    super(delegate);
    this.transferQueue = transferQueue;
    this.accessRegistry = accessRegistry;
    this.attempt = attempt;
    this.maxBytes = maxBytes;
    owner = attempt.getAd().getString(JobAttributes.OWNER, "");
  }

  @Override
  public void acceptFile(String name, int mode, long size, ReadableByteChannel content)
      throws IOException {
    if (size > maxBytes - transferredBytes) {
      reportMissingFile(
          name,
          FileTransferSpec.LIMIT_EXCEEDED_ERRNO,
          "%s: it takes the job's files over their limit of %d MB".formatted(name, maxBytes >> 20));
      return;
    }
    transferredBytes += size;
    while (transferredBytes > FileTransferSpec.LARGE_TRANSFER_BYTES && !hasPermit) {
      if (!JobStatus.of(accessRegistry.getAccess(attempt.getId()).getAd()).isActive()) {
        throw new OsException(
            name, OsException.EACCES, "the job was stopped while it waited in the transfer queue");
      }
      try {
        hasPermit = transferQueue.tryAcquirePermit(owner, PERMIT_POLL_INTERVAL);
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("the queue is stopping");
      }
    }
    super.acceptFile(name, mode, size, content);
  }

  @Override
  public void close() {
    if (hasPermit) {
      transferQueue.releasePermit(owner);
    }
  }
}
