package kuntur.queue;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;
import kuntur.pool.Selector;
import kuntur.queue.settings.QueueSettings;

/** Validates and applies edits of job attributes, from users and from chirp. */
public final class JobAttributeEditor {
  private static final Pattern NAME_PATTERN = Pattern.compile("[A-Za-z_]\\w{0,254}");
  private static final int MAX_ATTRIBUTES = 10_000;
  private static final Set<String> IMMUTABLE_ATTRIBUTES =
      NameLists.toCaseInsensitiveSet(
          List.of(
              JobAttributes.CLUSTER_ID,
              JobAttributes.PROC_ID,
              JobAttributes.OWNER,
              JobAttributes.USER,
              CommonAttributes.MY_TYPE,
              JobAttributes.GLOBAL_JOB_ID,
              JobAttributes.JOB_UNIVERSE,
              JobAttributes.MIN_HOSTS));

  /** Sets an attribute, or with no value deletes it, in every selected job. */
  public record Edit(Selector jobs, String name, Optional<Expr> value) {}

  private JobAttributeEditor() {}

  static boolean isInternal(String name) {
    return name.regionMatches(true, 0, "Kuntur", 0, "Kuntur".length());
  }

  public static void requireValidName(String name) {
    if (!NAME_PATTERN.matcher(name).matches()) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "\"" + name + "\" is not an attribute name; use letters, digits and _");
    }
  }

  /** Returns the edited ad. Throws a {@link Refusal} if the edit is not allowed. */
  static ClassAd applyEdit(ClassAd job, String name, Optional<Expr> value, QueueSettings settings) {
    requireValidName(name);
    if (name.equalsIgnoreCase(JobAttributes.JOB_STATUS)) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "JobStatus cannot be edited; use condor_hold, condor_release or condor_rm");
    } else if (IMMUTABLE_ATTRIBUTES.contains(name) || isInternal(name)) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT, name + " cannot be changed once a job is in the queue");
    } else if (!job.has(name) && job.size() >= MAX_ATTRIBUTES) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT, "a job may have at most " + MAX_ATTRIBUTES + " attributes");
    }
    ClassAd edited = value.map(expr -> job.with(name, expr)).orElseGet(() -> job.without(name));
    if (name.equalsIgnoreCase(JobAttributes.ACCOUNTING_GROUP)) {
      settings
          .submitRules()
          .accounting()
          .checkAccountingGroup(edited, job.getString(JobAttributes.OWNER, ""));
    }
    return edited;
  }
}
