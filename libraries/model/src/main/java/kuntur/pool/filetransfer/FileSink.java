package kuntur.pool.filetransfer;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;

/** Receives a tree of files. Names are relative, and a directory comes before what is in it. */
public interface FileSink {
  void acceptDirectory(String name) throws IOException;

  /** Reads exactly {@code size} bytes from {@code content}. */
  void acceptFile(String name, int mode, long size, ReadableByteChannel content) throws IOException;

  /** Reports that the sender cannot read the file {@code name}. */
  void reportMissingFile(String name, int errno, String cause) throws IOException;

  /** Sends a tree of files. */
  interface Source {
    void sendTo(FileSink sink) throws IOException;
  }
}
