package kuntur.cli.output;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import kuntur.classad.ClassAd;
import kuntur.classad.References;
import kuntur.classad.format.AdFormat;
import kuntur.classad.format.AdWriter;
import kuntur.cli.framework.ArgumentCursor;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import org.jspecify.annotations.Nullable;

/** The options that replace a query tool's default table with selected fields or complete ads. */
public final class OutputOptions {
  private final FieldPrinter.Layout layout = new FieldPrinter.Layout();
  private final SortedSet<String> attributes = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private @Nullable AdFormat format;

  /** Adds these options to a command line. */
  public OptionParser declareOptions(OptionParser parser) {
    return parser
        .option(
            "af autof|ormat",
            "EXPR...",
            "print values; after a colon: j job id, l labels, h headings, V quotes, r raw, and , t n g separators",
            cursor -> layout.addAutoFormatFields(cursor.getModifiers(), cursor.nextOperands()))
        .option(
            "f|ormat",
            "FORMAT EXPR",
            "print a value in a printf format",
            cursor -> layout.addFormatField(cursor.next(), cursor.next()))
        .option(
            "l|ong",
            "",
            "print whole ads; after a colon: long, new, json, jsonl or xml",
            cursor -> selectLongFormat(cursor.getModifiers()))
        .flag("js|on", "print whole ads as a JSON array", () -> format = AdFormat.JSON)
        .flag("jsonl", "print each ad as a line of JSON", () -> format = AdFormat.JSON_LINES)
        .flag("x|ml", "print whole ads as XML", () -> format = AdFormat.XML)
        .valueOption(
            "at|tributes",
            "A,B,...",
            "print only these attributes of whole ads",
            names -> attributes.addAll(List.of(names.split("[,\\s]+", -1))));
  }

  /** Returns the format that an option's modifier names. */
  public static AdFormat parseFormat(String name) {
    return AdFormat.findByName(name)
        .orElseThrow(() ->
            new CommandException(
                "there is no format \"" + name + "\"; choose long, new, json, jsonl or xml"));
  }

  private void selectLongFormat(String formatName) {
    // A plain -long keeps a format that -json or -xml has selected.
    format =
        formatName.isEmpty()
            ? Objects.requireNonNullElse(format, AdFormat.LONG)
            : parseFormat(formatName);
  }

  /** Whether any of these options was specified, which replaces the tool's default table. */
  public boolean hasCustomFormat() {
    return format != null || !attributes.isEmpty() || !layout.getFields().isEmpty();
  }

  /**
   * Returns the attributes that the output names, or empty if it needs complete ads. A source that
   * sends only these must add the attributes that they refer to.
   */
  public Optional<SortedSet<String>> computeProjection() {
    SortedSet<String> names = new TreeSet<>(attributes);
    for (OutputField field : layout.getFields()) {
      References references = References.of(field.expr());
      if (references.isOpaque()) {
        return Optional.empty();
      }
      names.addAll(references.getOwn());
    }
    names.remove("");
    return names.isEmpty() ? Optional.empty() : Optional.of(names);
  }

  /**
   * Returns {@link #computeProjection} as a query's projection, in which an empty collection means
   * all attributes.
   */
  public Collection<String> getProjectedAttributes() {
    return computeProjection().orElseGet(TreeSet::new);
  }

  /** Returns the maximum line length that {@code -wide} or {@code -wide:N} allows. */
  public static int parseMaxLineLength(ArgumentCursor cursor) {
    return cursor.getModifiers().isEmpty()
        ? Integer.MAX_VALUE
        : Math.max(1, ArgumentCursor.parseInt("-wide:", cursor.getModifiers()));
  }

  public AdPrinter createPrinter(OutputStream out) {
    return createPrinter(out, null);
  }

  /** Returns the selected printer, which evaluates fields with {@code target} as the TARGET ad. */
  public AdPrinter createPrinter(OutputStream out, @Nullable ClassAd target) {
    if (!layout.getFields().isEmpty()) {
      if (format != null) {
        throw new CommandException(
            "-af and -format cannot be combined with -long, -json or -xml; use -attributes to choose from whole ads");
      }
      return new FieldPrinter(layout, out, target);
    }
    AdWriter writer = new AdWriter(out, Objects.requireNonNullElse(format, AdFormat.LONG));
    return new AdPrinter() {
      @Override
      public void print(ClassAd ad) throws IOException {
        writer.write(attributes.isEmpty() ? ad : ad.project(attributes));
      }

      @Override
      public void finish() throws IOException {
        writer.finish();
      }
    };
  }
}
