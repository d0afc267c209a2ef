package kuntur.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;

/** The exit status and output of a command. */
record CommandResult(int exitStatus, String stdout, String stderr) {
  static CommandResult of(ProcessBuilder command) {
    try {
      return of(command.start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static CommandResult of(Process process) {
    CompletableFuture<String> stderr =
        CompletableFuture.supplyAsync(
            () -> readText(process.getErrorStream()), Thread::startVirtualThread);
    String stdout = readText(process.getInputStream());
    return new CommandResult(process.onExit().join().exitValue(), stdout, stderr.join());
  }

  private static String readText(InputStream stream) {
    try (stream) {
      return new String(stream.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Asserts exit status 0, and returns standard output. */
  String assertSuccess() {
    assertThat(exitStatus).as("%s%s", stdout, stderr).isZero();
    return stdout;
  }

  /** Asserts exit status 1 with no stack trace, and returns standard error. */
  String assertFailure() {
    assertThat(exitStatus).as("%s%s", stdout, stderr).isEqualTo(1);
    assertThat(stderr).doesNotContain("\tat ");
    return stderr;
  }
}
