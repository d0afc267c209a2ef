package kuntur.cli.pool;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.config.Config;
import kuntur.rpc.RpcSettings;
import kuntur.rpc.transport.HostPort;

/** Appends knob assignments to the first configuration file, where its owner will find them. */
final class ConfigFileAppender {
  private final CommandContext context;
  private final Config config;
  private final Map<String, String> changes = new LinkedHashMap<>();

  /** Creates the file that {@code CONDOR_CONFIG} names, if it does not exist. */
  ConfigFileAppender(CommandContext context) throws IOException {
    this.context = context;
    String configName = context.env().getOrDefault("CONDOR_CONFIG", "");
    if (!configName.isEmpty()
        && !configName.equals("ONLY_ENV")
        && !configName.endsWith("|")
        && !Files.exists(context.resolvePath(configName))) {
      appendText(context.resolvePath(configName), "");
    }
    config = Config.load(context.env(), context.workingDirectory());
  }

  /** Returns the configuration without the pending changes. */
  Config getOriginalConfig() {
    return config;
  }

  /** Returns the configuration with the pending changes, without saving them. */
  Config previewConfig() {
    Map<String, String> env = new HashMap<>(context.env());
    changes.forEach((knob, value) -> env.put("_CONDOR_" + knob, value));
    return Config.load(env, context.workingDirectory());
  }

  void setKnob(String knob, String value) {
    if (!config.getString(knob).orElse("").equals(value)) {
      changes.put(knob, value);
    }
  }

  /**
   * Sets {@code CONDOR_HOST} to the host of {@code manager}, and also {@code COLLECTOR_HOST} if it
   * is not derived from {@code CONDOR_HOST}.
   */
  void setManager(HostPort manager) {
    for (String knob : List.of("CONDOR_HOST", "COLLECTOR_HOST")) {
      if (RpcSettings.from(previewConfig()).managers().stream()
          .noneMatch(address -> address.host().equals(manager.host()))) {
        setKnob(knob, manager.formatHost());
      }
    }
  }

  void setPort(int port) {
    if (RpcSettings.from(config).managerPort() != port) {
      setKnob(RpcSettings.PORT_KNOB, Integer.toString(port));
    }
  }

  /** Fails early if {@link #save} would fail for lack of permission. */
  void requireWritable() {
    if (!changes.isEmpty()) {
      try {
        appendText(getTargetFile(), "");
      } catch (IOException e) {
        throw new CommandException(
            "cannot write "
                + getTargetFile()
                + ". Add these lines to the configuration, and try again:\n"
                + formatChanges(),
            e);
      }
    }
  }

  /** Writes the changes, and returns the reloaded configuration. */
  Config save(String commandName) throws IOException {
    if (changes.isEmpty()) {
      return config;
    }
    requireWritable();
    appendText(getTargetFile(), "\n# Added by " + commandName + "\n" + formatChanges());
    context.printError("Set " + String.join(", ", changes.keySet()) + " in " + getTargetFile());
    Config savedConfig = Config.load(context.env(), context.workingDirectory());
    changes.forEach((knob, value) -> {
      if (!savedConfig.getString(knob).orElse("").equals(value)) {
        throw savedConfig
            .createDiagnostic(
                knob,
                "this overrides what " + commandName + " has set",
                "change it to " + value + ", and run " + commandName + " again")
            .toException();
      }
    });
    return savedConfig;
  }

  private Path getTargetFile() {
    if (context.env().getOrDefault("CONDOR_CONFIG", "").matches("ONLY_ENV|.*\\|")) {
      throw new CommandException(
          "CONDOR_CONFIG names no file to write to. Set these yourself, and try again:\n"
              + formatChanges());
    }
    return config.getFiles().isEmpty()
        ? config.getPath("CONFIG_ROOT").resolve("condor_config")
        : context.resolvePath(config.getFiles().getFirst());
  }

  private String formatChanges() {
    return changes.entrySet().stream()
        .map(change -> change.getKey() + " = " + change.getValue() + "\n")
        .collect(Collectors.joining());
  }

  private static void appendText(Path file, String text) throws IOException {
    Files.createDirectories(requireNonNull(file.getParent()));
    Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }
}
