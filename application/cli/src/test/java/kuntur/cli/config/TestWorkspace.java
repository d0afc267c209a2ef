package kuntur.cli.config;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.classad.Bytes;
import kuntur.cli.Main;
import kuntur.cli.framework.CommandContext;

/** A directory with its own configuration, in which commands run inside the test's JVM. */
public final class TestWorkspace {
  /** The exit status and output of a command. */
  public record Result(int exitStatus, String out, String err) {}

  public final Path directory;
  public final Map<String, String> env = new HashMap<>();
  public String input = "";

  public TestWorkspace(Path directory) throws IOException {
    this.directory = directory;
    env.put("HOME", directory.toString());
    env.put("CONDOR_CONFIG", directory.resolve("condor_config").toString());
    writeFile("condor_config", "");
    writeFile("run.sh", "#!/bin/sh\nexit 0\n");
  }

  public void writeFile(String name, String text) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    Files.write(file, Bytes.encode(text));
  }

  public String readFile(String name) throws IOException {
    return Bytes.decode(Files.readAllBytes(directory.resolve(name)));
  }

  public Result runCommand(String... commandLine) {
    return runCommand(List.of(commandLine));
  }

  public Result runCommand(List<String> commandLine) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    CommandContext context =
        new CommandContext(env, directory, new ByteArrayInputStream(Bytes.encode(input)), out, err);
    int exitStatus = Main.run(context, commandLine);
    return new Result(exitStatus, Bytes.decode(out.toByteArray()), Bytes.decode(err.toByteArray()));
  }
}
