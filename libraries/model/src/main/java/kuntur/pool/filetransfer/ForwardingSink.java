package kuntur.pool.filetransfer;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;

/** Forwards every call to a delegate. */
public class ForwardingSink implements FileSink {
  private final FileSink delegate;

  public ForwardingSink(FileSink delegate) {
    this.delegate = delegate;
  }

  @Override
  public void acceptDirectory(String name) throws IOException {
    delegate.acceptDirectory(name);
  }

  @Override
  public void acceptFile(String name, int mode, long size, ReadableByteChannel content)
      throws IOException {
    delegate.acceptFile(name, mode, size, content);
  }

  @Override
  public void reportMissingFile(String name, int errno, String cause) throws IOException {
    delegate.reportMissingFile(name, errno, cause);
  }
}
