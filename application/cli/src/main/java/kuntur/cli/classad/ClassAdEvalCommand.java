package kuntur.cli.classad;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import kuntur.classad.AttributeName;
import kuntur.classad.AttributeReadListener;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.classad.format.AdFormatException;
import kuntur.classad.format.AdReader;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.output.ExprArgumentParser;
import org.jspecify.annotations.Nullable;

/**
 * {@code classad_eval}: processes options, assignments and expressions in order, each against the
 * ad built so far.
 */
public final class ClassAdEvalCommand implements CliCommand {
  private ClassAd myAd = ClassAd.EMPTY;
  private @Nullable ClassAd targetAd;
  private boolean quiet;
  private boolean debug;
  private boolean isMyAdPrinted;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
                "classad_eval [OPTION | AD | ASSIGNMENT | EXPRESSION]...",
                "Evaluates ClassAd expressions. Ads and assignments add to their context.")
            .valueOption(
                "my-file file ad-file",
                "FILE",
                "use the file's first ad as the context",
                file -> myAd = readFirstAd(context, file))
            .valueOption(
                "target-file target-ad",
                "FILE",
                "use the file's first ad as TARGET",
                file -> targetAd = readFirstAd(context, file))
            .flag("quiet", "do not print the context from here on", () -> quiet = true)
            .flag("debug", "show on standard error which attributes are read", () -> debug = true);
    // An expression may begin with a minus sign, so only an option's full name is an option.
    for (int i = 0; i < arguments.size(); i++) {
      int optionLength =
          switch (arguments.get(i)) {
            case "-my-file", "-file", "-ad-file", "-target-file", "-target-ad" -> 2;
            case "-quiet", "-debug", "-help", "--help" -> 1;
            default -> 0;
          };
      if (optionLength == 0) {
        processArgument(context, arguments.get(i));
      } else {
        parser.parse(arguments.subList(i, Math.min(i + optionLength, arguments.size())));
        i += optionLength - 1;
      }
    }
    return 0;
  }

  private void processArgument(CommandContext context, String argument) throws IOException {
    Expr expr = parseArgument(argument);
    if (expr instanceof Expr.AdExpr(ClassAd ad)) {
      myAd = myAd.toBuilder().setAll(ad).build();
      isMyAdPrinted = false;
      return;
    }
    if (!quiet && !isMyAdPrinted) {
      context.println(myAd.toString());
    }
    isMyAdPrinted = true;
    context.println(
        Evaluator.SYSTEM
            .evaluate(
                expr,
                myAd,
                targetAd,
                debug ? (side, name) -> logAttributeRead(context, side, name) : null)
            .toString());
  }

  private void logAttributeRead(
      CommandContext context, AttributeReadListener.Side side, AttributeName name) {
    Expr definition =
        (side == AttributeReadListener.Side.MY ? myAd : requireNonNull(targetAd)).lookup(name);
    if (definition != null || !List.of("my", "target").contains(name.getKey())) {
      context.printError(
          side + "." + name + (definition == null ? " is absent" : " = " + definition));
    }
  }

  /** Reads an expression or an ad; assignments are an ad without its brackets. */
  private static Expr parseArgument(String argument) {
    try {
      return Expr.parse(argument);
    } catch (SyntaxException expressionError) {
      try {
        return new Expr.AdExpr(ClassAd.parse("[" + argument + "\n]"));
      } catch (SyntaxException assignmentsError) {
        // Report the error of the parse that progressed further.
        int offset = Math.min(assignmentsError.getOffset() - 1, argument.length());
        throw ExprArgumentParser.createSyntaxError(
            argument,
            offset > expressionError.getOffset()
                ? new SyntaxException(assignmentsError.getReason(), argument, offset)
                : expressionError);
      }
    }
  }

  private static ClassAd readFirstAd(CommandContext context, String file) {
    try {
      byte[] bytes = Files.readAllBytes(context.resolvePath(file));
      try {
        return readFirstAd(bytes, file);
      } catch (AdFormatException e) {
        return tryParseAssignments(Bytes.decode(bytes)).orElseThrow(() -> e);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ClassAd readFirstAd(byte[] bytes, String file) throws IOException {
    return Objects.requireNonNullElse(
        new AdReader(new ByteArrayInputStream(bytes), file, null).next(), ClassAd.EMPTY);
  }

  private static Optional<ClassAd> tryParseAssignments(String text) {
    try {
      return Optional.of(ClassAd.parse("[" + text + "\n]"));
    } catch (SyntaxException _) {
      return Optional.empty();
    }
  }
}
