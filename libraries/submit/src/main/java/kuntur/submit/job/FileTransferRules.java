package kuntur.submit.job;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;

/** Rules for whether a job's files are transferred, which ones, and their total size. */
final class FileTransferRules {
  /** The internal attribute with the URL schemes that the machine must support. */
  static final String PLUGIN_METHODS_ATTRIBUTE = JobBuildContext.INTERNAL_PREFIX + "methods";

  private FileTransferRules() {}

  static void applyTransferMode(JobBuildContext job) {
    Command command = Command.SHOULD_TRANSFER_FILES;
    String whenToTransfer = parseWhenToTransferOutput(job);
    String text = job.getCommandText(command, "SUBMIT_DEFAULT_SHOULD_TRANSFER_FILES");
    String mode =
        switch (text == null ? "if_needed" : MacroCharacterClasses.toKey(text)) {
          case "yes", "true" -> "YES";
          case "no", "false" -> "NO";
          case "if_needed" -> "IF_NEEDED";
          default ->
              throw job.createInvalidChoiceException(
                  command, String.valueOf(text), "YES", "NO", "IF_NEEDED");
        };
    if (mode.equals("IF_NEEDED") && whenToTransfer.equals("ON_EXIT_OR_EVICT")) {
      if (job.getCommandText(command) != null) {
        throw job.createException(
            command, "ON_EXIT_OR_EVICT needs files to be transferred always", "write YES");
      }
      mode = "YES";
    }
    job.setAttribute(JobAttributes.SHOULD_TRANSFER_FILES, mode);
    if (!mode.equals("NO")) {
      job.setAttribute(
          JobAttributes.WHEN_TO_TRANSFER_OUTPUT,
          whenToTransfer.isEmpty() ? "ON_EXIT" : whenToTransfer);
    } else if (!whenToTransfer.isEmpty()) {
      throw createTransferDisabledException(job, Command.WHEN_TO_TRANSFER_OUTPUT);
    } else if (SubmitUniverse.of(job) != SubmitUniverse.JAVA
        && job.getBooleanCommand(Command.TRANSFER_EXECUTABLE, false)) {
      throw createTransferDisabledException(job, Command.TRANSFER_EXECUTABLE);
    }
    if (!mode.equals("YES") && !job.hasAttribute(CommonAttributes.FILE_SYSTEM_DOMAIN)) {
      job.setAttribute(
          CommonAttributes.FILE_SYSTEM_DOMAIN,
          job.config.getString("FILESYSTEM_DOMAIN").orElse(""));
    }
  }

  static void applyInputs(JobBuildContext job) {
    List<String> files = getFileList(job, Command.TRANSFER_INPUT_FILES);
    long totalKib =
        job.getIntegerAttribute(JobAttributes.EXECUTABLE_SIZE)
            + sumInputKib(job, Command.TRANSFER_INPUT_FILES, files);
    String image = ContainerRules.applyImageSource(job);
    if (!image.isEmpty()) {
      files.add(image);
      totalKib += JobPaths.checkAndMeasureInputKib(job, Command.CONTAINER_IMAGE, image);
    }
    boolean hasListedInputs = !files.isEmpty();
    if (hasListedInputs && isTransferDisabled(job)) {
      throw createTransferDisabledException(
          job, image.isEmpty() ? Command.TRANSFER_INPUT_FILES : Command.CONTAINER_IMAGE);
    }
    if (!job.hasAttribute(JobAttributes.TRANSFER_IN)) {
      totalKib +=
          JobPaths.checkAndMeasureInputKib(
              job, Command.INPUT, job.getStringAttribute(JobAttributes.IN));
    }
    if (SubmitUniverse.of(job) == SubmitUniverse.JAVA && !isTransferDisabled(job)) {
      totalKib += addJavaFiles(job, files);
    }
    if (hasListedInputs) {
      job.setAttribute(JobAttributes.TRANSFER_INPUT, String.join(",", files));
    }
    String usage = job.getCommandText(Command.DISK_USAGE);
    if (usage == null) {
      job.setAttribute(
          JobAttributes.TRANSFER_INPUT_SIZE_MB, Math.ceilDiv(totalKib, SizeParser.KIB));
    }
    job.setAttribute(
        JobAttributes.DISK_USAGE,
        usage == null ? totalKib : SizeParser.parsePositiveKib(job, Command.DISK_USAGE, usage));
  }

