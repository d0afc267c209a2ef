package kuntur.cli.submit;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.framework.ArgumentCursor;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.config.ConstantParser;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.Submission;
import kuntur.submit.queue.QueueStatement;

/** The command line of {@code condor_submit}. */
final class SubmitOptions {
  /** The submit file: {@code -} for standard input, or empty if none was named. */
  String file = "";

  /** Where {@code -dry-run} or {@code -dump} writes ads; empty for a real submission. */
  String adFile = "";

  ReportingJobSink.Verbosity verbosity = ReportingJobSink.Verbosity.NORMAL;
  boolean isDump;
  boolean shouldSpool;
  boolean writesFullAds;
  int firstClusterId = 1;

  private final List<String> presets = new ArrayList<>();
  private final List<String> appendedLines = new ArrayList<>();
  private String queueStatement = "";
  private long maxJobs;
  private boolean singleCluster;
  private boolean allowMissingFiles;
  private boolean allowCrlfScript;
  private boolean toggleUnusedWarnings;

  SubmitOptions(List<String> arguments, PoolOptions poolOptions) {
    OptionParser parser =
        poolOptions
            .declareOptions(createOptionParser())
            .valueOption(
                "r|emote",
                "NAME",
                "the same as -name NAME -spool",
                name -> {
                  poolOptions.addName(name);
                  shouldSpool = true;
                });
    parser.parse(arguments, this::addOperand);
    if (file.isEmpty() && !adFile.isEmpty() && !describesJobs()) {
      throw parser.createUsageError(
          "no submit file is named, and " + adFile + " would be overwritten with job ads");
    }
    if (file.equals("-") && verbosity != ReportingJobSink.Verbosity.TERSE) {
      verbosity = ReportingJobSink.Verbosity.VERBOSE;
    }
    if (isDump && adFile.equals("-")) {
      verbosity = ReportingJobSink.Verbosity.SILENT;
    }
  }

  /** Whether the command line fully describes the jobs, so that standard input need not be read. */
  boolean describesJobs() {
    return !queueStatement.isEmpty() && !(presets.isEmpty() && appendedLines.isEmpty());
  }

  void applyTo(Submission submission) {
    if (shouldSpool) {
      submission.prependLine(SpoolSink.LEAVE_IN_QUEUE);
    }
    presets.forEach(submission::prependLine);
    appendedLines.forEach(submission::appendLine);
    submission.setQueueStatement(queueStatement);
    if (maxJobs > 0) {
      submission.setMaxJobs(maxJobs);
    }
    if (singleCluster) {
      submission.requireSingleCluster();
    }
    if (allowMissingFiles) {
      submission.allowMissingFiles();
    }
    if (allowCrlfScript) {
      submission.allowCrlfScript();
    }
    if (toggleUnusedWarnings) {
      submission.toggleUnusedWarnings();
    }
  }

