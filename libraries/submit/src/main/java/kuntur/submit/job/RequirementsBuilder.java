package kuntur.submit.job;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;

/**
 * Combines the user's requirements with the clauses that the rest of the job implies. Most implied
 * clauses are omitted if the user's expression references their attribute.
 */
final class RequirementsBuilder {
  private static final List<String> OPSYS_ATTRIBUTES =
      List.of(
          MachineAttributes.OP_SYS,
          "OpSysAndVer",
          "OpSysLongName",
          MachineAttributes.OP_SYS_SHORT_NAME,
          "OpSysName",
          "OpSysLegacy");
  private static final String SAME_FILE_SYSTEM_CLAUSE =
      "(TARGET.FileSystemDomain == MY.FileSystemDomain)";
  private static final String NEEDS_DISK_CLAUSE = JobBuildContext.INTERNAL_PREFIX + "disk";
  private static final String NEEDS_MEMORY_CLAUSE = JobBuildContext.INTERNAL_PREFIX + "memory";
  private static final String NEEDS_CPUS_CLAUSE = JobBuildContext.INTERNAL_PREFIX + "cpus";

  private final JobBuildContext job;
  private final StringJoiner clauses = new StringJoiner(" && ");
  private Set<String> referencedNames = Set.of();

  private RequirementsBuilder(JobBuildContext job) {
    this.job = job;
  }

  /**
   * A separate rule, so that requests that differ between jobs do not cause the clauses to be
   * rebuilt.
   */
  static void recordRequestFlags(JobBuildContext job) {
    setFlagIfRequestAbove(job, NEEDS_DISK_CLAUSE, JobAttributes.REQUEST_DISK, 0);
    setFlagIfRequestAbove(job, NEEDS_MEMORY_CLAUSE, JobAttributes.REQUEST_MEMORY, 1);
    setFlagIfRequestAbove(job, NEEDS_CPUS_CLAUSE, JobAttributes.REQUEST_CPUS, 1);
  }

  private static void setFlagIfRequestAbove(
      JobBuildContext job, String flagAttribute, String request, int threshold) {
    Expr expr = job.getAttribute(request);
    if (expr != null) {
      job.setAttribute(
          flagAttribute,
          !(expr.stripParentheses() instanceof Value value
              && value.asDouble().orElse(threshold + 1) <= threshold));
    }
  }

  static void apply(JobBuildContext job) {
    RequirementsBuilder requirements = new RequirementsBuilder(job);
    Expr forced =
        job.macros.peekMacro("my.requirements") == null
            ? null
            : job.getAttribute(CommonAttributes.REQUIREMENTS);
    if (forced == null) {
      requirements.addUserAndSiteClauses();
      requirements.addImpliedClauses();
    } else if (job.hasAttribute(JobAttributes.STICK_TO)) {
      requirements.clauses.add("(" + forced.toOldSyntax() + ")");
    } else {
      return;
    }
    requirements.addStickToClauses();
    job.setAttribute(
        CommonAttributes.REQUIREMENTS,
        job.parseExpression(Command.REQUIREMENTS, requirements.clauses.toString()));
  }

  private void addUserAndSiteClauses() {
    String userClause = job.getCommandText(Command.REQUIREMENTS);
    if (userClause != null) {
      if (job.submissionContext
          .getReferencedNames(job.parseExpression(Command.REQUIREMENTS, userClause))
          .contains("Requirements")) {
        throw job.createException(
            Command.REQUIREMENTS,
            "requirements refers to itself",
            "to extend an earlier line, write ($(requirements)) && ...");
      }
      clauses.add("(" + userClause + ")");
    }
    String siteClause =
        SchedulingRules.findSiteClause(job, "APPEND_REQUIREMENTS", "APPEND_REQ_VANILLA")
            .orElse(null);
    if (siteClause != null) {
      clauses.add("(" + siteClause + ")");
    }
    if (clauses.length() > 0) {
      referencedNames =
          job.submissionContext.getReferencedNames(
              job.parseExpression(Command.REQUIREMENTS, clauses.toString()));
    }
  }

