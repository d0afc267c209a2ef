package kuntur.queue.policy;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.config.Config;
import kuntur.pool.HoldOrEvictReason;
import org.jspecify.annotations.Nullable;

/**
 * One policy expression, of a job or of the configuration.
 *
 * @param title its name in a hold or remove reason, such as "job attribute PeriodicHold"
 */
public record JobPolicyExpression(
    String title,
    Expr condition,
    @Nullable Expr reason,
    @Nullable Expr subcode,
    boolean isSystemRule) {

  static List<JobPolicyExpression> listJobRules(
      ClassAd job, String attribute, List<JobPolicyExpression> systemRules) {
    Expr condition = job.lookup(attribute);
    if (condition == null) {
      return systemRules;
    }
    List<JobPolicyExpression> rules = new ArrayList<>(systemRules);
    rules.addFirst(
        new JobPolicyExpression(
            "job attribute " + attribute,
            condition,
            job.lookup(attribute + "Reason"),
            job.lookup(attribute + "SubCode"),
            false));
    return rules;
  }

  /** Returns the rules that {@code KNOB_NAMES} lists, followed by that of {@code knob} itself. */
  static List<JobPolicyExpression> listSystemRules(Config config, String knob) {
    List<String> knobs = new ArrayList<>();
    config.getList(knob + "_NAMES").forEach(name -> knobs.add(knob + "_" + name));
    knobs.add(knob);
    List<JobPolicyExpression> rules = new ArrayList<>();
    for (String name : knobs) {
      Expr reason = config.expression(name + "_REASON").orElse(null);
      Expr subcode = config.expression(name + "_SUBCODE").orElse(null);
      config
          .expression(name)
          .ifPresent(condition ->
              rules.add(
                  new JobPolicyExpression(
                      "system macro " + name, condition, reason, subcode, true)));
    }
    return rules;
  }

  /** Returns the reason for applying the rule, from its reason expression if it has one. */
  HoldOrEvictReason createReason(int code, ClassAd job, Evaluator evaluator, String value) {
    String text = reason == null ? "" : evaluator.evaluate(reason, job).asString().orElse("");
    return new HoldOrEvictReason(
        code,
        subcode == null ? 0 : (int) evaluator.evaluate(subcode, job).asLong().orElse(0),
        text.isEmpty()
            ? "The %s expression '%s' evaluated to %s"
                .formatted(title, condition.toOldSyntax(), value)
            : text);
  }
}
