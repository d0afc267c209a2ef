package kuntur.execute.process;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import kuntur.classad.Bytes;
import kuntur.config.Config;
import kuntur.config.EnvironmentSyntax;
import kuntur.execute.container.ContainerRuntimeSettings;
import kuntur.execute.resources.DeviceVariables;
import kuntur.os.UnixAccount;
import kuntur.pool.NameLists;
import kuntur.pool.RoleNames;

/**
 * The configuration for running jobs.
 *
 * @param executeDirectory contains the sandboxes. It belongs to one pool.
 * @param environment every job's default environment
 * @param poolEnvironment the variables by which a local job's tools find the pool
 * @param subprocessEnvironment the pool's own environment, for plugins and container runtimes
 * @param ownQueue the name of the queue in this process, if there is one
 * @param reportInterval the maximum time between two reports of a job's usage
 */
public record RunnerSettings(
    Path executeDirectory,
    String address,
    Map<String, String> environment,
    Map<String, String> poolEnvironment,
    List<String> threadVariables,
    boolean enforcesMemory,
    Duration reportInterval,
    String delayedPrefixes,
    Path java,
    Map<String, String> subprocessEnvironment,
    List<Path> plugins,
    Duration pluginTimeout,
    String ownQueue,
    ContainerRuntimeSettings containerRuntimes,
    DeviceVariables deviceVariables,
    MountSettings mounts,
    UidDomain uidDomain) {

  private static final long MAX_REPORT_INTERVAL_SECONDS = 30;

  public static RunnerSettings from(Config config, String address, Map<String, String> env) {
    Map<String, String> environment = new LinkedHashMap<>();
    config.getString("BIN").ifPresent(bin -> environment.put("_CONDOR_BIN", bin));
    config
        .getString("STARTER_JOB_ENVIRONMENT")
        .map(EnvironmentSyntax::parse)
        .ifPresent(environment::putAll);
    Map<String, String> poolEnvironment = new TreeMap<>(env);
    poolEnvironment
        .keySet()
        .removeIf(name -> !name.matches("CONDOR_CONFIG|XDG_(STATE|CONFIG)_HOME|(?i)_CONDOR_.*"));
    Path defaultJava = Path.of(System.getProperty("java.home", ""), "bin", "java");
    ContainerRuntimeSettings containerRuntimes =
        ContainerRuntimeSettings.from(config, env.getOrDefault("PATH", ""));
    Map<String, String> subprocessEnvironment = new HashMap<>(env);
    // Apptainer looks on PATH for the tools that are installed beside it.
    containerRuntimes
        .apptainer()
        .map(Path::getParent)
        .ifPresent(bin ->
            subprocessEnvironment.merge(
                "PATH", bin.toString(), (path, suffix) -> path + ":" + suffix));
    return new RunnerSettings(
        config.getPath("EXECUTE"),
        address,
        environment,
        poolEnvironment,
        config.getList("STARTER_NUM_THREADS_ENV_VARS"),
        !config.getString("CGROUP_MEMORY_LIMIT_POLICY").orElse("").equalsIgnoreCase("none"),
        Duration.ofSeconds(
            Math.clamp(
                config.integer("STARTER_UPDATE_INTERVAL", MAX_REPORT_INTERVAL_SECONDS),
                1,
                MAX_REPORT_INTERVAL_SECONDS)),
        config.getString("CHIRP_DELAYED_UPDATE_PREFIX").orElse("Chirp*"),
        config.getString("JAVA").map(Path::of).orElse(defaultJava),
        subprocessEnvironment,
        config.getList("FILETRANSFER_PLUGINS").stream().map(Path::of).toList(),
        Duration.ofSeconds(config.integer("MAX_FILE_TRANSFER_PLUGIN_LIFETIME")),
        NameLists.toCaseInsensitiveSet(config.getList("DAEMON_LIST")).contains("SCHEDD")
            ? RoleNames.getQueueName(config.forSubsystem("SCHEDD"))
            : "",
        containerRuntimes,
        new DeviceVariables(config),
        MountSettings.from(config),
        UidDomain.from(config));
  }

  /**
   * Returns the tag of this pool's processes, by which a restart finds those that survived a crash.
   */
  public String getPoolTag() {
    return UUID.nameUUIDFromBytes(Bytes.encode(executeDirectory.toString())).toString();
  }

  /**
   * Returns the environment for subprocesses of the impersonated account. The pool's own may
   * contain secrets.
   */
  Map<String, String> getOwnerSubprocessEnvironment() {
    UnixAccount owner = UnixAccount.getCurrent();
    Map<String, String> filtered = new HashMap<>(subprocessEnvironment);
    if (!owner.isProcessAccount()) {
      filtered.keySet().removeIf(name -> !name.matches("PATH|LANG|LC_\\w+|(?i)\\w+_proxy"));
      filtered.put("HOME", owner.home());
    }
    return filtered;
  }
}
