package kuntur.submit.job;

import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;

/** Utilities for a job's file paths, and checks that they exist. */
final class JobPaths {
  static final String NULL_FILE = "/dev/null";

  private JobPaths() {}

  /** Joins without normalizing {@code ..}, whose meaning a symbolic link can change. */
  static String join(String directory, String name) {
    String path = name.startsWith("/") ? name : directory + "/" + name;
    while (path.contains("//")) {
      path = path.replace("//", "/");
    }
    return path;
  }

  /** Returns the scheme of a URL, or "" for a file path. */
  static String getUrlScheme(String name) {
    int end = name.indexOf("://");
    for (int i = 0; i < end; i++) {
      if (!MacroCharacterClasses.isWordChar(name.charAt(i)) && "+-.".indexOf(name.charAt(i)) < 0) {
        return "";
      }
    }
    return end < 0 ? "" : name.substring(0, end);
  }

  /** Checks that an input exists, and returns its size in KiB. */
  static long checkAndMeasureInputKib(JobBuildContext job, Command command, String name) {
    if (!isCheckableAtSubmit(name)) {
      return 0;
    }
    String path = job.resolveAgainstIwd(name);
    if (job.submissionContext.getSizeBytes(path) == SubmissionContext.MISSING) {
      reportMissing(job, command, name, "the input \"" + name + "\" does not exist");
    }
    return job.submissionContext.getSizeKib(path);
  }

  /** Checks that the parent directory of an output file exists. */
  static void checkOutput(JobBuildContext job, Command command, String name) {
    int slashIndex = name.lastIndexOf('/');
    if (slashIndex > 0 && isCheckableAtSubmit(name)) {
      String directory = name.substring(0, slashIndex);
      if (!job.submissionContext.isDirectory(job.resolveAgainstIwd(directory))) {
        reportMissing(job, command, name, "the directory \"" + directory + "\" does not exist");
      }
    }
  }

  private static boolean isCheckableAtSubmit(String name) {
    return getUrlScheme(name).isEmpty()
        && !name.contains("$$(")
        && !name.contains(SubmitUniverse.NODE_PLACEHOLDER);
  }

  private static void reportMissing(
      JobBuildContext job, Command command, String name, String cause) {
    String skip = job.getCommandText(Command.SKIP_FILECHECKS);
    boolean onlyWarn = "warn".equalsIgnoreCase(skip);
    if (skip != null && !onlyWarn && job.parseBoolean(Command.SKIP_FILECHECKS, skip)) {
      return;
    }
    if (job.submitEnvironment.requireFiles() && !onlyWarn) {
      throw job.createException(command, cause, suggestFix(name));
    }
    job.addWarning(command, cause, suggestFix(name));
  }

  private static String suggestFix(String name) {
    if (name.startsWith("~") || name.contains("$")) {
      return "no shell expands ~ or $NAME here; write $ENV(HOME) or $ENV(NAME)";
    }
    if (name.contains("*") || name.contains("?")) {
      return "no shell expands patterns here; list the files, or name their directory";
    }
    if (DelimitedLists.split(name).size() > 1) {
      return "separate names with commas: a space is part of a name";
    }
    return "create it before the job runs; a relative name starts at initialdir, if that is set";
  }
}
