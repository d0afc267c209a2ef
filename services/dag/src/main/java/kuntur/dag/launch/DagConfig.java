package kuntur.dag.launch;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.FileNames;
import kuntur.config.Config;
import kuntur.config.ConfigSourceCache;
import kuntur.config.Macro;
import kuntur.dag.parser.Dag;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** Loads a workflow's configuration: the pool's, overridden by the workflow's own file. */
public final class DagConfig {
  /** The knob that passes the configuration file from the command line to DAGMan. */
  static final String FILE_KNOB = "DAGMAN_CONFIG_FILE";

  private DagConfig() {}

  public static Config load(
      Map<String, String> env, Path directory, Optional<Path> workflowConfigFile) {
    Config poolConfig = Config.load(env, directory).forSubsystem("DAGMAN");
    Optional<String> file =
        workflowConfigFile.map(Path::toString).or(() -> poolConfig.getString(FILE_KNOB));
    if (file.isEmpty()) {
      return poolConfig;
    }
    Map<String, String> mergedEnv = new HashMap<>(env);
    Config workflowConfig =
        Config.of(new ConfigSourceCache(directory, env).readTopLevelFile(file.get()));
    for (String name : workflowConfig.getAssignedNames()) {
      mergedEnv.keySet().removeIf(("_CONDOR_" + name)::equalsIgnoreCase);
      mergedEnv.put(
          "_CONDOR_" + name, workflowConfig.findDefinition(name).map(Macro::value).orElse(""));
    }
    return Config.load(mergedEnv, directory).forSubsystem("DAGMAN");
  }

  /**
   * Returns the file that {@code -config} or the DAG's CONFIG names. If both name one, it must be
   * the same.
   */
  public static Optional<Path> findConfigFile(DagFiles files, Dag dag) {
    Optional<Path> optionFile =
        files
            .options()
            .findValue(DagOptions.Option.CONFIG)
            .map(name -> files.directory().resolve(FileNames.toPath(name)).normalize());
    Optional<Path> directiveFile = dag.getDirectives().getConfigFile();
    if (optionFile.isPresent() && directiveFile.isPresent() && !optionFile.equals(directiveFile)) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "-config names "
              + optionFile.get()
              + ", and the DAG's CONFIG names "
              + directiveFile.get()
              + ". Merge the two");
    }
    return optionFile.or(() -> directiveFile);
  }
}
