package kuntur.config;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import kuntur.classad.Bytes;
import kuntur.classad.FileNames;
import kuntur.config.syntax.MacroLimits;

/**
 * Reads and caches files, directory listings and command output. Each is read once, so that every
 * role parses the same configuration.
 */
public final class ConfigSourceCache {
  private final Path workingDirectory;
  private final Map<String, String> environment;
  private final Map<String, String> contentCache = new ConcurrentHashMap<>();
  private final Map<String, List<String>> listingCache = new ConcurrentHashMap<>();

  /**
   * Relative names are resolved against {@code workingDirectory}, and commands run there with
   * {@code environment}.
   */
  public ConfigSourceCache(Path workingDirectory, Map<String, String> environment) {
    this.workingDirectory = workingDirectory.toAbsolutePath();
    this.environment = environment;
  }

  /** Returns whether {@code name} ends in {@code |}, which marks a command to run. */
  public static boolean isCommand(String name) {
    return name.endsWith("|");
  }

  public Path resolve(String name) {
    return workingDirectory.resolve(FileNames.toPath(name));
  }

  public boolean exists(String name) {
    return isCommand(name) || contentCache.containsKey(name) || Files.exists(resolve(name));
  }

  /** The text of a file, or the output of a command. */
  public String read(String name) {
    String text = contentCache.get(name);
    if (text == null) {
      text =
          isCommand(name)
              ? runCommand(name.substring(0, name.length() - 1).trim())
              : readFile(name);
      contentCache.put(name, text);
    }
    return text;
  }

  /** Reads a file that no other file includes. Errors are reported against the file itself. */
  public String readTopLevelFile(String file) {
    try {
      return readFile(file);
    } catch (MacroException e) {
      throw e.toDiagnosticException(new LogicalLine(file, 0, ""));
    }
  }

  /** Reads a stream to its end. */
  public static String read(InputStream in, String name) throws IOException {
    byte[] bytes = in.readNBytes(MacroLimits.MAX_FILE_BYTES + 1);
    if (bytes.length > MacroLimits.MAX_FILE_BYTES) {
      throw new MacroException(
          name + " is larger than " + (MacroLimits.MAX_FILE_BYTES >> 20) + " MiB", "split it up");
    }
    return Bytes.decode(bytes);
  }

  /**
   * Returns the sorted names of the regular files in a directory, or none if the directory is
   * missing.
   */
  public List<String> listFiles(String name) {
    List<String> names = listingCache.get(name);
    if (names == null) {
      names = new ArrayList<>();
      for (String entry : FileNames.listDirectory(resolve(name))) {
        if (Files.isRegularFile(resolve(name).resolve(FileNames.toPath(entry)))) {
          names.add(entry);
        }
      }
      Collections.sort(names);
      listingCache.put(name, names);
    }
    return names;
  }

  void writeFile(String name, String text) {
    try (OutputStream out = Files.newOutputStream(resolve(name))) {
      out.write(Bytes.encode(text));
    } catch (IOException e) {
      throw new MacroException(
          "cannot write " + describeFailure(name, e), "name a file that you may write");
    }
  }

  private String readFile(String name) {
    try (InputStream in = Files.newInputStream(resolve(name))) {
      return read(in, name);
    } catch (IOException e) {
      throw new MacroException(
          "cannot read " + describeFailure(name, e), "check the name and permissions");
    }
  }

  private String describeFailure(String name, IOException failure) {
    String reason =
        switch (failure) {
          case NoSuchFileException _ -> "No such file or directory";
          case AccessDeniedException _ -> "Permission denied";
          case FileSystemException e -> e.getReason();
          default -> failure.getMessage();
        };
    return FileNames.toString(resolve(name)) + " (" + reason + ")";
  }

  private String runCommand(String command) {
    List<String> arguments = new ArrayList<>(ArgumentList.parse(command).arguments());
    if (arguments.isEmpty()) {
      throw new MacroException("there is no command before the |", "name a program to run");
    }
    if (!arguments.getFirst().contains("/") && Files.isRegularFile(resolve(arguments.getFirst()))) {
      arguments.set(0, "./" + arguments.getFirst());
    }
    ProcessBuilder builder = new ProcessBuilder(arguments);
    // A java.io.File cannot represent a directory name that is not UTF-8, but the child process can
    // inherit the working directory.
    if (!workingDirectory.equals(FileNames.getWorkingDirectory())) {
      builder.directory(workingDirectory.toFile());
    }
    builder.environment().clear();
    builder.environment().putAll(environment);
    builder.redirectError(ProcessBuilder.Redirect.INHERIT).redirectInput(new File("/dev/null"));
    String failure;
    try {
      Process process = builder.start();
      try (InputStream in = process.getInputStream()) {
        String output = read(in, command);
        int exitStatus = process.waitFor();
        if (exitStatus == 0) {
          return output;
        }
        failure = "it exited with status " + exitStatus;
      } finally {
        process.destroy();
      }
    } catch (IOException e) {
      failure = e.getMessage();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      failure = "interrupted while waiting for it to exit";
    }
    throw new MacroException(
        "the command \"" + command + "\" failed: " + failure, "run it manually to see its error");
  }
}
