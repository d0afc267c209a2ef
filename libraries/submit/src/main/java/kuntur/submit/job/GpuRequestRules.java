package kuntur.submit.job;

import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import kuntur.classad.BinaryOp;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.submit.macro.Command;

/** Requests for GPUs, and for their properties. */
final class GpuRequestRules {
  private static final int MAJOR_VERSION_MULTIPLIER = 1000;

  private GpuRequestRules() {}

  static void applyRequest(JobBuildContext job) {
    ResourceRequestRules.applyCountRequest(job, Command.REQUEST_GPUS, "JOB_DEFAULT_REQUESTGPUS");
    if (!job.hasAttribute(JobAttributes.REQUEST_GPUS)) {
      return;
    }
    job.copyExpression(Command.REQUIRE_GPUS);
    job.copyExpression(Command.GPUS_MINIMUM_CAPABILITY);
    job.copyExpression(Command.GPUS_MAXIMUM_CAPABILITY);
    String memory = job.getCommandText(Command.GPUS_MINIMUM_MEMORY);
    if (memory != null) {
      Command command = Command.GPUS_MINIMUM_MEMORY;
      setNumberOrExpression(
          job, command, SizeParser.parseRequest(job, command, memory, SizeParser.MIB));
    }
    String runtime = job.getCommandText(Command.GPUS_MINIMUM_RUNTIME);
    if (runtime != null) {
      setNumberOrExpression(job, Command.GPUS_MINIMUM_RUNTIME, parseVersion(runtime, 10));
    }
  }

  /** Adds each limit to RequireGPUs, unless that expression already references the property. */
  static void applyPropertyConstraints(JobBuildContext job) {
    if (!job.hasAttribute(JobAttributes.REQUEST_GPUS)) {
      return;
    }
    Expr userConstraint = job.getAttribute(JobAttributes.REQUIRE_GPUS);
    Set<String> referencedNames =
        userConstraint == null
            ? Set.of()
            : job.submissionContext.getReferencedNames(userConstraint);
    String[][] limits = {
      {"Capability", ">=", "GPUsMinCapability"},
      {"Capability", "<=", "GPUsMaxCapability"},
      {MachineAttributes.GLOBAL_MEMORY_MB, ">=", "GPUsMinMemory"},
      {MachineAttributes.MAX_SUPPORTED_VERSION, ">=", "GPUsMinRuntime"}
    };
    StringJoiner clauses = new StringJoiner(" && ");
    for (String[] limit : limits) {
      if (job.hasAttribute(limit[2]) && !referencedNames.contains(limit[0])) {
        clauses.add(String.join(" ", limit));
      }
    }
    if (clauses.length() > 0) {
      String prefix = userConstraint == null ? "" : formatAsConjunct(userConstraint) + " && ";
      job.setAttribute(
          JobAttributes.REQUIRE_GPUS, job.parseExpression(Command.REQUIRE_GPUS, prefix + clauses));
    }
  }

  /** A version such as 12.1 as one number; one of 1000 or more is already in that form. */
  static OptionalLong parseVersion(String text, int minorMultiplier) {
    if (!text.matches("\\d{1,9}(\\.\\d{1,2})?")) {
      return OptionalLong.empty();
    }
    String[] parts = text.split("\\.", -1);
    long major = Long.parseLong(parts[0]);
    if (parts.length == 1) {
      return OptionalLong.of(
          major < MAJOR_VERSION_MULTIPLIER ? major * MAJOR_VERSION_MULTIPLIER : major);
    }
    return OptionalLong.of(
        major * MAJOR_VERSION_MULTIPLIER + Long.parseLong(parts[1]) * minorMultiplier);
  }

  private static String formatAsConjunct(Expr expr) {
    boolean needsParentheses =
        expr instanceof Expr.Conditional
            || (expr instanceof Expr.Binary binary && binary.operator() == BinaryOp.OR);
    return (needsParentheses ? new Expr.Parenthesized(expr) : expr).toOldSyntax();
  }

  private static void setNumberOrExpression(
      JobBuildContext job, Command command, OptionalLong number) {
    if (number.isPresent()) {
      job.setAttribute(command.getAttribute(), number.getAsLong());
    } else {
      job.copyExpression(command);
    }
  }
}
