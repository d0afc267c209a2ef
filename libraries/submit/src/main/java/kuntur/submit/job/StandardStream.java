package kuntur.submit.job;

import kuntur.submit.macro.Command;

/** The job's standard input, output and error. */
enum StandardStream {
  INPUT("In", Command.INPUT, Command.TRANSFER_INPUT, Command.STREAM_INPUT),
  OUTPUT("Out", Command.OUTPUT, Command.TRANSFER_OUTPUT, Command.STREAM_OUTPUT),
  ERROR("Err", Command.ERROR, Command.TRANSFER_ERROR, Command.STREAM_ERROR);

  private final String attribute;
  private final Command fileCommand;
  private final Command transferCommand;
  private final Command streamCommand;

  StandardStream(
      String attribute, Command fileCommand, Command transferCommand, Command streamCommand) {
    this.attribute = attribute;
    this.fileCommand = fileCommand;
    this.transferCommand = transferCommand;
    this.streamCommand = streamCommand;
  }

  void apply(JobBuildContext job) {
    String text = job.getCommandText(fileCommand);
    String file = text == null ? JobPaths.NULL_FILE : text;
    boolean streamed = job.getBooleanCommand(streamCommand, false);
    job.setAttribute(attribute, file);
    if (!job.getBooleanCommand(transferCommand, true) || file.equals(JobPaths.NULL_FILE)) {
      job.setAttribute(transferCommand.getAttribute(), false);
      return;
    }
    job.setAttribute(streamCommand.getAttribute(), streamed);
    if (this != INPUT
        && file.contains("/")
        && job.getCommandText(Command.OUTPUT_DESTINATION) == null) {
      JobPaths.checkOutput(job, fileCommand, file);
    }
  }
}
