package kuntur.submit.job;

import java.util.List;
import java.util.Set;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;

/** Warns about commands whose attributes the pool ignores, where that could mislead the user. */
final class IgnoredCommandWarnings {
  private record IgnoredCommandWarning(String consequence, String fix, List<Command> commands) {
    IgnoredCommandWarning(String consequence, String fix, Command... commands) {
      this(consequence, fix, List.of(commands));
    }
  }

  private static final String REMOVE_LINE_FIX = "remove the line";

  /** Values that request the default behavior. */
  private static final Set<String> NO_OP_VALUES = Set.of("false", "never", "0", "");

  private static final List<IgnoredCommandWarning> WARNINGS =
      List.of(
          new IgnoredCommandWarning(
              "no mail is sent",
              "wait for the job with condor_wait, or write never",
              Command.NOTIFICATION),
          new IgnoredCommandWarning(
              "the job gets no credential",
              "list the file in transfer_input_files, and name it in environment",
              Command.X509USERPROXY,
              Command.USE_X509USERPROXY,
              Command.SCITOKENS_FILE,
              Command.USE_SCITOKENS),
          new IgnoredCommandWarning(
              "no machine supports per-file encryption settings, so the job may never start",
              REMOVE_LINE_FIX,
              Command.ENCRYPT_INPUT_FILES,
              Command.ENCRYPT_OUTPUT_FILES,
              Command.DONT_ENCRYPT_INPUT_FILES,
              Command.DONT_ENCRYPT_OUTPUT_FILES,
              Command.ENCRYPT_EXECUTE_DIRECTORY),
          new IgnoredCommandWarning(
              "the job runs anyway",
              "leave out the job instead",
              Command.NOOP_JOB,
              Command.SKIP_IF_DATAFLOW),
          new IgnoredCommandWarning(
              "checkpoints are stored in the queue's spool",
              REMOVE_LINE_FIX,
              Command.CHECKPOINT_DESTINATION),
          new IgnoredCommandWarning(
              "outputs go to the job's initial directory",
              "use output_destination or transfer_output_remaps",
              Command.OUTPUT_DIRECTORY),
          new IgnoredCommandWarning(
              "these files are not sent",
              "list them in transfer_input_files",
              Command.PUBLIC_INPUT_FILES),
          new IgnoredCommandWarning(
              "the job reads a copy that is made at its start",
              REMOVE_LINE_FIX,
              Command.STREAM_INPUT),
          new IgnoredCommandWarning(
              "URLs are not signed",
              "use a signed https URL, or a plugin",
              Command.AWS_ACCESS_KEY_ID_FILE),
          new IgnoredCommandWarning(
              "no port is opened",
              "write docker_network_type = host",
              Command.CONTAINER_SERVICE_NAMES),
          new IgnoredCommandWarning(
              "images are pulled with the machine's registry credentials",
              REMOVE_LINE_FIX,
              Command.DOCKER_SEND_CREDENTIALS),
          new IgnoredCommandWarning(
              "no such file is written",
              REMOVE_LINE_FIX,
              Command.MANIFEST,
              Command.MANIFEST_DIR,
              Command.STARTER_LOG),
          new IgnoredCommandWarning(
              "the event log does not show these attributes",
              "read them with condor_q or condor_history",
              Command.JOB_AD_INFORMATION_ATTRS,
              Command.ULOG_EXECUTE_ATTRS),
          new IgnoredCommandWarning(
              "jobs start without a delay",
              "limit them with max_materialize",
              Command.NEXT_JOB_START_DELAY),
          new IgnoredCommandWarning(
              "the job runs as if the line were not there",
              REMOVE_LINE_FIX,
              Command.MOUNT_UNDER_SCRATCH,
              Command.PRIMARY_UNIX_GROUP,
              Command.MATCH_LIST_LENGTH,
              Command.FILE_REMAPS,
              Command.FETCH_FILES,
              Command.COMPRESS_FILES,
              Command.APPEND_FILES));

  private IgnoredCommandWarnings() {}

  static void warnAboutIgnoredCommands(JobBuildContext job) {
    // Such a line is not an error in the file, which may be intended for another pool.
    if (!job.submitEnvironment.isForExecution()) {
      return;
    }
    for (IgnoredCommandWarning warning : WARNINGS) {
      for (Command command : warning.commands()) {
        String text = job.getCommandText(command);
        if (text != null && !NO_OP_VALUES.contains(MacroCharacterClasses.toKey(text))) {
          addWarning(job, command, warning.consequence(), warning.fix());
        }
      }
    }
    if (!job.getBooleanCommand(Command.WANT_JOB_NETWORKING, true)) {
      addWarning(
          job,
          Command.WANT_JOB_NETWORKING,
          "the job can reach the network",
          "use a container with docker_network_type = none");
    }
  }

  private static void addWarning(
      JobBuildContext job, Command command, String consequence, String fix) {
    job.addWarning(command, "Kuntur does not act on " + command + ": " + consequence, fix);
  }
}
