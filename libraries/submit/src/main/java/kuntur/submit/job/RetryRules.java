package kuntur.submit.job;

import java.util.OptionalLong;
import java.util.StringJoiner;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.ConstantParser;
import kuntur.submit.macro.Command;

/**
 * Converts the retry commands into {@code OnExitRemove}, which decides whether a job leaves the
 * queue when it exits.
 */
final class RetryRules {
  private RetryRules() {}

  static void applyOnExitRemove(JobBuildContext job) {
    String maxRetries = job.getCommandText(Command.MAX_RETRIES);
    String successExitCode = job.getCommandText(Command.SUCCESS_EXIT_CODE);
    String retryUntil = job.getCommandText(Command.RETRY_UNTIL);
    if (maxRetries == null && successExitCode == null && retryUntil == null) {
      job.copyExpression(Command.ON_EXIT_REMOVE);
      return;
    }
    job.setAttribute(
        JobAttributes.JOB_MAX_RETRIES,
        maxRetries == null
            ? job.config.integer("DEFAULT_JOB_MAX_RETRIES")
            : job.parseInteger(Command.MAX_RETRIES, maxRetries));
    job.setAttribute(JobAttributes.ON_EXIT_HOLD, false);
    if (successExitCode != null) {
      job.setAttribute(
          JobAttributes.JOB_SUCCESS_EXIT_CODE,
          job.parseInteger(Command.SUCCESS_EXIT_CODE, successExitCode));
    }
    StringJoiner conditions = new StringJoiner(" || ").add("NumJobCompletions > JobMaxRetries");
    conditions.add(
        "ExitCode =?= " + (successExitCode == null ? "0" : JobAttributes.JOB_SUCCESS_EXIT_CODE));
    if (retryUntil != null) {
      boolean isConstant =
          job.submissionContext
              .getReferencedNames(job.parseExpression(Command.RETRY_UNTIL, retryUntil))
              .isEmpty();
      OptionalLong code = isConstant ? ConstantParser.parseLong(retryUntil) : OptionalLong.empty();
      conditions.add(
          code.isPresent()
              ? "ExitCode =?= " + code.getAsLong()
              : formatAsDisjunct(job, Command.RETRY_UNTIL, retryUntil));
    }
    String userExpression = job.getCommandText(Command.ON_EXIT_REMOVE);
    if (userExpression != null) {
      conditions.add(formatAsDisjunct(job, Command.ON_EXIT_REMOVE, userExpression));
    }
    job.setAttribute(
        JobAttributes.ON_EXIT_REMOVE,
        job.parseExpression(Command.ON_EXIT_REMOVE, conditions.toString()));
  }

  /** Only a conditional binds more loosely than {@code ||}. */
  private static String formatAsDisjunct(JobBuildContext job, Command command, String text) {
    return job.parseExpression(command, text) instanceof Expr.Conditional ? "(" + text + ")" : text;
  }
}
