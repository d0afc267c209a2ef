package kuntur.execute.process;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.function.LongConsumer;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.ForwardingSink;

/** Passes files on, and counts their bytes. */
final class CountingSink extends ForwardingSink {
  private final LongConsumer counter;

  CountingSink(FileSink sink, LongConsumer counter) {
    super(sink);
    this.counter = counter;
  }

  @Override
  public void acceptFile(String name, int mode, long size, ReadableByteChannel content)
      throws IOException {
    counter.accept(size);
    super.acceptFile(name, mode, size, content);
  }
}
