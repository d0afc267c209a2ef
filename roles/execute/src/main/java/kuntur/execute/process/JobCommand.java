package kuntur.execute.process;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.ArgumentList;
import kuntur.config.EnvironmentSyntax;
import kuntur.config.MacroException;
import kuntur.execute.attempt.JobRunner;
import kuntur.os.OsException;
import kuntur.os.UnixAccount;
import kuntur.pool.GangAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobId;
import kuntur.pool.NameLists;
import kuntur.pool.Universe;
import kuntur.pool.filetransfer.FileTransferSpec;

/** The program, arguments, environment and working directory that a job's ad specifies. */
record JobCommand(
    Path program, List<String> arguments, Map<String, String> environment, Path workingDirectory) {

  static JobCommand of(
      JobRunner.Assignment assignment,
      Sandbox sandbox,
      boolean usesFileTransfer,
      RunnerSettings settings)
      throws JobSetupException {
    ClassAd job = assignment.job();
    FileTransferSpec transferSpec = new FileTransferSpec(job);
    try {
      Path workingDirectory = resolveWorkingDirectory(job, sandbox, usesFileTransfer);
      List<String> arguments = new ArrayList<>();
      Path program;
      if (Universe.of(job) == Universe.JAVA) {
        program = settings.java();
        arguments.addAll(buildJavaOptions(job, usesFileTransfer, workingDirectory));
      } else if (usesFileTransfer && transferSpec.transfersExecutable()) {
        program = sandbox.resolve(FileTransferSpec.getBaseName(transferSpec.getExecutable()));
      } else {
        program = workingDirectory.resolve(FileNames.toPath(transferSpec.getExecutable()));
      }
      arguments.addFirst(FileNames.toString(program));
      arguments.addAll(parseArguments(job, JobAttributes.ARGUMENTS, JobAttributes.ARGS));
      return new JobCommand(
          program,
          arguments,
          buildEnvironment(assignment, "", sandbox, workingDirectory, settings),
          workingDirectory);
    } catch (IllegalArgumentException | MacroException e) {
      throw createSyntaxFailure("command", e);
    }
  }

  /** A relative {@code PreCmd} or {@code PostCmd} is in the job's working directory. */
  static JobCommand ofScript(
      JobScript script,
      JobRunner.Assignment assignment,
      Sandbox sandbox,
      boolean usesFileTransfer,
      RunnerSettings settings)
      throws JobSetupException {
    ClassAd job = assignment.job();
    try {
      Path directory = resolveWorkingDirectory(job, sandbox, usesFileTransfer);
      Path program = directory.resolve(FileNames.toPath(script.getCommand(job)));
      List<String> arguments = new ArrayList<>(List.of(FileNames.toString(program)));
      arguments.addAll(parseArguments(job, script.prefix + "Arguments", script.prefix + "Args"));
      return new JobCommand(
          program,
          arguments,
          buildEnvironment(assignment, script.prefix, sandbox, directory, settings),
          directory);
    } catch (IllegalArgumentException | MacroException e) {
      throw createSyntaxFailure(script.prefix + "Cmd", e);
    }
  }

  private static Path resolveWorkingDirectory(
      ClassAd job, Sandbox sandbox, boolean usesFileTransfer) {
    return (usesFileTransfer ? sandbox.path() : new FileTransferSpec(job).getIwd())
        .resolve(FileNames.toPath(job.getString(JobAttributes.REMOTE_IWD, "")));
  }

  private static JobSetupException createSyntaxFailure(String subject, RuntimeException exception) {
    return new JobSetupException(
        new HoldOrEvictReason(
            HoldOrEvictReason.FAILED_TO_CREATE_PROCESS,
            OsException.EINVAL,
            "The job's " + subject + " cannot be read: " + exception.getMessage()));
  }

  private static List<String> parseArguments(ClassAd job, String v2Attribute, String v1Attribute) {
    String quoted = job.getString(v2Attribute, "");
    return quoted.isEmpty()
        ? ArgumentList.splitV1(job.getString(v1Attribute, ""))
        : ArgumentList.splitV2(quoted);
  }

  private static List<String> buildJavaOptions(
      ClassAd job, boolean usesFileTransfer, Path workingDirectory) {
    Set<String> classPath = new LinkedHashSet<>(List.of(FileNames.toString(workingDirectory)));
    for (String jar : NameLists.getFileNames(job, JobAttributes.JAR_FILES)) {
      classPath.add(
          FileNames.toString(
              workingDirectory.resolve(
                  FileNames.toPath(usesFileTransfer ? FileTransferSpec.getBaseName(jar) : jar))));
    }
    for (String input : new FileTransferSpec(job).getInputs()) {
      // The job's executable is among these, and need not be in its directory.
      Path file =
          workingDirectory.resolve(
              FileNames.toPath(
                  usesFileTransfer ? new FileTransferSpec(job).getTransferName(input) : input));
      if (input.endsWith(".jar") || input.endsWith(".class")) {
        classPath.add(String.valueOf(input.endsWith(".jar") ? file : file.getParent()));
      }
    }
    List<String> options = new ArrayList<>(List.of("-classpath", String.join(":", classPath)));
    options.addAll(
        parseArguments(job, JobAttributes.JAVA_VM_ARGUMENTS, JobAttributes.JAVA_VM_ARGS));
    return options;
  }

  private static Map<String, String> buildEnvironment(
      JobRunner.Assignment assignment,
      String attributePrefix,
      Sandbox sandbox,
      Path workingDirectory,
      RunnerSettings settings) {
    ClassAd job = assignment.job();
    ClassAd slot = assignment.slot();
    String scratch = sandbox.path().toString();
    Map<String, String> env = new LinkedHashMap<>(settings.environment());
    String home = UnixAccount.getCurrent().home();
    env.put("HOME", home.isEmpty() ? scratch : home);
    if (Universe.of(job).isLocal()) {
      env.putAll(settings.poolEnvironment());
    } else {
      settings
          .threadVariables()
          .forEach(name -> env.put(name, Long.toString(slot.getLong(MachineAttributes.CPUS, 1))));
    }
    String quoted = job.getString(attributePrefix + "Environment", "");
    env.putAll(
        quoted.isEmpty()
            ? EnvironmentSyntax.splitV1(job.getString(attributePrefix + "Env", ""))
            : EnvironmentSyntax.splitV2(quoted));

    // These describe this attempt, so they override the submitter's environment.
    if (!Universe.of(job).isLocal()) {
      List.of("TMPDIR", "TMP", "TEMP").forEach(name -> env.put(name, scratch));
      String name = slot.getString(CommonAttributes.NAME, "");
      env.put("_CONDOR_SLOT", name.substring(0, Math.max(0, name.indexOf('@'))));
      env.putAll(settings.deviceVariables().buildEnvironment(slot));
    }
    if (Universe.of(job) == Universe.PARALLEL) {
      env.put("_CONDOR_PROCNO", Long.toString(job.getLong(JobAttributes.NODE, 0)));
      env.put("_CONDOR_NPROCS", Integer.toString(GangAttributes.getNodeCount(job)));
    }
    env.put("BATCH_SYSTEM", "HTCondor");
    env.put("CONDOR_ID", JobId.of(job).toString());
    env.put("_CONDOR_SCRATCH_DIR", scratch);
    env.put("_CONDOR_JOB_IWD", FileNames.toString(workingDirectory));
    env.put("_CONDOR_JOB_AD", sandbox.resolve(Sandbox.JOB_AD).toString());
    env.put("_CONDOR_MACHINE_AD", sandbox.resolve(Sandbox.MACHINE_AD).toString());
    env.put("_CONDOR_CHIRP_CONFIG", sandbox.resolve(Sandbox.CHIRP_CONFIG).toString());
    return env;
  }
}
