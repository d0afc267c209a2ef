package kuntur.web.api;

import static java.util.Objects.requireNonNullElse;

import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import kuntur.classad.Bytes;
import kuntur.os.SubprocessRunner;
import kuntur.os.UnixAccount;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * Submits jobs by running {@code condor_submit} as the user. A submit description can read files
 * and run programs, so it is never expanded in the pool's process.
 *
 * @param poolEnv the pool's environment, from which only the variables that locate the
 *     configuration are passed on
 */
public record SubmitHandler(Map<String, String> poolEnv, String processFamilyTag) {
  private static final Pattern JOB_RANGE_PATTERN =
      Pattern.compile("(?m)^(\\d+)\\.\\d+ - \\d+\\.(\\d+)$");
  private static final List<String> CONFIG_LOCATION_VARIABLES =
      List.of("CONDOR_CONFIG", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "HOME");

  /**
   * A submit description.
   *
   * @param folder the directory against which its relative paths resolve; by default the user's
   *     home directory
   */
  record Description(@Nullable String description, @Nullable String folder) {}

  record NewJobs(int cluster, int count) {}

  record Submitted(List<NewJobs> clusters, List<String> warnings) {}

  Submitted submitJobs(ApiRequest apiRequest, Description body) throws IOException {
    String text = requireNonNullElse(body.description, "");
    if (text.isBlank()) {
      throw ApiException.badRequest("give the text of a submit file as description");
    }
    // An empty edit checks host-based authorization for the caller's address, since condor_submit
    // connects from this machine.
    apiRequest.pool().queue().editJobs(List.of());
    UnixAccount account =
        UnixAccount.findByName(apiRequest.caller().user())
            .orElseThrow(() ->
                new Refusal(
                    ErrorCode.PERMISSION_DENIED,
                    apiRequest.caller().user() + " no longer has an account here"));
    SubprocessRunner.Outcome outcome =
        UserFileAccess.runAsUser(
            apiRequest.caller(),
            () ->
                runCondorSubmit(
                    account,
                    text,
                    resolveDirectory(requireNonNullElse(body.folder, account.home()))));
    if (!outcome.exit().isSuccess()) {
      ErrorCode code =
          outcome.exit().isSignaled()
              ? ErrorCode.INTERNAL
              : ErrorCode.fromDetailedExitStatus(outcome.exit().codeOrSignal());
      // condor_submit exits with 1, the status of UNKNOWN, for an error in the description.
      throw new Refusal(
          code == ErrorCode.UNKNOWN ? ErrorCode.INVALID_ARGUMENT : code,
          outcome.stderr().isBlank()
              ? "condor_submit " + outcome.describe()
              : outcome.stderr().strip());
    }
    apiRequest.http().status(HttpStatus.CREATED);
    return new Submitted(
        JOB_RANGE_PATTERN
            .matcher(outcome.stdout())
            .results()
            .map(range ->
                new NewJobs(Integer.parseInt(range.group(1)), Integer.parseInt(range.group(2)) + 1))
            .toList(),
        outcome.stderr().lines().toList());
  }

  private static Path resolveDirectory(String name) {
    if (!name.startsWith("/") || name.contains("\0") || !Files.isDirectory(Path.of(name))) {
      throw ApiException.badRequest(
          "there is no directory \""
              + name
              + "\"; give the absolute path of one that you can access");
    }
    return Path.of(name);
  }

  private SubprocessRunner.Outcome runCondorSubmit(UnixAccount account, String text, Path directory)
      throws IOException {
    Path program =
        Path.of(System.getProperty("kuntur.home", ""))
            .toAbsolutePath()
            .resolve("bin/condor_submit");
    Path file = Files.createTempFile("kuntur", ".sub");
    try {
      Files.write(file, Bytes.encode(text));
      return new SubprocessRunner(
              processFamilyTag,
              buildEnvironment(account),
              directory,
              UserFileAccess.TIMEOUT,
              () -> false)
          .run(
              List.of(
                  "/bin/sh",
                  "-c",
                  "exec \"$0\" -terse - <\"$1\"",
                  program.toString(),
                  file.toString()));
    } finally {
      Files.deleteIfExists(file);
    }
  }

  private Map<String, String> buildEnvironment(UnixAccount account) {
    Map<String, String> env =
        new HashMap<>(
            Map.of(
                "PATH",
                "/usr/local/bin:/usr/bin:/bin",
                "HOME",
                account.home(),
                "USER",
                account.name(),
                ErrorCode.DETAILED_EXIT_STATUS_VARIABLE,
                "true"));
    poolEnv.forEach((name, value) -> {
      if (name.toUpperCase(Locale.ROOT).startsWith("_CONDOR_")
          || (account.isProcessAccount() && CONFIG_LOCATION_VARIABLES.contains(name))) {
        env.put(name, value);
      }
    });
    String config = poolEnv.get("CONDOR_CONFIG");
    if (config != null) {
      env.put(
          "CONDOR_CONFIG",
          Files.exists(Path.of(config)) ? Path.of(config).toAbsolutePath().toString() : config);
    }
    return env;
  }
}
