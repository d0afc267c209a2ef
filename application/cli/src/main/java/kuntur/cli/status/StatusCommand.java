package kuntur.cli.status;

import static kuntur.classad.Value.UNDEFINED;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import kuntur.cedar.ManagerClient;
import kuntur.cedar.Query;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.References;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.format.AdReader;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.cli.output.AdFile;
import kuntur.cli.output.AdPrinter;
import kuntur.cli.output.AdSource;
import kuntur.cli.output.ExprArgumentParser;
import kuntur.cli.output.OutputOptions;
import org.jspecify.annotations.Nullable;

/** {@code condor_status}: selects, sorts and prints slot ads and other ads. */
public final class StatusCommand implements CliCommand {
  private final OutputOptions outputOptions = new OutputOptions();
  private final List<Expr> constraints = new ArrayList<>();
  private final List<Expr> sortKeys = new ArrayList<>();
  private @Nullable AdSource source;
  private @Nullable ClassAd target;
  private long limit = -1;
  private StatusView view = StatusView.SLOTS;
  private @Nullable String adTypeOverride;
  private boolean shouldSort = true;
  private boolean useNaturalOrder = true;
  private boolean totalsOnly;
  private boolean wide;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    poolOptions
        .declareOptions(declareViewOptions(createOptionParser(context)))
        .parse(arguments, poolOptions::addName);
    restrictToNames(poolOptions.getNames());
    if (source == null) {
      ManagerClient manager = poolOptions.connectToPool().manager();
      source =
          (query, sink) ->
              manager.query(adTypeOverride == null ? view.adType : adTypeOverride, query, sink);
    }
    if (view == StatusView.CLAIMED) {
      constraints.add(Expr.parse("State == \"Claimed\""));
    } else if (view == StatusView.COMPACT && outputOptions.hasCustomFormat()) {
      constraints.add(Expr.parse("DynamicSlot =!= true"));
    }
    sortKeys.addAll(
        List.of(
            Expr.ofAttribute(CommonAttributes.MACHINE), Expr.ofAttribute(CommonAttributes.NAME)));
    AdPrinter printer = createPrinter(context.out());
    source.fetch(
        Query.where(Expr.allOf(constraints)).select(computeProjection()).withLimit(limit),
        printer::print);
    printer.finish();
    return 0;
  }

  private OptionParser createOptionParser(CommandContext context) {
    return outputOptions
        .declareOptions(
            new OptionParser(
                "condor_status [OPTION...] [NAME...]",
                "Shows the pool's slots, or those of the named slots and machines."))
        .option(
            "ads",
            "FILE",
            "read ads from a file; after a colon: auto, long, new, json, jsonl or xml",
            cursor -> source = AdFile.fromOption(context, cursor))
        .valueOption(
            "con|straint",
            "EXPR",
            "show only ads for which this is true",
            text -> constraints.add(ExprArgumentParser.parse(text)))
        .flag(
            "av|ailable",
            "show only slots that can start a job",
            () -> constraints.add(Expr.parse("State == \"Unclaimed\" && Cpus > 0 && Memory > 0")))
        .option(
            "lim|it",
            "N",
            "show at most this many ads",
            cursor -> limit = cursor.nextNonNegativeLong())
        .valueOption(
            "so|rt",
            "EXPR",
            "sort by this expression, omitting ads where it is undefined; \"no\" for no sorting",
            this::addSortKey)
        .option(
            "nat|ural",
            "",
            "sort numbers in names by value; -natural:off sorts by character",
            cursor -> useNaturalOrder = !cursor.getModifiers().equals("off"))
        .valueOption(
            "tar|get",
            "FILE",
            "use the file's first ad as TARGET in -af and -format",
            name -> target = readFirstAd(context, name))
        .flag("t|otals", "show only the totals", () -> totalsOnly = true)
        .flag("w|ide", "do not truncate headings or platforms", () -> wide = true);
  }

  private OptionParser declareViewOptions(OptionParser parser) {
    return parser
        .flag("star|td slo|ts", "show slots (the default)", () -> view = StatusView.SLOTS)
        .flag("com|pact", "show a line for each machine", () -> view = StatusView.COMPACT)
        .flag("cl|aimed r|un", "show claimed slots, and for whom", () -> view = StatusView.CLAIMED)
        .flag(
            "stat|e",
            "show how long slots have been in their states",
            () -> view = StatusView.STATE)
        .flag("se|rver", "show slots' memory and disk", () -> view = StatusView.SERVER)
        .flag("sc|hedd", "show queues", () -> view = StatusView.QUEUES)
        .flag("subm|itters", "show submitters", () -> view = StatusView.SUBMITTERS)
        .flag("m|aster", "show the pool's processes", () -> view = StatusView.MASTERS)
        .flag("col|lector", "show collector ads", () -> view = StatusView.COLLECTORS)
        .flag("neg|otiator", "show negotiator ads", () -> view = StatusView.NEGOTIATORS)
        .flag("an|y", "show ads of every type", () -> view = StatusView.ANY)
        .flag(
            "acc|ounting",
            "show the accounting ads that condor_userprio reads",
            () -> {
              view = StatusView.ANY;
              adTypeOverride = "Accounting";
            });
  }

  private static ClassAd readFirstAd(CommandContext context, String name) {
    try {
      return AdReader.readAll(context.resolvePath(name)).stream()
          .findFirst()
          .orElseThrow(() -> new CommandException(name + ": there is no ad in this file"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void addSortKey(String text) {
    if (text.equalsIgnoreCase("no")) {
      shouldSort = false;
    } else {
      sortKeys.add(ExprArgumentParser.parse(text));
      constraints.add(new Expr.Binary(BinaryOp.ISNT, sortKeys.getLast(), UNDEFINED));
    }
  }

  private void restrictToNames(List<String> names) {
    List<Expr> alternatives = new ArrayList<>();
    for (String name : names) {
      alternatives.add(
          new Expr.Binary(BinaryOp.EQUAL, Expr.ofAttribute(CommonAttributes.NAME), Expr.of(name)));
      alternatives.add(
          new Expr.Binary(
              BinaryOp.EQUAL, Expr.ofAttribute(CommonAttributes.MACHINE), Expr.of(name)));
    }
    if (!alternatives.isEmpty()) {
      constraints.add(Expr.anyOf(alternatives));
    }
  }

  private AdPrinter createPrinter(OutputStream out) {
    if (totalsOnly && !outputOptions.hasCustomFormat()) {
      return view.createTotalsPrinter(out, wide);
    }
    AdPrinter printer =
        outputOptions.hasCustomFormat()
            ? outputOptions.createPrinter(out, target)
            : view.createTablePrinter(out, wide);
    return shouldSort ? new SortingPrinter(sortKeys, useNaturalOrder, printer) : printer;
  }

  /** Returns the attributes that sorting and printing read, or none if they may read any. */
  private Set<String> computeProjection() {
    Collection<String> printedAttributes =
        outputOptions.hasCustomFormat()
            ? outputOptions.computeProjection().orElse(null)
            : view.getAttributes();
    References keyReferences = References.of(new Expr.ListExpr(sortKeys));
    if (printedAttributes == null || keyReferences.isOpaque() || target != null) {
      return Set.of();
    }
    Set<String> names = new TreeSet<>(keyReferences.getOwn());
    names.addAll(printedAttributes);
    return Collections.unmodifiableSet(names);
  }
}
