package kuntur.submit.job;

import java.util.ArrayList;
import java.util.List;
import kuntur.config.Macro;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;
import kuntur.submit.macro.SubmitMacroTable;

/** One step of building a job, which can be rerun independently. */
interface JobBuildStep {
  void run(JobBuildContext job);

  /**
   * Returns the steps for the current macros: every rule, and one step for each independent command
   * or custom attribute.
   */
  static List<JobBuildStep> planSteps(SubmitMacroTable macros) {
    List<JobBuildStep> simpleSteps = new ArrayList<>();
    List<JobBuildStep> customAttributeSteps = new ArrayList<>();
    for (Macro macro : macros.getAll()) {
      String key = MacroCharacterClasses.toKey(macro.name());
      Command command = Command.findByKey(key);
      if (command != null) {
        if (command.getValueType() != Command.ValueType.DEDICATED_RULE) {
          simpleSteps.add(new SimpleCommandMapping(command));
        }
      } else if (key.startsWith("my.")) {
        customAttributeSteps.add(
            new CustomAttribute(key, macro.name().substring("my.".length()), macro, true));
      } else if (ResourceRequestRules.isCustomRequest(key)) {
        String resource = macro.name().substring(ResourceRequestRules.REQUEST_PREFIX.length());
        simpleSteps.add(new CustomAttribute(key, "Request" + resource, macro, false));
      }
    }
    List<JobBuildStep> steps = new ArrayList<>();
    for (JobBuildRule rule : JobBuildRule.values()) {
      if (rule == JobBuildRule.DEFERRAL) {
        steps.addAll(simpleSteps);
      }
      steps.add(rule);
      if (rule == JobBuildRule.SITE_OVERRIDES) {
        steps.addAll(customAttributeSteps);
      }
    }
    return steps;
  }
}