  private void addImpliedClauses() {
    addPlatformClauses();
    addStandardResourceClauses();
    addCustomResourceClauses();
    if (job.isAttributeTrue(JobAttributes.ENCRYPT_EXECUTE_DIRECTORY)) {
      addUnlessReferenced(
          JobAttributes.ENCRYPT_EXECUTE_DIRECTORY, "TARGET.HasEncryptExecuteDirectory");
    }
    if (SubmitUniverse.of(job).runsOnSlot()) {
      addFileTransferClauses();
    }
    if (DeferralRules.isDeferred(job)) {
      addDeferralClauses();
    }
    if (job.isAttributeTrue(JobAttributes.WANT_FT_ON_CHECKPOINT)) {
      addUnlessReferenced("HasSelfCheckpointTransfers", "TARGET.HasSelfCheckpointTransfers");
    }
    addCudaClause();
  }

  private void addPlatformClauses() {
    if (SubmitUniverse.of(job) == SubmitUniverse.JAVA) {
      clauses.add("TARGET.HasJava");
      return;
    }
    addUnlessReferenced("Arch", buildSubmitHostClause("Arch"));
    if (job.hasAttribute(SubmitUniverse.DOCKER_FLAG)) {
      clauses.add("TARGET.HasDocker");
      if (!List.of("", "host", "none", "nat")
          .contains(job.getStringAttribute(JobAttributes.DOCKER_NETWORK_TYPE))) {
        clauses.add("StringListMember(My.DockerNetworkType, TARGET.DockerNetworks)");
      }
    } else if (job.hasAttribute(SubmitUniverse.CONTAINER_FLAG)) {
      clauses
          .add("TARGET.HasContainer")
          .add("TARGET." + ContainerRules.getRequiredMachineAttribute(job));
    } else if (!referencesAny(OPSYS_ATTRIBUTES)) {
      clauses.add(buildSubmitHostClause(MachineAttributes.OP_SYS));
    }
  }

  private String buildSubmitHostClause(String attribute) {
    return "(TARGET." + attribute + " == \"" + job.config.getString(attribute).orElse("") + "\")";
  }

  private void addStandardResourceClauses() {
    if (!job.hasAttribute(NEEDS_DISK_CLAUSE)) {
      addUnlessReferenced("Disk", "(TARGET.Disk >= DiskUsage)");
    } else if (referencedNames.contains("Disk") || job.isAttributeTrue(NEEDS_DISK_CLAUSE)) {
      clauses.add("(TARGET.Disk >= RequestDisk)");
    }
    if (job.isAttributeTrue(NEEDS_MEMORY_CLAUSE)) {
      clauses.add("(TARGET.Memory >= RequestMemory)");
    }
    if (job.isAttributeTrue(NEEDS_CPUS_CLAUSE)) {
      addUnlessReferenced("Cpus", "(TARGET.Cpus >= RequestCpus)");
    }
  }

  private void addCustomResourceClauses() {
    Set<String> requests = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    requests.addAll(job.findNamesWithPrefix("request"));
    for (String request : requests) {
      String resource = request.substring("Request".length());
      if (!isCustomResource(MacroCharacterClasses.toKey(resource))
          || referencedNames.contains(resource)) {
        continue;
      }
      Expr amount = job.getAttribute(request);
      Value value = amount == null ? Value.ERROR : Evaluator.SYSTEM.evaluate(amount, ClassAd.EMPTY);
      if (value instanceof Value.Str(String pattern)) {
        if (!pattern.isEmpty()) {
          clauses.add("regexp(" + request + ", TARGET." + resource + ")");
        }
      } else if (value == Value.UNDEFINED
          || (!(value instanceof Value.Bool) && value.asDouble().orElse(0) > 0)) {
        String offered =
            job.hasAttribute("Require" + resource)
                ? "countMatches(MY.Require" + resource + ", TARGET.Available" + resource + ")"
                : "TARGET." + resource;
        clauses.add("(" + offered + " >= " + request + ")");
      }
    }
  }

  private boolean isCustomResource(String resource) {
    return switch (resource) {
      case "cpus", "memory", "disk" -> false;
      case "gpus" -> true;
      default ->
          resource.length() > 1
              && !resource.startsWith("_")
              && job.config.getBoolean("SUBMIT_GENERATE_CUSTOM_RESOURCE_REQUIREMENTS");
    };
  }

