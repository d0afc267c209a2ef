package kuntur.pilots.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import kuntur.os.DirectoryTrees;
import kuntur.pilots.PilotBackend;
import kuntur.pilots.PilotLaunchRequest;
import kuntur.pilots.PilotName;
import kuntur.pilots.PilotProviderSettings;
import kuntur.pilots.PilotType;

/**
 * Manages pilots with {@code sbatch}, {@code squeue} and {@code scancel}. A Slurm job's name
 * identifies its pool and pilot.
 */
public final class SlurmBackend implements PilotBackend {
  private static final long COMMAND_TIMEOUT_SECONDS = 30;
  private static final int OUTPUT_TAIL_BYTES = 1024;
  private static final String OUTPUT_SUFFIX = ".out";
  private static final Set<String> QUEUED_STATES = Set.of("PENDING", "CONFIGURING");

  private final PilotProviderSettings.Slurm provider;
  private final String jobNamePrefix;
  private final Map<String, String> env;

  public SlurmBackend(
      PilotProviderSettings.Slurm provider, String poolTag, Map<String, String> env) {
    this.provider = provider;
    jobNamePrefix = "kuntur-" + poolTag + "-";
    this.env = new HashMap<>(env);
    // These variables filter the output, and a pilot that they hid would be treated as ended.
    this.env.keySet().removeIf(name -> name.startsWith("SQUEUE_") || name.startsWith("SCANCEL_"));
  }

  @Override
  public List<BackendPilotStatus> listPilots() throws IOException {
    Map<PilotName, BackendPilotStatus> found = new LinkedHashMap<>();
    for (String line :
        runCommand(List.of("squeue", "--me", "--all", "--noheader", "--format=%T|%r|%j"), "")
            .lines()
            .toList()) {
      String[] fields = line.split("\\|", 3);
      PilotName.parseBetween(jobNamePrefix, fields[fields.length - 1], "")
          .filter(_ -> fields.length == 3)
          .ifPresent(name -> found.put(name, toPilotStatus(name, fields[0], fields[1])));
    }
    Files.createDirectories(provider.outputDirectory());
    for (Path file : DirectoryTrees.listEntries(provider.outputDirectory())) {
      PilotName.parseBetween("", String.valueOf(file.getFileName()), OUTPUT_SUFFIX)
          .ifPresent(name ->
              found.computeIfAbsent(
                  name,
                  _ -> new BackendPilotStatus(name, PilotState.ENDED, readLastOutputLine(name))));
    }
    return List.copyOf(found.values());
  }

  private BackendPilotStatus toPilotStatus(PilotName name, String state, String reason) {
    if (QUEUED_STATES.contains(state)) {
      return new BackendPilotStatus(
          name, PilotState.WAITING, reason.equals("None") ? "pending" : "pending: " + reason);
    }
    return new BackendPilotStatus(name, PilotState.RUNNING, "");
  }

  private String readLastOutputLine(PilotName name) {
    return DirectoryTrees.readTail(getOutputFile(name), OUTPUT_TAIL_BYTES)
        .strip()
        .lines()
        .reduce("", (_, last) -> last);
  }

  private Path getOutputFile(PilotName name) {
    return provider.outputDirectory().resolve(name + OUTPUT_SUFFIX);
  }

  @Override
  public void startPilot(PilotLaunchRequest request) throws IOException {
    runCommand(buildSbatchCommand(request), buildBatchScript(request));
  }

  /**
   * Later options take precedence, so the site may redirect the output but not override the options
   * that the autoscaler relies on.
   */
  List<String> buildSbatchCommand(PilotLaunchRequest request) {
    PilotType.PilotResources resources = request.type().resources();
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "sbatch",
                "--output=" + getOutputFile(request.name()).toString().replace("%", "%%")));
    arguments.addAll(provider.arguments());
    arguments.addAll(
        List.of(
            "--job-name=" + jobNamePrefix + request.name(),
            "--no-requeue",
            "--nodes=1",
            "--ntasks=1",
            "--cpus-per-task=" + resources.cpus(),
            "--mem=" + resources.getTotalMemoryMib() + "M",
            "--time=" + Math.ceilDiv(request.type().lifetimeLimits().lifetime().toSeconds(), 60)));
    if (resources.gpus() > 0) {
      arguments.add("--gpus=" + resources.gpus());
    }
    return arguments;
  }

  /**
   * The secrets appear on no command line: the script is piped to {@code sbatch}, and {@code
   * export} is a shell builtin.
   */
  static String buildBatchScript(PilotLaunchRequest request) {
    StringBuilder script = new StringBuilder("#!/bin/sh\n");
    request
        .getSecretEnvironment()
        .forEach(
            (name, value) -> script.append("export " + name + "=" + quoteForShell(value) + "\n"));
    return script
        + "exec "
        + request.getCommand().stream()
            .map(SlurmBackend::quoteForShell)
            .collect(Collectors.joining(" "))
        + "\n";
  }

  private static String quoteForShell(String argument) {
    return "'" + argument.replace("'", "'\\''") + "'";
  }

  @Override
  public void removePilot(PilotName name) throws IOException {
    runCommand(
        List.of(
            "scancel",
            "--user=" + System.getProperty("user.name"),
            "--name=" + jobNamePrefix + name),
        "");
    Files.deleteIfExists(getOutputFile(name));
  }

  /**
   * Runs {@code command} and returns its output, untruncated: a pilot missing from a listing would
   * be removed.
   */
  private String runCommand(List<String> command, String input) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(env);
    Process process;
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new IOException(
          "cannot run " + command.getFirst() + ". Start the pool with Slurm's commands on its PATH",
          e);
    }
    CompletableFuture<Void> timeoutTask =
        CompletableFuture.runAsync(
            process.toHandle()::destroyForcibly,
            CompletableFuture.delayedExecutor(COMMAND_TIMEOUT_SECONDS, TimeUnit.SECONDS));
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    } catch (IOException _) {
      // The command rejected its options without reading its input; its output gives the reason.
    }
    try (InputStream out = process.getInputStream()) {
      String output = new String(out.readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IOException(
            output.isBlank()
                ? command.getFirst()
                    + " failed, or timed out after "
                    + COMMAND_TIMEOUT_SECONDS
                    + " seconds"
                : output.strip().lines().limit(2).collect(Collectors.joining("; ")));
      }
      return output;
    } finally {
      timeoutTask.cancel(false);
    }
  }
}
