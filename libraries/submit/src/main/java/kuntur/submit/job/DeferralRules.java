package kuntur.submit.job;

import java.util.List;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.ConstantParser;
import kuntur.config.syntax.DelimitedLists;
import kuntur.submit.macro.Command;

/** Rules for jobs that start at a set time, or on a cron schedule. */
final class DeferralRules {
  private record CronField(Command command, int min, int max) {}

  private static final List<CronField> CRON_FIELDS =
      List.of(
          new CronField(Command.CRON_MINUTE, 0, 59),
          new CronField(Command.CRON_HOUR, 0, 23),
          new CronField(Command.CRON_DAY_OF_MONTH, 1, 31),
          new CronField(Command.CRON_MONTH, 1, 12),
          new CronField(Command.CRON_DAY_OF_WEEK, 0, 7));
  private static final int DEFAULT_PREP_SECONDS = 300;

  private DeferralRules() {}

  static boolean isDeferred(JobBuildContext job) {
    boolean deferred = job.hasAttribute(JobAttributes.DEFERRAL_TIME);
    for (CronField field : CRON_FIELDS) {
      deferred |= job.hasAttribute(field.command.getAttribute());
    }
    return deferred;
  }

  static void apply(JobBuildContext job) {
    applySecondsCommand(job, Command.DEFERRAL_TIME);
    if (!isDeferred(job)) {
      return;
    }
    if (job.hasAttribute(JobAttributes.DEFERRAL_TIME)
        && SubmitUniverse.of(job) == SubmitUniverse.SCHEDULER) {
      throw job.createException(
          Command.DEFERRAL_TIME, "a scheduler job cannot be deferred", "use universe = local");
    }
    job.setAttribute(JobAttributes.DEFERRAL_WINDOW, 0);
    job.setAttribute(JobAttributes.DEFERRAL_PREP_TIME, DEFAULT_PREP_SECONDS);
    applySecondsCommand(job, Command.DEFERRAL_WINDOW);
    applySecondsCommand(job, Command.DEFERRAL_PREP_TIME);
    for (CronField field : CRON_FIELDS) {
      checkRange(job, field);
    }
  }

  private static void applySecondsCommand(JobBuildContext job, Command command) {
    String text = job.getCommandText(command);
    if (text != null) {
      Expr expr = job.parseExpression(command, text);
      if ((expr instanceof Value && !(expr instanceof Value.Int)) || text.matches("-\\d+")) {
        throw job.createInvalidValueException(
            command, text, "write whole seconds, 0 or more, or an expression");
      }
      job.setAttribute(command.getAttribute(), expr);
    }
  }

  private static void checkRange(JobBuildContext job, CronField field) {
    for (String item :
        DelimitedLists.splitAtCommas(job.getStringAttribute(field.command.getAttribute()))) {
      String range = item.substring(0, (item + "/").indexOf('/'));
      for (String bound : DelimitedLists.split(range, "-*")) {
        long value = ConstantParser.isDigits(bound) ? Long.parseLong(bound) : -1;
        if (value < field.min || value > field.max) {
          job.addWarning(
              field.command,
              field.command + " can never be " + bound,
              "use numbers from " + field.min + " to " + field.max + ", with * , - and /");
        }
      }
    }
  }
}
