package kuntur.web.api;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.References;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.JobId;
import kuntur.pool.slot.SlotAttributes;
import org.jspecify.annotations.Nullable;

/**
 * A slot's policy expressions and their current values.
 *
 * @param job the job against which they were evaluated, if the slot runs one that the caller may
 *     see
 */
record SlotPolicyResponse(String slot, @Nullable String job, List<PolicyRule> rules) {
  /**
   * One policy expression.
   *
   * @param reads the values of the slot attributes that it references
   */
  record PolicyRule(String name, String expression, String value, Map<String, String> reads) {}

  static SlotPolicyResponse of(ApiRequest request) throws IOException {
    String name = request.getString(ApiParameter.NAME);
    List<ClassAd> found = new ArrayList<>();
    request
        .pool()
        .manager()
        .query(
            "Machine",
            Query.where(Expr.parse("Name == " + Expr.of(name))).withLimit(1),
            found::add);
    ClassAd slot =
        found.stream()
            .findFirst()
            .orElseThrow(
                () -> ApiException.notFound("there is no slot \"" + name + "\" in the pool now"));
    Optional<JobId> id = JobId.parse(slot.getString(MachineAttributes.JOB_ID, ""));
    ClassAd job =
        id.isEmpty()
            ? null
            : request
                .pool()
                .at(slot.getString(MachineAttributes.REMOTE_SCHEDD_NAME, ""))
                .queue()
                .findJob(id.get())
                .orElse(null);
    List<PolicyRule> rules = new ArrayList<>();
    for (String rule : SlotAttributes.POLICY_EXPRESSIONS) {
      Expr expression = slot.lookup(rule);
      if (expression != null) {
        Map<String, String> reads = new TreeMap<>();
        slot.project(References.of(expression, slot).getInternal())
            .forEach((attribute, _) ->
                reads.put(attribute, Evaluator.SYSTEM.evaluate(attribute, slot, job).toString()));
        rules.add(
            new PolicyRule(
                rule,
                expression.toString(),
                Evaluator.SYSTEM.evaluate(expression, slot, job).toString(),
                reads));
      }
    }
    return new SlotPolicyResponse(name, job == null ? null : JobId.of(job).toString(), rules);
  }
}
