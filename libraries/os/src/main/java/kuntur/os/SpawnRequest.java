package kuntur.os;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A program to spawn. The caller owns the descriptors and must close them.
 *
 * @param arguments the complete argv, including the program's name
 */
public record SpawnRequest(
    Path program,
    List<String> arguments,
    Map<String, String> environment,
    Path workingDirectory,
    NativeFileDescriptor stdin,
    NativeFileDescriptor stdout,
    NativeFileDescriptor stderr) {
  SpawnRequest withVariable(String variable, String value) {
    Map<String, String> extendedEnvironment = new LinkedHashMap<>(environment);
    extendedEnvironment.put(variable, value);
    return new SpawnRequest(
        program, arguments, extendedEnvironment, workingDirectory, stdin, stdout, stderr);
  }
}
