package kuntur.queue.dispatch;

import java.util.List;
import java.util.Set;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;
import kuntur.queue.settings.QueueSettings;
import org.jspecify.annotations.Nullable;

/** Copies attributes of the matched slot into a job's ad, and expands its {@code $$()} macros. */
final class MatchAttributeExpander {
  private static final String EXPANDED_PREFIX = "MATCH_EXP_";
  private static final String MATCH_PREFIX = "MATCH_";
  private static final String MACRO_START = "$$(";
  private static final int MAX_HISTORY_LENGTH = 100;

  /** These attributes may quote the job's own text, which must not be expanded. */
  private static final Set<String> VERBATIM_ATTRIBUTES =
      NameLists.toCaseInsensitiveSet(
          List.of(
              JobAttributes.HOLD_REASON,
              JobAttributes.LAST_HOLD_REASON,
              JobAttributes.RELEASE_REASON,
              JobAttributes.VACATE_REASON,
              JobAttributes.STDOUT_TAIL,
              JobAttributes.STDERR_TAIL));

  private final ClassAd job;
  private final ClassAd slot;
  private final Evaluator evaluator;
  private final ClassAd.Builder updatedJob;

  private MatchAttributeExpander(ClassAd job, ClassAd slot, Evaluator evaluator) {
    this.job = job;
    this.slot = slot;
    this.evaluator = evaluator;
    updatedJob = job.toBuilder();
  }

  /**
   * Adds {@code MachineAttrX0} and its history, {@code MATCH_X} and {@code MATCH_EXP_Y}.
   *
   * @throws Refusal if a {@code $$()} names what the slot lacks
   */
  static ClassAd addMatchAttributes(
      ClassAd job, ClassAd slot, QueueSettings settings, Evaluator evaluator) {
    MatchAttributeExpander expander = new MatchAttributeExpander(job, slot, evaluator);
    Set<String> names = NameLists.toCaseInsensitiveSet(settings.machineAttributes());
    names.addAll(NameLists.getNames(job, JobAttributes.JOB_MACHINE_ATTRS));
    long historyLength =
        Math.max(
            settings.machineAttributeHistoryLength(),
            job.getLong(JobAttributes.JOB_MACHINE_ATTRS_HISTORY_LENGTH, 0));
    names.forEach(
        name -> expander.recordMachineAttribute(name, Math.min(historyLength, MAX_HISTORY_LENGTH)));
    job.forEach(expander::expandAttribute);
    return expander.updatedJob.build();
  }

  /**
   * Returns the ad for the machine, in which each attribute with {@code $$()} has its expanded
   * value.
   */
  static ClassAd applyExpansions(ClassAd job) {
    ClassAd.Builder expanded = job.toBuilder();
    job.getOwnAttributes()
        .forEach((name, value) -> {
          String original =
              name.startsWith(EXPANDED_PREFIX) ? name.substring(EXPANDED_PREFIX.length()) : "";
          if (!original.isEmpty() && findExpandableText(job.lookup(original)) != null) {
            expanded.set(original, value);
          }
        });
    return expanded.build();
  }

  private void recordMachineAttribute(String name, long historyLength) {
    String prefix = "MachineAttr" + name;
    for (long age = historyLength - 1; age > 0; age--) {
      Expr newer = job.lookup(prefix + (age - 1));
      if (newer != null) {
        updatedJob.set(prefix + age, newer);
      }
    }
    if (historyLength > 0 && slot.has(MachineAttributes.SLOT_ID)) {
      updatedJob.set(prefix + 0, evaluator.evaluate(name, slot, job).toExpr());
    }
  }

  private static @Nullable String findExpandableText(@Nullable Expr value) {
    String text =
        switch (value) {
          case null -> "";
          case Value literal -> literal.asString().orElse("");
          default -> "";
        };
    return text.contains(MACRO_START) ? text : null;
  }

  private void expandAttribute(String name, Expr value) {
    String text = findExpandableText(value);
    if (text == null || name.startsWith(MATCH_PREFIX) || VERBATIM_ATTRIBUTES.contains(name)) {
      return;
    }
    StringBuilder expanded = new StringBuilder();
    int copiedIndex = 0;
    for (int start = text.indexOf(MACRO_START);
        start >= 0;
        start = text.indexOf(MACRO_START, copiedIndex)) {
      int bodyIndex = start + MACRO_START.length();
      boolean isExpression = text.startsWith("[", bodyIndex);
      int end = isExpression ? text.indexOf("])", bodyIndex) + 1 : text.indexOf(')', bodyIndex);
      if (end < bodyIndex) {
        break;
      }
      expanded.append(text, copiedIndex, start);
      expanded.append(
          isExpression
              ? evaluateMacroExpression(text.substring(bodyIndex + 1, end - 1))
              : resolveMacro(text.substring(bodyIndex, end)));
      copiedIndex = end + 1;
    }
    updatedJob.set(
        EXPANDED_PREFIX + name, expanded.append(text, copiedIndex, text.length()).toString());
  }

  private String evaluateMacroExpression(String source) {
    Value value;
    try {
      value = evaluator.evaluate(Expr.parseOld(source), job, slot);
    } catch (SyntaxException e) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "Cannot expand $$([" + source + "]): it is not an expression",
          e);
    }
    if (value.equals(Value.UNDEFINED) || value.equals(Value.ERROR)) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "Cannot expand $$(["
              + source
              + "]): it is "
              + toUnquotedText(value)
              + " on "
              + slot.getString(CommonAttributes.NAME, "this machine"));
    }
    return toUnquotedText(value);
  }

  private String resolveMacro(String reference) {
    int colonIndex = reference.indexOf(':');
    String name = colonIndex < 0 ? reference : reference.substring(0, colonIndex);
    if (name.equalsIgnoreCase("DOLLARDOLLAR")) {
      return "$$";
    }
    String value;
    if (slot.has(name)) {
      value = toUnquotedText(evaluator.evaluate(name, slot, job));
    } else if (colonIndex >= 0) {
      value = reference.substring(colonIndex + 1);
    } else {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "Cannot expand $$(%s): %s has no such attribute. Give a default, as in $$(%s:none), or require it of the machine"
              .formatted(name, slot.getString(CommonAttributes.NAME, "this machine"), name));
    }
    if (name.matches("\\w+")) {
      updatedJob.set(MATCH_PREFIX + name, value);
    }
    return value;
  }

  private static String toUnquotedText(Value value) {
    return value.asString().orElseGet(() -> value.toExpr().toOldSyntax());
  }
}
