package kuntur.submit.job;

import kuntur.classad.FileNames;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.ConstantParser;
import kuntur.os.Shebang;
import kuntur.submit.macro.Command;

/** Rules for the job's executable and initial working directory. */
final class ExecutableRules {
  private ExecutableRules() {}

  static void applyInitialDirectory(JobBuildContext job) {
    String submitDirectory = FileNames.toString(job.submitEnvironment.submitDirectory());
    job.macros.setJobDirectory(submitDirectory);
    String name = job.getCommandText(Command.INITIALDIR);
    String initialDirectory = name == null ? submitDirectory : JobPaths.join(submitDirectory, name);
    if (!job.submissionContext.isDirectory(initialDirectory)) {
      throw job.createException(
          Command.INITIALDIR,
          "the directory " + initialDirectory + " does not exist",
          "create it first");
    }
    job.macros.setJobDirectory(initialDirectory);
    job.setAttribute(JobAttributes.IWD, initialDirectory);
  }

  static void applyExecutable(JobBuildContext job) {
    if (job.getCommandText(Command.SHELL) != null) {
      useWithoutTransfer(job, "/bin/sh");
      return;
    }
    String name = job.getCommandText(Command.EXECUTABLE);
    if (name == null && !ContainerRules.usesContainer(job)) {
      throw job.createException(
          Command.EXECUTABLE, "this job has no executable", "add executable = PROGRAM above queue");
    }
    if (name == null || !isTransferred(job, name)) {
      useWithoutTransfer(job, name == null ? "" : name);
      return;
    }
    // Unlike every other file, the executable is relative to the submit directory.
    String path = JobPaths.join(FileNames.toString(job.submitEnvironment.submitDirectory()), name);
    job.setAttribute(JobAttributes.CMD, path);
    if (!name.contains("$$")) {
      checkExecutable(job, name, path);
    }
  }

  static void applySizes(JobBuildContext job) {
    // As in HTCondor, all jobs of a cluster use the first job's executable size.
    long kib =
        job.lookupInClusterAd(JobAttributes.EXECUTABLE_SIZE) instanceof Value.Int(long firstJobKib)
            ? firstJobKib
            : job.getStringAttribute(JobAttributes.CMD).isEmpty()
                ? 0
                : job.submissionContext.getSizeKib(
                    job.resolveAgainstIwd(job.getStringAttribute(JobAttributes.CMD)));
    job.setAttribute(JobAttributes.EXECUTABLE_SIZE, kib);
    String text = job.getCommandText(Command.IMAGE_SIZE);
    job.setAttribute(
        JobAttributes.IMAGE_SIZE,
        text == null ? kib : SizeParser.parsePositiveKib(job, Command.IMAGE_SIZE, text));
  }

  private static void useWithoutTransfer(JobBuildContext job, String command) {
    job.setAttribute(JobAttributes.CMD, command);
    job.setAttribute(JobAttributes.TRANSFER_EXECUTABLE, false);
  }

  private static boolean isTransferred(JobBuildContext job, String name) {
    String text = job.getCommandText(Command.TRANSFER_EXECUTABLE);
    if (text == null) {
      return !(ContainerRules.usesContainer(job)
          && name.startsWith("/")
          && job.config.getBoolean("SUBMIT_CONTAINER_NEVER_XFER_ABSOLUTE_CMD"));
    }
    boolean transferred = Character.toLowerCase(text.charAt(0)) != 'f';
    if (transferred && !ConstantParser.parseBoolean(text).orElse(text.equalsIgnoreCase("yes"))) {
      job.addWarning(
          Command.TRANSFER_EXECUTABLE, "\"" + text + "\" counts as true here", "write false");
    }
    return transferred;
  }

  private static void checkExecutable(JobBuildContext job, String name, String path) {
    long sizeBytes = job.submissionContext.getSizeBytes(path);
    if (sizeBytes == SubmissionContext.MISSING) {
      failOrWarn(
          job,
          "the executable " + name + " does not exist",
          "give its path relative to the directory that you submit from, as PATH is not searched; "
              + "if it is only on the execute machines, add transfer_executable = false");
    } else if (job.submissionContext.isDirectory(path)) {
      job.addWarning(
          Command.EXECUTABLE, "the executable " + name + " is a directory", "name a program");
    } else if (sizeBytes == 0) {
      failOrWarn(job, "the executable " + name + " is empty", "check that it was saved or built");
    } else if (Shebang.endsInCrlf(FileNames.toPath(path))) {
      String cause =
          "the script " + name + " has Windows line endings, which keep most scripts from starting";
      if (job.submitEnvironment.allowCrlfScript()) {
        job.addWarning(Command.EXECUTABLE, cause, "convert it with dos2unix");
      } else {
        failOrWarn(job, cause, "convert it with dos2unix, or pass -allow-crlf-script");
      }
    }
  }

  private static void failOrWarn(JobBuildContext job, String cause, String fix) {
    if (!"warn".equalsIgnoreCase(job.getCommandText(Command.SKIP_FILECHECKS))) {
      throw job.createException(Command.EXECUTABLE, cause, fix);
    }
    job.addWarning(Command.EXECUTABLE, cause, fix);
  }
}
