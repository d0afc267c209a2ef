package kuntur.cedar;

import java.io.IOException;
import kuntur.classad.ClassAd;

/** Receives the ads of a response as they arrive. */
public interface AdSink {
  void accept(ClassAd ad) throws IOException;
}
