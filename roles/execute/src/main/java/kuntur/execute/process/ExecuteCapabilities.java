package kuntur.execute.process;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.execute.container.AvailableContainerRuntimes;
import kuntur.execute.container.ContainerRuntimeProbe;
import kuntur.execute.url.FileTransferPlugin;
import kuntur.execute.url.UrlTransferExecutor;
import kuntur.os.DirectoryTrees;
import kuntur.os.SubprocessRunner;

/** The site's transfer plugins and container runtimes that have passed a probe. */
record ExecuteCapabilities(
    Map<String, Path> plugins, AvailableContainerRuntimes containerRuntimes) {
  static final ExecuteCapabilities NONE =
      new ExecuteCapabilities(Map.of(), AvailableContainerRuntimes.NONE);

  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(60);

  /** Runs each program, in a directory that is deleted afterwards. */
  static ExecuteCapabilities probe(RunnerSettings settings, Path directory, boolean isFirstProbe)
      throws IOException {
    DirectoryTrees.delete(directory);
    DirectoryTrees.createPrivate(directory);
    SubprocessRunner subprocessRunner =
        new SubprocessRunner(
            settings.getPoolTag(),
            settings.subprocessEnvironment(),
            directory,
            PROBE_TIMEOUT,
            () -> false);
    Map<String, Path> plugins = new TreeMap<>();
    for (Path program : settings.plugins()) {
      try {
        new FileTransferPlugin(program, subprocessRunner)
            .querySupportedSchemes()
            .forEach(scheme -> plugins.put(scheme, program));
      } catch (IOException e) {
        ProcessRunner.LOG.log(
            System.Logger.Level.WARNING,
            "no job will use the plugin " + program + ": " + e.getMessage());
      }
    }
    AvailableContainerRuntimes containerRuntimes =
        new ContainerRuntimeProbe(settings.containerRuntimes(), subprocessRunner)
            .probeRuntimes(isFirstProbe);
    DirectoryTrees.delete(directory);
    return new ExecuteCapabilities(plugins, containerRuntimes);
  }

  ClassAd toAd() {
    Set<String> methods = new TreeSet<>(UrlTransferExecutor.BUILT_IN_SCHEMES);
    methods.addAll(plugins.keySet());
    ClassAd.Builder slot =
        ClassAd.builder()
            .set(MachineAttributes.HAS_FILE_TRANSFER_PLUGIN_METHODS, String.join(",", methods));
    containerRuntimes.addAttributes(slot);
    return slot.build();
  }
}