  static void applyOutputs(JobBuildContext job) {
    if (job.getCommandText(Command.TRANSFER_OUTPUT_FILES) != null) {
      if (isTransferDisabled(job)) {
        throw createTransferDisabledException(job, Command.TRANSFER_OUTPUT_FILES);
      }
      job.setAttribute(
          JobAttributes.TRANSFER_OUTPUT,
          String.join(",", getFileList(job, Command.TRANSFER_OUTPUT_FILES)));
    }
    List<String> publicInputs = getFileList(job, Command.PUBLIC_INPUT_FILES);
    if (!publicInputs.isEmpty() && !isTransferDisabled(job)) {
      job.setAttribute(JobAttributes.PUBLIC_INPUT_FILES, String.join(",", publicInputs));
    }
  }

  static void applyPluginMethods(JobBuildContext job) {
    Set<String> methods = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    String inputs = job.getStringAttribute(JobAttributes.TRANSFER_INPUT);
    if (inputs.contains("://")) {
      for (String input : DelimitedLists.splitAtCommas(inputs)) {
        methods.add(getTransferMethod(input));
      }
    }
    methods.add(getTransferMethod(job.getStringAttribute(JobAttributes.OUTPUT_DESTINATION)));
    for (String remap :
        DelimitedLists.split(job.getStringAttribute(JobAttributes.TRANSFER_OUTPUT_REMAPS), ";")) {
      methods.add(getTransferMethod(remap.substring(remap.indexOf('=') + 1).trim()));
    }
    methods.remove("");
    for (String plugin :
        DelimitedLists.split(job.getStringAttribute(JobAttributes.TRANSFER_PLUGINS), ";")) {
      for (String jobPluginMethod :
          DelimitedLists.split(plugin.substring(0, Math.max(0, plugin.indexOf('='))))) {
        methods.remove(jobPluginMethod);
      }
    }
    if ((methods.contains("s3") || methods.contains("gs"))
        && !(job.hasAttribute(JobAttributes.EC2_ACCESS_KEY_ID)
            && job.hasAttribute(JobAttributes.EC2_SECRET_ACCESS_KEY))) {
      throw job.createException(
          Command.TRANSFER_INPUT_FILES,
          "s3:// and gs:// URLs must be signed",
          "add aws_access_key_id_file and aws_secret_access_key_file");
    }
    if (!methods.isEmpty()) {
      job.setAttribute(PLUGIN_METHODS_ATTRIBUTE, String.join(",", methods));
    }
  }

  /** In {@code name+https://}, what comes before the plus names a credential. */
  private static String getTransferMethod(String url) {
    String scheme = JobPaths.getUrlScheme(url);
    return scheme.substring(scheme.lastIndexOf('+') + 1);
  }

  /**
   * Adds the class file and jars to the inputs, and makes the machine's JVM the executable. Returns
   * the added size in KiB.
   */
  private static long addJavaFiles(JobBuildContext job, List<String> files) {
    List<String> jars =
        DelimitedLists.splitAtCommas(job.getStringAttribute(JobAttributes.JAR_FILES));
    long totalKib = sumInputKib(job, Command.JAR_FILES, jars);
    String mainClassFile = job.getStringAttribute(JobAttributes.CMD);
    if (!mainClassFile.equals("java") && !files.contains(mainClassFile)) {
      files.add(mainClassFile);
      totalKib += job.submissionContext.getSizeKib(job.resolveAgainstIwd(mainClassFile));
    }
    files.addAll(jars);
    job.setAttribute(JobAttributes.CMD, "java");
    job.setAttribute(JobAttributes.TRANSFER_EXECUTABLE, false);
    return totalKib;
  }

  private static long sumInputKib(JobBuildContext job, Command command, List<String> files) {
    long totalKib = 0;
    for (String file : files) {
      totalKib += JobPaths.checkAndMeasureInputKib(job, command, file);
    }
    return totalKib;
  }

  private static List<String> getFileList(JobBuildContext job, Command command) {
    String text = job.getCommandText(command);
    return new ArrayList<>(
        DelimitedLists.splitAtCommas(text == null ? "" : MacroCharacterClasses.unquote(text)));
  }

  private static String parseWhenToTransferOutput(JobBuildContext job) {
    Command command = Command.WHEN_TO_TRANSFER_OUTPUT;
    String text = job.getCommandText(command);
    String[] choices = {"ON_EXIT", "ON_EXIT_OR_EVICT", "ON_SUCCESS"};
    for (String choice : choices) {
      if (choice.equalsIgnoreCase(text)) {
        return choice;
      }
    }
    if (text != null) {
      throw job.createInvalidChoiceException(command, text, choices);
    }
    return "";
  }

  private static boolean isTransferDisabled(JobBuildContext job) {
    return job.getStringAttribute(JobAttributes.SHOULD_TRANSFER_FILES).equals("NO");
  }

  private static RuntimeException createTransferDisabledException(
      JobBuildContext job, Command command) {
    return job.createException(
        command,
        command + " needs file transfer, which should_transfer_files = NO turns off",
        "remove this line, or write should_transfer_files = YES");
  }
}
