package kuntur.submit.job;

import java.util.Set;
import java.util.TreeSet;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.Macro;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;

/** Records which proxies and tokens a job requests. Nothing here reads or validates them. */
final class CredentialRules {
  private CredentialRules() {}

  static void apply(JobBuildContext job) {
    applyProxy(job);
    applySciToken(job);
    applyOAuthServices(job);
  }

  private static void applyProxy(JobBuildContext job) {
    boolean requested = job.getBooleanCommand(Command.USE_X509USERPROXY, false);
    String file = job.getCommandText(Command.X509USERPROXY);
    if (file == null && requested) {
      String defaultPath = job.config.expand("/tmp/x509up_u$(REAL_UID)");
      file = job.submitEnvironment.environment().getOrDefault("X509_USER_PROXY", defaultPath);
    }
    if (file != null) {
      JobPaths.checkAndMeasureInputKib(job, Command.X509USERPROXY, file);
      job.setAttribute(JobAttributes.X509_USER_PROXY, job.resolveAgainstIwd(file));
    }
  }

  private static void applySciToken(JobBuildContext job) {
    String useSetting = job.getCommandText(Command.USE_SCITOKENS);
    String explicitFile = job.getCommandText(Command.SCITOKENS_FILE);
    String file =
        explicitFile != null
            ? explicitFile
            : job.submitEnvironment.environment().get("BEARER_TOKEN_FILE");
    boolean requested =
        useSetting == null
            ? explicitFile != null
            : useSetting.equalsIgnoreCase("auto")
                ? file != null
                : job.parseBoolean(Command.USE_SCITOKENS, useSetting);
    if (!requested) {
      return;
    }
    if (file == null) {
      throw job.createException(
          Command.USE_SCITOKENS,
          "no token file is named",
          "add scitokens_file, or set BEARER_TOKEN_FILE");
    }
    job.setAttribute(JobAttributes.SCITOKENS_FILE, job.resolveAgainstIwd(file));
  }

  /** A line such as {@code box_oauth_permissions_h} asks for the service {@code box*h}. */
  private static void applyOAuthServices(JobBuildContext job) {
    String list = job.getCommandText(Command.USE_OAUTH_SERVICES);
    if (list == null) {
      return;
    }
    Set<String> requiredServices = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String service : DelimitedLists.split(list)) {
      int sizeBefore = requiredServices.size();
      for (Macro macro : job.macros.getAll()) {
        for (String setting : DelimitedLists.split("permissions resource options")) {
          String prefix = service + "_oauth_" + setting;
          if (MacroCharacterClasses.startsWithIgnoreCase(macro.name(), prefix)) {
            job.macros.getExpandedText(MacroCharacterClasses.toKey(macro.name()));
            requiredServices.add(
                service + macro.name().substring(prefix.length()).replaceFirst("_", "*"));
          }
        }
      }
      if (requiredServices.size() == sizeBefore) {
        requiredServices.add(service);
      }
    }
    job.setAttribute(JobAttributes.OAUTH_SERVICES_NEEDED, String.join(",", requiredServices));
    job.addWarning(
        Command.USE_OAUTH_SERVICES,
        "Kuntur fetches no OAuth tokens, so the job will have none",
        "send a token as an input file");
  }
}
