package kuntur.cli.output;

import java.io.IOException;
import kuntur.classad.ClassAd;

/** Prints ads as they arrive. */
public interface AdPrinter {
  void print(ClassAd ad) throws IOException;

  /** Prints whatever follows the last ad. */
  void finish() throws IOException;
}
