package kuntur.cli.output;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import kuntur.cedar.AdSink;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Literal;
import kuntur.classad.format.AdFormat;
import kuntur.classad.format.AdReader;
import kuntur.cli.framework.ArgumentCursor;
import kuntur.cli.framework.CommandContext;
import org.jspecify.annotations.Nullable;

/**
 * The ads in a file, or on standard input if the name is {@code -}.
 *
 * @param format null to detect it from the file's first bytes
 */
public record AdFile(CommandContext context, String name, @Nullable AdFormat format)
    implements AdSource {
  /** Consumes the file name that follows an option such as {@code -ads:json}. */
  public static AdFile fromOption(CommandContext context, ArgumentCursor cursor) {
    String formatName = cursor.getModifiers();
    return new AdFile(
        context,
        cursor.next(),
        formatName.isEmpty() || formatName.equals("auto")
            ? null
            : OutputOptions.parseFormat(formatName));
  }

  @Override
  public void fetch(Query query, AdSink sink) throws IOException {
    try (InputStream stream = context.openInput(name)) {
      AdReader reader = new AdReader(stream, name, format);
      for (long sentCount = 0; sentCount != query.limit(); ) {
        ClassAd ad = reader.next();
        if (ad == null) {
          return;
        } else if (Evaluator.SYSTEM.evaluate(query.constraint(), ad).isTrue()) {
          sink.accept(projectIfSafe(ad, query.projection()));
          sentCount++;
        }
      }
    }
  }

  /**
   * Drops the attributes outside {@code projection}, unless a projected attribute is an expression
   * that may refer to them.
   */
  private static ClassAd projectIfSafe(ClassAd ad, Collection<String> projection) {
    ClassAd projected = ad.project(projection);
    for (ClassAd.Entry entry : projected.getEntries()) {
      if (!(entry.expr() instanceof Literal)) {
        return ad;
      }
    }
    return projection.isEmpty() ? ad : projected;
  }
}
