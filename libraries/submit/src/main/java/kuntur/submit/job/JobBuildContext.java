package kuntur.submit.job;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.Config;
import kuntur.config.ConstantParser;
import kuntur.config.DiagnosticException;
import kuntur.config.LogicalLine;
import kuntur.config.Macro;
import kuntur.config.syntax.SpellingSuggester;
import kuntur.submit.macro.Command;
import kuntur.submit.macro.SubmitEnvironment;
import kuntur.submit.macro.SubmitMacroTable;
import org.jspecify.annotations.Nullable;

/**
 * The job under construction, as seen by a rule: commands to read, and attributes to read and
 * write.
 */
final class JobBuildContext {
  /**
   * The name prefix of an internal attribute, which passes data between rules and is omitted from
   * the ad.
   */
  static final String INTERNAL_PREFIX = "#";

  final SubmissionContext submissionContext;
  final SubmitMacroTable macros;
  final SubmitEnvironment submitEnvironment;
  final Config config;
  final int clusterId;

  private final AttributeDependencyTracker tracker;
  private final LogicalLine queueLine;
  private @Nullable ClassAd clusterAd;

  JobBuildContext(
      SubmissionContext submissionContext,
      AttributeDependencyTracker tracker,
      LogicalLine queueLine,
      int clusterId) {
    this.submissionContext = submissionContext;
    this.macros = submissionContext.macros;
    this.submitEnvironment = submissionContext.submitEnvironment;
    this.config = submitEnvironment.config();
    this.tracker = tracker;
    this.queueLine = queueLine;
    this.clusterId = clusterId;
  }

  void setClusterAd(@Nullable ClassAd ad) {
    clusterAd = ad;
  }

  /** Returns an attribute of the cluster's first job, or null while that job is being built. */
  @Nullable Expr lookupInClusterAd(String name) {
    return clusterAd == null ? null : clusterAd.lookup(name);
  }

  @Nullable String getCommandText(Command command) {
    return macros.getExpandedText(command);
  }

  /** The command's text, or else that of the knob that holds its default. */
  @Nullable String getCommandText(Command command, String defaultKnob) {
    String text = getCommandText(command);
    return text != null ? text : config.getString(defaultKnob).orElse(null);
  }

  boolean getBooleanCommand(Command command, boolean defaultValue) {
    String text = getCommandText(command);
    return text == null ? defaultValue : parseBoolean(command, text);
  }

  boolean parseBoolean(Command command, String text) {
    Optional<Boolean> value = ConstantParser.parseBoolean(text);
    if (value.isEmpty()) {
      throw createInvalidValueException(command, text, "write true or false");
    }
    return value.get();
  }

  long parseInteger(Command command, String text) {
    OptionalLong value = ConstantParser.parseLong(text);
    if (value.isEmpty()) {
      throw createInvalidValueException(command, text, "write a whole number");
    }
    return value.getAsLong();
  }

  Expr parseExpression(Command command, String text) {
    return submissionContext.parseExpression(command.toString(), text, getSourceLine(command));
  }

  /** Sets the command's attribute to its expression, if the command is given. */
  void copyExpression(Command command) {
    String text = getCommandText(command);
    if (text != null) {
      setAttribute(command.getAttribute(), parseExpression(command, text));
    }
  }

  @Nullable Expr getAttribute(String name) {
    return tracker.get(name);
  }

  boolean hasAttribute(String name) {
    return getAttribute(name) != null;
  }

  boolean isAttributeTrue(String name) {
    return getAttribute(name) instanceof Value value && value.isTrue();
  }

  /** Returns the attribute if it is a string literal, or else "". */
  String getStringAttribute(String name) {
    return getAttribute(name) instanceof Value.Str text ? text.value() : "";
  }

  /** An attribute that is an integer literal, or else 0. */
  long getIntegerAttribute(String name) {
    return getAttribute(name) instanceof Value.Int number ? number.value() : 0;
  }

  /** An ad of those of the named attributes that are set. */
  ClassAd copyAttributes(List<String> names) {
    ClassAd.Builder ad = ClassAd.builder();
    for (String name : names) {
      Expr value = getAttribute(name);
      if (value != null) {
        ad.set(name, value);
      }
    }
    return ad.build();
  }

  /** Whether the job's files can be copied to and from a sandbox. */
  boolean canTransferFiles() {
    return SubmitUniverse.of(this).runsOnSlot()
        && !getStringAttribute(JobAttributes.SHOULD_TRANSFER_FILES).equalsIgnoreCase("NO");
  }

  List<String> findNamesWithPrefix(String prefix) {
    return tracker.findNamesWithPrefix(prefix);
  }

  void setAttribute(String name, Expr value) {
    tracker.set(name, value);
  }

  void setAttribute(String name, String value) {
    setAttribute(name, Expr.of(value));
  }

  void setAttribute(String name, long value) {
    setAttribute(name, Expr.of(value));
  }

  void setAttribute(String name, boolean value) {
    setAttribute(name, Expr.of(value));
  }

  /**
   * Returns the absolute path of {@code name}, resolved against the job's initial working
   * directory.
   */
  String resolveAgainstIwd(String name) {
    return JobPaths.join(getStringAttribute(JobAttributes.IWD), name);
  }

  /** The line that gives the command, or else the queue statement. */
  LogicalLine getSourceLine(Command command) {
    Macro macro = macros.peekMacro(command);
    return macro == null ? queueLine : macro.line();
  }

  DiagnosticException createException(Command command, String cause, String fix) {
    LogicalLine line = getSourceLine(command);
    return line.createDiagnosticAtColumn(line.getValueColumn(), cause, fix).toException();
  }

  DiagnosticException createInvalidValueException(Command command, String text, String fix) {
    String effectiveFix = text.contains("#") ? "move the comment to a line of its own" : fix;
    return createException(command, command + " cannot be \"" + text + "\"", effectiveFix);
  }

  DiagnosticException createInvalidChoiceException(
      Command command, String text, String... choices) {
    return createInvalidValueException(
        command,
        text,
        SpellingSuggester.findClosest(text, List.of(choices))
            .map(suggestion -> "did you mean " + suggestion + "?")
            .orElse("write one of " + String.join(", ", choices)));
  }

  /** Warns about a command, once for the whole submission. */
  void addWarning(Command command, String cause, String fix) {
    submissionContext.warnings.addOncePerTopic(fix, getSourceLine(command), "", cause, fix);
  }
}
