package kuntur.submit.job;

import kuntur.classad.Value;
import kuntur.config.Macro;

/** A {@code +Name} or {@code request_name} line, which sets a user-defined attribute. */
record CustomAttribute(String key, String attribute, Macro macro, boolean emptyIsUndefined)
    implements JobBuildStep {
  @Override
  public void run(JobBuildContext job) {
    if (attribute.isEmpty() || attribute.contains(".") || attribute.contains("/")) {
      throw macro
          .line()
          .createException(
              "\"" + attribute + "\" cannot name an attribute", "use letters, digits and _");
    }
    String text = job.macros.getExpandedText(key);
    if (text != null) {
      job.setAttribute(
          attribute, job.submissionContext.parseExpression(attribute, text, macro.line()));
    } else if (emptyIsUndefined) {
      job.setAttribute(attribute, Value.UNDEFINED);
    }
  }
}
