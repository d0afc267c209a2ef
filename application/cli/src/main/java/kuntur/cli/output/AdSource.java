package kuntur.cli.output;

import java.io.IOException;
import kuntur.cedar.AdSink;
import kuntur.cedar.Query;

/** Where a query tool gets its ads: a pool or a file. */
public interface AdSource {
  /**
   * Passes the ads that match {@code query} to {@code sink}, possibly with attributes beyond its
   * projection.
   */
  void fetch(Query query, AdSink sink) throws IOException;
}
