package kuntur.cli.submit;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import kuntur.cedar.PoolClient;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.PoolOptions;
import kuntur.config.Config;
import kuntur.config.ConfigSourceCache;
import kuntur.config.Diagnostic;
import kuntur.submit.JobSink;
import kuntur.submit.Submission;

/** Expands a submit description, and sends its jobs to the queue or to a file. */
public final class SubmitCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    SubmitOptions options = new SubmitOptions(arguments, poolOptions);
    Config config = poolOptions.getConfig();
    Submission submission = readSubmission(context, options, config).setStandardInput(context.in());
    options.applyTo(submission);
    if (options.adFile.isEmpty()) {
      submitToQueue(context, options, submission, poolOptions.connect());
    } else if (options.adFile.equals("-")) {
      writeDryRun(context, options, submission, context.out());
    } else {
      try (OutputStream out =
          new BufferedOutputStream(Files.newOutputStream(context.resolvePath(options.adFile)))) {
        writeDryRun(context, options, submission, out);
      }
    }
    return 0;
  }

  private static void submitToQueue(
      CommandContext context, SubmitOptions options, Submission submission, PoolClient pool)
      throws IOException {
    try (QueueSink sink = new QueueSink(pool)) {
      sendAndReport(
          context,
          options,
          submission,
          options.shouldSpool ? new SpoolSink(sink, Optional.of(pool)) : sink,
          "Submitting job(s)",
          "submitted");
      context.flush();
      sink.getWarnings().forEach(warning -> context.printError("warning: " + warning));
      sink.explainUnmatchableJobs().forEach(reason -> context.printError("warning: " + reason));
    }
  }

  private static Submission readSubmission(
      CommandContext context, SubmitOptions options, Config config) throws IOException {
    if (!options.file.isEmpty() && !options.file.equals("-")) {
      return Submission.ofFile(options.file, config, context.env(), context.workingDirectory());
    }
    boolean needsNoFile = options.file.isEmpty() && options.describesJobs();
    String text = needsNoFile ? "" : ConfigSourceCache.read(context.in(), "standard input");
    return Submission.ofText(text, config, context.env(), context.workingDirectory());
  }

  private static void writeDryRun(
      CommandContext context, SubmitOptions options, Submission submission, OutputStream out) {
    DryRunJobSink sink = new DryRunJobSink(out, options.firstClusterId, options.writesFullAds);
    JobSink effectiveSink = options.shouldSpool ? new SpoolSink(sink, Optional.empty()) : sink;
    if (options.isDump) {
      sendAndReport(
          context, options, submission, effectiveSink, "Storing job ClassAd(s)", "submitted");
    } else {
      sendAndReport(context, options, submission, effectiveSink, "Dry-Run job(s)", "dry-run");
    }
    sink.writeFullAds();
  }

  private static void sendAndReport(
      CommandContext context,
      SubmitOptions options,
      Submission submission,
      JobSink sink,
      String heading,
      String verb) {
    ReportingJobSink reportingSink = new ReportingJobSink(sink, context, options.verbosity);
    if (!options.file.equals("-")) {
      reportingSink.printHeading(heading);
    }
    try {
      submission.sendTo(reportingSink);
      reportingSink.endLine();
      reportingSink.printSummary(verb);
    } finally {
      reportingSink.endLine();
      // After the job ids: Nextflow merges both streams and parses the first word.
      for (Diagnostic warning : submission.getWarnings()) {
        context.printError(warning.formatAsWarning());
      }
    }
  }
}
