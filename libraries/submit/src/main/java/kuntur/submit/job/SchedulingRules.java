package kuntur.submit.job;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;

/** Rules for a job's initial status, notification, rank, concurrency limits and accounting. */
final class SchedulingRules {
  private static final int IDLE = 1;
  private static final int HELD = 5;
  private static final int SUBMITTED_ON_HOLD = 15;

  private SchedulingRules() {}

  static void applyStatus(JobBuildContext job) {
    boolean held = job.getBooleanCommand(Command.HOLD, false);
    job.setAttribute(JobAttributes.JOB_STATUS, held ? HELD : IDLE);
    job.setAttribute(
        JobAttributes.ENTERED_CURRENT_STATUS, job.submitEnvironment.submitTime().getEpochSecond());
    if (held) {
      job.setAttribute(JobAttributes.HOLD_REASON, "submitted on hold at user's request");
      job.setAttribute(JobAttributes.HOLD_REASON_CODE, SUBMITTED_ON_HOLD);
    }
  }

  static void applyNotification(JobBuildContext job) {
    String text = job.getCommandText(Command.NOTIFICATION, "JOB_DEFAULT_NOTIFICATION");
    String setting = text == null ? "never" : MacroCharacterClasses.toKey(text);
    String[] settingsByCode = {"never", "always", "complete", "error", "start"};
    int code = List.of(settingsByCode).indexOf(setting);
    if (code < 0) {
      throw job.createInvalidChoiceException(Command.NOTIFICATION, setting, settingsByCode);
    }
    job.setAttribute(JobAttributes.JOB_NOTIFICATION, code);
  }

  /**
   * Returns the value of {@code knob}, or of {@code vanillaKnob} if that is set and the job is in
   * the vanilla universe.
   */
  static Optional<String> findSiteClause(JobBuildContext job, String knob, String vanillaKnob) {
    Optional<String> vanillaValue =
        SubmitUniverse.of(job) == SubmitUniverse.VANILLA
            ? job.config.getString(vanillaKnob)
            : Optional.empty();
    String name = vanillaValue.isPresent() ? vanillaKnob : knob;
    // Parsed separately first, so that a syntax error is reported against the configuration.
    return job.config.expression(name).isPresent() ? job.config.getString(name) : Optional.empty();
  }

  static void applyRank(JobBuildContext job) {
    String userRank = job.getCommandText(Command.RANK);
    String rank =
        userRank != null
            ? userRank
            : findSiteClause(job, "DEFAULT_RANK", "DEFAULT_RANK_VANILLA").orElse(null);
    String appendedRank = findSiteClause(job, "APPEND_RANK", "APPEND_RANK_VANILLA").orElse(null);
    if (appendedRank != null) {
      rank = rank == null ? appendedRank : "(" + rank + ") + (" + appendedRank + ")";
    }
    job.setAttribute(
        CommonAttributes.RANK,
        rank == null ? Expr.of(0.0) : job.parseExpression(Command.RANK, rank));
  }

  static void applyConcurrencyLimits(JobBuildContext job) {
    String list = job.getCommandText(Command.CONCURRENCY_LIMITS);
    String expression = job.getCommandText(Command.CONCURRENCY_LIMITS_EXPR);
    if (list != null && expression != null) {
      throw job.createException(
          Command.CONCURRENCY_LIMITS_EXPR, "concurrency_limits is also given", "keep one");
    }
    if (expression != null) {
      job.setAttribute(
          JobAttributes.CONCURRENCY_LIMITS,
          job.parseExpression(Command.CONCURRENCY_LIMITS_EXPR, expression));
    } else if (list != null) {
      List<String> limits =
          new ArrayList<>(DelimitedLists.split(MacroCharacterClasses.toKey(list)));
      for (String limit : limits) {
        if (!limit.matches("[a-z_]\\w*(\\.[a-z_]\\w*)?(:.*)?")) {
          throw job.createInvalidValueException(
              Command.CONCURRENCY_LIMITS, limit, "write NAME, NAME.PART or NAME:UNITS");
        }
      }
      Collections.sort(limits);
      job.setAttribute(JobAttributes.CONCURRENCY_LIMITS, String.join(",", limits));
    }
  }

  static void applyAccountingGroup(JobBuildContext job) {
    String group = getAccountingName(job, Command.ACCOUNTING_GROUP);
    String user = getAccountingName(job, Command.ACCOUNTING_GROUP_USER);
    if (job.getBooleanCommand(Command.NICE_USER, false)) {
      String niceUserGroup = job.config.getString("NICE_USER_ACCOUNTING_GROUP_NAME").orElse("");
      if (!group.isEmpty() && !group.equals(niceUserGroup)) {
        job.addWarning(Command.NICE_USER, "accounting_group overrides nice_user", "keep one");
      }
      group = group.isEmpty() ? niceUserGroup : group;
      job.setAttribute(MachineAttributes.MAX_JOB_RETIREMENT_TIME, 0);
    }
    if (group.isEmpty() && user.isEmpty()) {
      return;
    }
    user = user.isEmpty() ? job.getStringAttribute(JobAttributes.OWNER) : user;
    job.setAttribute(JobAttributes.ACCT_GROUP_USER, user);
    job.setAttribute(JobAttributes.ACCOUNTING_GROUP, group.isEmpty() ? user : group + "." + user);
    if (!group.isEmpty()) {
      job.setAttribute(JobAttributes.ACCT_GROUP, group);
    }
  }

  /**
   * Makes the job record the machine attributes that {@link RequirementsBuilder} then requires to
   * match.
   */
  static void applyStickTo(JobBuildContext job) {
    String text = job.getCommandText(Command.STICK_TO);
    if (text == null) {
      return;
    }
    List<String> names = DelimitedLists.split(text);
    List<String> recorded =
        new ArrayList<>(
            DelimitedLists.split(job.getStringAttribute(JobAttributes.JOB_MACHINE_ATTRS)));
    for (String name : names) {
      if (!name.matches("[A-Za-z_]\\w*")) {
        throw job.createInvalidValueException(
            Command.STICK_TO, name, "list machine attributes, as in Machine, Site");
      }
      if (recorded.stream().noneMatch(name::equalsIgnoreCase)) {
        recorded.add(name);
      }
    }
    if (Value.of(0).equals(job.getAttribute(JobAttributes.JOB_MACHINE_ATTRS_HISTORY_LENGTH))) {
      throw job.createException(
          Command.STICK_TO,
          "stick_to needs the history that job_machine_attrs_history_length = 0 turns off",
          "keep a history of at least 1");
    }
    job.setAttribute(JobAttributes.STICK_TO, String.join(",", names));
    job.setAttribute(JobAttributes.JOB_MACHINE_ATTRS, String.join(",", recorded));
  }

  private static String getAccountingName(JobBuildContext job, Command command) {
    String name = job.getCommandText(command);
    if (name != null && MacroCharacterClasses.findTokenEnd(name) < name.length()) {
      throw job.createInvalidValueException(command, name, "write a name without whitespace");
    }
    return name == null ? "" : name;
  }
}