  private OptionParser createOptionParser() {
    return new OptionParser(
            "condor_submit [OPTION...] [NAME=VALUE...] [FILE | -]",
            "Puts the jobs that a submit file describes in the queue. NAME=VALUE sets a macro first.")
        .flag(
            "v|erbose", "show each job's ad", () -> verbosity = ReportingJobSink.Verbosity.VERBOSE)
        .flag(
            "ter|se",
            "show only the first and last job ids",
            () -> verbosity = ReportingJobSink.Verbosity.TERSE)
        .valueOption("fi|le", "FILE", "the submit file", name -> file = name)
        .valueOption("a|ppend", "LINE", "add a line before each queue statement", this::appendLine)
        .option(
            "q|ueue it|erate",
            "WORD...",
            "the queue statement, if the file has none",
            cursor -> parseQueueOption("queue", cursor))
        .option(
            "table",
            "FILE",
            "queue a job for each row of a table",
            cursor -> parseQueueOption("queue from table", cursor))
        .valueOption(
            "b|atch-name",
            "NAME",
            "name the batch",
            name -> appendStringAttribute(JobAttributes.JOB_BATCH_NAME, name))
        .valueOption(
            "batch-i|d",
            "ID",
            "give the batch an id",
            id -> appendStringAttribute(JobAttributes.JOB_BATCH_ID, id))
        .option(
            "dry|-run",
            "FILE",
            "write ads to FILE and queue nothing; also :full, :cluster=N",
            this::parseDryRunOption)
        .valueOption(
            "du|mp",
            "FILE",
            "like -dry-run, with the messages of a real submission",
            this::setDumpFile)
        .option(
            "max|jobs",
            "N",
            "fail if more than N jobs would be queued",
            cursor -> maxJobs = cursor.nextLong())
        .flag(
            "sin|gle-cluster",
            "fail if a second cluster would be created",
            () -> singleCluster = true)
        .flag("dis|able", "only warn of missing files", () -> allowMissingFiles = true)
        .flag(
            "allow-cr|lf-script",
            "accept a script with Windows line endings",
            () -> allowCrlfScript = true)
        .flag(
            "u|nused",
            "toggle the warnings about unused lines",
            () -> toggleUnusedWarnings = !toggleUnusedWarnings)
        .flag(
            "fa|ctory",
            "materialize at most 1,000 idle jobs at a time, unless max_idle is set",
            () -> presets.addFirst("max_idle = 1000"))
        .flag(
            "s|pool",
            "copy the inputs to the queue, which keeps the outputs for condor_transfer_data",
            () -> shouldSpool = true)
        .flag(
            "ad|dress",
            "unsupported: queues are addressed by name",
            () -> throwCommandError("name the queue with -name or -remote"))
        .flag(
            "i|nteractive cap|abilities de|bug",
            "unsupported: Kuntur does not have these",
            () -> throwCommandError("Kuntur does not have -interactive, -capabilities or -debug"));
  }

  private void addOperand(String argument) {
    if (argument.contains("=")) {
      presets.add(argument);
    } else {
      file = argument;
    }
  }

  private void appendLine(String line) {
    if (QueueStatement.isQueueStatement(line.trim())) {
      setQueueStatement(line.trim());
    } else {
      appendedLines.add(line);
    }
  }

  private void parseQueueOption(String keywords, ArgumentCursor cursor) {
    StringBuilder statement = new StringBuilder(keywords);
    String argument;
    do {
      argument = cursor.next();
      statement.append(' ').append(argument);
    } while (keywords.equals("queue") && !argument.equals("-") && cursor.hasOperand());
    setQueueStatement(statement.toString());
  }

  private void setQueueStatement(String statement) {
    if (!queueStatement.isEmpty()) {
      throwCommandError("the command line has two queue statements; keep one");
    }
    queueStatement = statement;
  }

  private void appendStringAttribute(String attribute, String text) {
    appendedLines.add(
        "MY."
            + attribute
            + " = \""
            + MacroCharacterClasses.unquote(text).replace("\"", "\\\"")
            + "\"");
  }

  private void parseDryRunOption(ArgumentCursor cursor) {
    for (String modifier : DelimitedLists.split(cursor.getModifiers())) {
      String number = modifier.substring(modifier.indexOf('=') + 1);
      if (modifier.equals("full")) {
        writesFullAds = true;
      } else if (modifier.startsWith("cluster=") && ConstantParser.isDigits(number)) {
        firstClusterId = Math.clamp(Long.parseLong(number), 1, Integer.MAX_VALUE);
      } else {
        throwCommandError("-dry-run takes :full and :cluster=N, not :" + modifier);
      }
    }
    if (!cursor.hasOperand()) {
      throwCommandError("-dry-run needs a file to write, or - for standard output");
    }
    adFile = cursor.next();
  }

  private void setDumpFile(String name) {
    isDump = true;
    adFile = name;
  }

  private static void throwCommandError(String message) {
    throw new CommandException(message);
  }
}
