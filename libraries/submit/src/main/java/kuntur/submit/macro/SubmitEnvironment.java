package kuntur.submit.macro;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Random;
import kuntur.config.Config;

/**
 * Everything outside the submit file that its jobs depend on.
 *
 * @param submitFile the file's name as the user gave it; empty for standard input
 * @param requireFiles whether a missing input or directory is an error instead of a warning
 * @param isForExecution false if the description is only being validated
 */
public record SubmitEnvironment(
    Config config,
    Map<String, String> environment,
    Path submitDirectory,
    Instant submitTime,
    Random random,
    String submitFile,
    boolean requireFiles,
    boolean allowCrlfScript,
    boolean isForExecution) {}
