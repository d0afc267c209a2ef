package kuntur.submit.job;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.Macro;
import kuntur.config.MacroReference;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;
import org.jspecify.annotations.Nullable;

/**
 * Builds the transforms that modify a job when it is evicted, mainly to raise a resource request
 * that it exceeded.
 */
record EvictionTransform(JobBuildContext job, Command requestCommand, long unitBytes) {
  /** Separates a transform's lines inside its attribute. */
  private static final String LINE_BREAK = "\u001e";

  private static final int SUBCODE_OUT_OF_MEMORY = 102;
  private static final int SUBCODE_OUT_OF_DISK = 104;

  static void applyMemoryRetry(JobBuildContext job) {
    String sizes = job.getCommandText(Command.RETRY_REQUEST_MEMORY);
    EvictionTransform memory = new EvictionTransform(job, Command.REQUEST_MEMORY, SizeParser.MIB);
    if (sizes != null) {
      memory.applySizeList(Command.RETRY_REQUEST_MEMORY, sizes);
      return;
    }
    String maxSize = job.getCommandText(Command.RETRY_REQUEST_MEMORY_MAX);
    String increase = job.getCommandText(Command.RETRY_REQUEST_MEMORY_INCREASE);
    if (increase != null) {
      memory.applyIncrease(increase, maxSize);
    } else if (maxSize != null) {
      memory.applySizeList(Command.RETRY_REQUEST_MEMORY_MAX, maxSize);
    }
  }

  /** Copies the transforms that {@code on_evict_checks} names. */
  static void applyOnEvictChecks(JobBuildContext job) {
    String names = job.getCommandText(Command.ON_EVICT_CHECKS);
    for (String name : DelimitedLists.split(names == null ? "" : names)) {
      String key = "transform_body_" + MacroCharacterClasses.toKey(name);
      Macro body = job.macros.peekMacro(key);
      if (body == null) {
        throw job.createException(
            Command.ON_EVICT_CHECKS, name + " has no body", "add " + key + " @=end");
      }
      String text = String.valueOf(job.macros.getRawValue(key));
      // Other macro references are left for the transform, which expands them when it runs.
      for (MacroReference reference : MacroReference.findAll(text)) {
        if (job.macros.peekMacro(MacroCharacterClasses.toKey(reference.getName())) != null) {
          text =
              text.replace(
                  reference.getSourceText(),
                  job.macros.expand(reference.getSourceText(), body.line()));
        }
      }
      addTransform(job, name, text.replace("\n", LINE_BREAK));
    }
  }

  /** Raises the request through a list of sizes, the last of which may be an expression. */
  void applySizeList(Command command, String list) {
    String attribute = requestCommand.getAttribute();
    List<Expr> steps = parseSizeList(command, list.trim());
    if (steps.size() == 1) {
      Expr only = steps.getFirst();
      addLimitExceededTransform(
          (only instanceof Value ? "SET " : "EVALSET ") + attribute + " " + only.toOldSyntax());
    } else if (steps.size() > 1) {
      job.setAttribute("Retry" + attribute, new Expr.ListExpr(steps));
      String selectStatement = "EVALSET @ Retry@[Retry@Index?:0]";
      String advanceStatement = "EVALSET Retry@Index MIN({size(Retry@)-1, (Retry@Index?:0)+1})";
      addLimitExceededTransform(
          (selectStatement + LINE_BREAK + advanceStatement).replace("@", attribute));
    }
  }

  private List<Expr> parseSizeList(Command command, String list) {
    List<Expr> steps = new ArrayList<>();
    long previous = 0;
    String remaining = list;
    while (!remaining.isEmpty()) {
      int commaIndex = (remaining + ",").indexOf(',', 1);
      OptionalLong size =
          SizeParser.parseRequest(
              job, command, remaining.substring(0, commaIndex).trim(), unitBytes);
      if (size.isEmpty()) {
        steps.add(job.parseExpression(command, remaining));
        break;
      }
      if (size.getAsLong() <= previous) {
        throw job.createInvalidValueException(command, list, "list sizes that grow");
      }
      previous = size.getAsLong();
      steps.add(Expr.of(previous));
      remaining = remaining.substring(Math.min(remaining.length(), commaIndex + 1)).trim();
    }
    return steps;
  }

  /**
   * Raises the request by a size, or to an expression of the current request: repeatedly up to
   * {@code maxSize}, or once if that is null.
   */
  private void applyIncrease(String increase, @Nullable String maxSize) {
    Command command = Command.RETRY_REQUEST_MEMORY_INCREASE;
    String attribute = requestCommand.getAttribute();
    OptionalLong size = SizeParser.parseRequest(job, command, increase, unitBytes);
    Expr next =
        job.parseExpression(
            command, size.isPresent() ? attribute + " + " + size.getAsLong() : increase);
    ClassAd currentRequest =
        ClassAd.builder().set(attribute, job.getIntegerAttribute(attribute)).build();
    OptionalLong increasedOnce = Evaluator.SYSTEM.evaluate(next, currentRequest).asLong();
    if (size.orElse(1) < 1
        || !job.submissionContext.getReferencedNames(next).contains(attribute)
        || (maxSize == null && increasedOnce.isEmpty())) {
      throw job.createInvalidValueException(
          command, increase, "write a size above 0, or one like " + attribute + " * 2");
    }
    if (maxSize == null) {
      addLimitExceededTransform("SET " + attribute + " " + increasedOnce.orElseThrow());
    } else {
      job.setAttribute(
          "Max" + attribute, parseSizeList(Command.RETRY_REQUEST_MEMORY_MAX, maxSize).getLast());
      job.setAttribute("Next" + attribute, next);
      addLimitExceededTransform("EVALSET @ MIN({Next@, Max@})".replace("@", attribute));
    }
  }

  private void addLimitExceededTransform(String actions) {
    String attribute = requestCommand.getAttribute();
    String defaultCondition =
        "(VacateReasonCode==21 || VacateReasonCode == 34) && VacateReasonSubCode == "
            + (requestCommand == Command.REQUEST_MEMORY
                ? SUBCODE_OUT_OF_MEMORY
                : SUBCODE_OUT_OF_DISK);
    String condition =
        job.config
            .getString("ON_EVICT_CHECK_" + attribute + "_REQUIREMENTS")
            .orElse(defaultCondition);
    addTransform(job, attribute, "REQUIREMENTS " + condition + LINE_BREAK + actions);
  }

  private static void addTransform(JobBuildContext job, String name, String body) {
    job.setAttribute("TransformBody_" + name, body);
    job.setAttribute(
        JobAttributes.TRANSFORM_ON_EVICT,
        (job.getStringAttribute(JobAttributes.TRANSFORM_ON_EVICT) + " " + name).trim());
  }
}
