package kuntur.server.commands;

import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.FileNames;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.Config;
import kuntur.config.DiagnosticException;
import kuntur.os.UnixAccount;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;
import kuntur.submit.Submission;

/**
 * A submit digest, which HTCondor's clients send for late materialization: the lines of a submit
 * file that vary between jobs. The cluster ad is the first job, and the other jobs are derived by
 * applying these lines to it.
 */
final class SubmitDigest {
  /** Given to the client as the name of the file that has its items. */
  static final String ITEMS_FILE_NAME = "-";

  // Only assignments are accepted, because an include or an item source could run a program here.
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?i)(?!(?:include|use|queue|if|elif|else|endif)\\b)[+\\w.]+ ?=.*(?<!\\\\)",
          Pattern.DOTALL);
  private static final Pattern BLOCK = Pattern.compile("(?ms)^([+\\w.]+) @=end\n(.*?)\n@end$");
  private static final Pattern QUEUE =
      Pattern.compile("(?i)queue( \\d+)?(( [\\w.,]+)? from( \\[[-\\d:]*])? -)?");

  private static final Pattern SUBMIT_DIRECTORY = Pattern.compile("(?m)^FACTORY\\.Iwd=(.*)$");

  /**
   * Commands that the client omits if they are constant, but that affect the attributes which other
   * commands produce, mapped to the attribute that holds each one's value.
   */
  private static final Map<String, String> ATTRIBUTES_BY_COMMAND =
      Map.ofEntries(
          Map.entry("initialdir", "Iwd"),
          Map.entry("transfer_executable", JobAttributes.TRANSFER_EXECUTABLE),
          Map.entry("should_transfer_files", JobAttributes.SHOULD_TRANSFER_FILES),
          Map.entry("preserve_relative_paths", JobAttributes.PRESERVE_RELATIVE_PATHS),
          Map.entry("transfer_output_remaps", JobAttributes.TRANSFER_OUTPUT_REMAPS),
          Map.entry("output_destination", JobAttributes.OUTPUT_DESTINATION),
          Map.entry("docker_image", JobAttributes.DOCKER_IMAGE),
          Map.entry("request_gpus", JobAttributes.REQUEST_GPUS),
          Map.entry("max_retries", JobAttributes.JOB_MAX_RETRIES),
          Map.entry("success_exit_code", JobAttributes.JOB_SUCCESS_EXIT_CODE),
          Map.entry("accounting_group", JobAttributes.ACCT_GROUP),
          Map.entry("accounting_group_user", JobAttributes.ACCT_GROUP_USER));

  private final Optional<String> submitDirectory;
  private final String text;
  private final int materializeLimit;

  SubmitDigest(String rawText, int materializeLimit) {
    this.materializeLimit = materializeLimit;
    submitDirectory =
        SUBMIT_DIRECTORY.matcher(rawText).results().findFirst().map(line -> line.group(1));
    String flattened =
        BLOCK
            .matcher(rawText)
            .replaceAll(block ->
                java.util.regex.Matcher.quoteReplacement(
                    block.group(1) + "=" + block.group(2).replace('\n', ' ')));
    List<String> lines =
        flattened
            .lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty() && !line.startsWith("FACTORY."))
            .toList();
    for (int i = 0; i < lines.size(); i++) {
      if (!(i == lines.size() - 1 ? QUEUE : ASSIGNMENT).matcher(lines.get(i)).matches()) {
        throw new Refusal(
            ErrorCode.INVALID_ARGUMENT,
            "late materialization does not support the line \""
                + lines.get(i)
                + "\"; submit without max_idle and max_materialize");
      }
    }
    text = String.join("\n", lines) + "\n";
  }

  ClassAd addMaterializeLimit(ClassAd cluster) {
    return cluster.has(JobAttributes.JOB_MATERIALIZE_LIMIT)
        ? cluster
        : cluster.with(JobAttributes.JOB_MATERIALIZE_LIMIT, materializeLimit);
  }

  /**
   * Passes each job's own attributes to {@code jobs}. Files are accessed with the permissions of
   * {@code caller}.
   */
  void expandJobs(
      CallerIdentity caller, int clusterId, ClassAd cluster, byte[] items, Consumer<ClassAd> jobs) {
    Path directory =
        FileNames.toPath(submitDirectory.orElse(cluster.getString(JobAttributes.IWD, "/")));
    Submission submission =
        Submission.ofText(text, Config.of(""), Map.of(), directory)
            .prependLine("executable = /bin/true")
            .setStandardInput(new ByteArrayInputStream(items))
            .allowMissingFiles()
            .allowCrlfScript();
    recoverCommands(cluster)
        .forEach((command, value) -> {
          // A line break would let the value add a statement.
          if (!value.isEmpty()
              && !value.endsWith("\\")
              && value.chars().noneMatch(Character::isISOControl)) {
            submission.prependLine(command + " = " + value.replace("$", "$(DOLLAR)"));
          }
        });
    try {
      UnixAccount.resolveForFileAccess(caller.user())
          .run(() -> submission.sendTo(new DigestSink(clusterId, cluster, text, jobs)));
    } catch (DiagnosticException e) {
      throw new Refusal(ErrorCode.INVALID_ARGUMENT, String.valueOf(e.getMessage()), e);
    }
  }

  private static Map<String, String> recoverCommands(ClassAd cluster) {
    Map<String, String> commands = new TreeMap<>();
    ATTRIBUTES_BY_COMMAND.forEach((command, attribute) -> {
      Expr value = cluster.lookup(attribute);
      if (value != null) {
        commands.put(
            command, value instanceof Value.Str string ? string.value() : value.toOldSyntax());
      }
    });
    String image =
        cluster.getString(
            JobAttributes.CONTAINER_IMAGE_FULL_PATH,
            cluster.getString(JobAttributes.CONTAINER_IMAGE, ""));
    commands.put("container_image", image);
    if (cluster.getString(JobAttributes.CONTAINER_IMAGE_SOURCE, "").equals("local")) {
      commands.put("transfer_container", "false");
    }
    List<String> inputs =
        new ArrayList<>(NameLists.getFileNames(cluster, JobAttributes.TRANSFER_INPUT));
    inputs.remove(image);
    commands.put("transfer_input_files", String.join(",", inputs));
    return commands;
  }
}