  private void addFileTransferClauses() {
    String mode =
        MacroCharacterClasses.toKey(job.getStringAttribute(JobAttributes.SHOULD_TRANSFER_FILES));
    if (mode.equals("no")) {
      addUnlessReferenced(CommonAttributes.FILE_SYSTEM_DOMAIN, SAME_FILE_SYSTEM_CLAUSE);
    } else if (!referencedNames.contains(MachineAttributes.HAS_FILE_TRANSFER)
        && !referencedNames.contains("HasJobTransferPlugins")) {
      String transfer = "(" + String.join(" && ", buildTransferCapabilityClauses()) + ")";
      boolean allowSharedFileSystem =
          !mode.equals("yes") && !referencedNames.contains(CommonAttributes.FILE_SYSTEM_DOMAIN);
      clauses.add(
          allowSharedFileSystem
              ? "(" + SAME_FILE_SYSTEM_CLAUSE + " || " + transfer + ")"
              : transfer);
    }
  }

  private List<String> buildTransferCapabilityClauses() {
    List<String> capabilities = new ArrayList<>();
    boolean hasJobPlugins = !job.getStringAttribute(JobAttributes.TRANSFER_PLUGINS).isEmpty();
    capabilities.add(hasJobPlugins ? "TARGET.HasJobTransferPlugins" : "TARGET.HasFileTransfer");
    if (!referencedNames.contains("HasPerFileEncryption")
        && (job.hasAttribute(JobAttributes.ENCRYPT_INPUT_FILES)
            || job.hasAttribute(JobAttributes.ENCRYPT_OUTPUT_FILES)
            || job.hasAttribute(JobAttributes.DONT_ENCRYPT_INPUT_FILES)
            || job.hasAttribute(JobAttributes.DONT_ENCRYPT_OUTPUT_FILES))) {
      capabilities.add("TARGET.HasPerFileEncryption");
    }
    if (job.hasAttribute(JobAttributes.TRANSFER_CHECKPOINT)
        || job.isAttributeTrue(JobAttributes.PRESERVE_RELATIVE_PATHS)
        || job.getStringAttribute(JobAttributes.WHEN_TO_TRANSFER_OUTPUT).equals("ON_SUCCESS")) {
      capabilities.add("versioncmp(split(TARGET.CondorVersion)[1], \"8.9.7\") >= 0");
    }
    String methods = job.getStringAttribute(FileTransferRules.PLUGIN_METHODS_ATTRIBUTE);
    if (!methods.isEmpty()) {
      job.setAttribute(JobAttributes.WANT_TRANSFER_PLUGIN_METHODS, methods);
    }
    if (!referencedNames.contains(MachineAttributes.HAS_FILE_TRANSFER_PLUGIN_METHODS)) {
      for (String method : DelimitedLists.split(methods)) {
        capabilities.add(
            "stringListIMember(\"" + method + "\", TARGET.HasFileTransferPluginMethods)");
      }
    }
    return capabilities;
  }

  private void addDeferralClauses() {
    if (SubmitUniverse.of(job) != SubmitUniverse.LOCAL) {
      clauses.add("TARGET.HasJobDeferral");
    }
    if (!job.hasAttribute(JobAttributes.SCHEDD_INTERVAL)) {
      job.setAttribute(JobAttributes.SCHEDD_INTERVAL, job.config.integer("SCHEDD_INTERVAL"));
    }
    clauses.add(
        "(((time() + ScheddInterval) >= (DeferralTime - DeferralPrepTime))"
            + " && (time() < (DeferralTime + DeferralWindow)))");
  }

  private void addCudaClause() {
    String text = job.getStringAttribute(JobAttributes.CUDA_VERSION);
    if (!text.isEmpty()) {
      OptionalLong version = GpuRequestRules.parseVersion(text, 1);
      if (version.isEmpty()) {
        throw job.createInvalidValueException(
            Command.CUDA_VERSION, text, "write a version such as 12 or 12.4");
      }
      job.setAttribute(JobAttributes.CUDA_VERSION, version.getAsLong());
      clauses.add("CUDAVersion <= TARGET.CUDAMaxSupportedVersion");
    }
  }

  private void addStickToClauses() {
    if (job.getCommandText(Command.STICK_TO) != null) {
      for (String name : DelimitedLists.split(job.getStringAttribute(JobAttributes.STICK_TO))) {
        clauses.add(
            "TARGET.@ =!= undefined && (MY.MachineAttr@0 =?= undefined || TARGET.@ =?= MY.MachineAttr@0)"
                .replace("@", name));
      }
    }
  }

  private void addUnlessReferenced(String attribute, String clause) {
    if (!referencedNames.contains(attribute)) {
      clauses.add(clause);
    }
  }

  private boolean referencesAny(List<String> attributes) {
    for (String attribute : attributes) {
      if (referencedNames.contains(attribute)) {
        return true;
      }
    }
    return false;
  }
}
