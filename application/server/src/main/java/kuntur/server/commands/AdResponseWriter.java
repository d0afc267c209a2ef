package kuntur.server.commands;

import java.io.IOException;
import java.io.UncheckedIOException;
import kuntur.cedar.AdSink;
import kuntur.cedar.Query;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import kuntur.classad.References;
import kuntur.pool.NameLists;

/** Sends the ads of a response, applying the query's projection and limit. */
final class AdResponseWriter {
  private final Query query;
  private final AdSink sink;
  private final AttributeName[] projection;
  private long sentCount;

  AdResponseWriter(Query query, AdSink sink) {
    this.query = query;
    this.sink = sink;
    projection =
        NameLists.toCaseInsensitiveSet(query.projection()).stream()
            .map(AttributeName::of)
            .toArray(AttributeName[]::new);
  }

  /** Sends {@code ad} unless the limit is reached. Returns whether more ads may be sent. */
  boolean writeAd(ClassAd ad) {
    if (sentCount != query.limit()) {
      try {
        sink.accept(projection.length == 0 ? ad : projectAd(ad));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      sentCount++;
    }
    return sentCount != query.limit();
  }

  long getSentCount() {
    return sentCount;
  }

  /** Includes the attributes that the projected ones reference. */
  private ClassAd projectAd(ClassAd ad) {
    ClassAd.Builder projected = ClassAd.builder();
    for (AttributeName name : projection) {
      Expr value = ad.lookup(name);
      if (value != null) {
        projected.set(name, value);
      }
      if (value != null && !(value instanceof Literal)) {
        References references = References.of(value, ad);
        if (references.isOpaque()) {
          return ad;
        }
        projected.setAll(ad.project(references.getInternal()));
      }
    }
    return projected.build();
  }
}
