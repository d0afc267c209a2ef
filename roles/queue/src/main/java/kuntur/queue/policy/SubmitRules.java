package kuntur.queue.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.config.Config;
import kuntur.config.DiagnosticException;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** The configured job transforms, submit requirements and accounting restrictions. */
public record SubmitRules(
    List<JobTransform> transforms, List<Requirement> requirements, AccountingRules accounting) {
  /** A {@code SUBMIT_REQUIREMENT}. */
  public record Requirement(
      String name, Expr condition, Optional<Expr> reason, boolean isWarning) {}

  public static SubmitRules from(Config config) {
    List<JobTransform> transforms = new ArrayList<>();
    for (String name : config.getList("JOB_TRANSFORM_NAMES")) {
      String knob = "JOB_TRANSFORM_" + name;
      try {
        // Unexpanded, since $(MY.x) stands for each job's own attribute.
        config
            .findDefinition(knob)
            .ifPresent(text -> transforms.add(JobTransform.parse(text.value(), config)));
      } catch (Refusal e) {
        throw new DiagnosticException(
            config.createDiagnostic(knob, String.valueOf(e.getMessage()), "rewrite that line"));
      }
    }
    List<Requirement> requirements = new ArrayList<>();
    for (String name : config.getList("SUBMIT_REQUIREMENT_NAMES")) {
      String knob = "SUBMIT_REQUIREMENT_" + name;
      Optional<Expr> reason = config.expression(knob + "_REASON");
      boolean isWarning = config.getBoolean(knob + "_IS_WARNING", false);
      config
          .expression(knob)
          .ifPresent(
              condition -> requirements.add(new Requirement(name, condition, reason, isWarning)));
    }
    return new SubmitRules(transforms, requirements, AccountingRules.from(config));
  }

  public ClassAd applyTransforms(ClassAd job, Evaluator evaluator) {
    ClassAd transformed = job;
    for (JobTransform transform : transforms) {
      transformed = transform.apply(transformed, evaluator);
    }
    return transformed;
  }

  /** Throws a {@link Refusal} if the job fails a submit requirement that is not a warning. */
  public void checkRequirements(
      ClassAd job, ClassAd queueAd, Evaluator evaluator, Consumer<String> warnings) {
    for (Requirement requirement : requirements) {
      if (!evaluator.evaluate(requirement.condition(), queueAd, job).isTrue()) {
        String reason =
            requirement
                .reason()
                .flatMap(text -> evaluator.evaluate(text, queueAd, job).asString())
                .orElse(
                    "Submit requirement "
                        + requirement.name()
                        + " not met: "
                        + requirement.condition().toOldSyntax());
        if (!requirement.isWarning()) {
          throw new Refusal(ErrorCode.INVALID_ARGUMENT, reason);
        }
        warnings.accept(reason);
      }
    }
  }
}
