package kuntur.submit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import kuntur.classad.FileNames;
import kuntur.config.Config;
import kuntur.config.DiagnosticException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileChecksTest {
  @TempDir Path directory;

  @BeforeEach
  void createFiles() throws IOException {
    for (String name : List.of("run", "a/run", "a/x", "b/x", "c/y", "a/d/1", "b/d/2", "c/d/1")) {
      Files.createDirectories(directory.resolve(name).getParent());
      Files.writeString(directory.resolve(name), name);
    }
    Files.createSymbolicLink(directory.resolve("link"), Path.of("a"));
    Files.createSymbolicLink(directory.resolve("dangling"), Path.of("events"));
    Files.createSymbolicLink(directory.resolve("299"), directory.resolve("dangling"));
  }

  private static Expansion expandIn(Path workingDirectory, String lines) {
    String text = "executable = run\n" + lines.replace(" | ", "\n");
    return Submission.ofText(text, Config.of(""), Map.of(), workingDirectory).expand(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          transfer_input_files = a/x, b/x => a/x (transfer_input_files) => b/x (
          transfer_input_files = a/run => /run (executable) => a/run (
          input = a/x | transfer_input_files = b/x => a/x (input) => b/x (
          transfer_input_files = b/, a/x => a/x ( => b/x (
          transfer_input_files = a/d/, c/d/ => a/d/1 ( => c/d/1 (
          transfer_input_files = a/d, c/d => a/d/1 ( => c/d/1 (
          transfer_input_files = https://example.org/x?v=1, a/x => x?v=1 ( => a/x (
          transfer_output_files = a/r, b/r => a/r ( => b/r (
          transfer_output_files = p, q | transfer_output_remaps = "p = q" => p ( => q (
          transfer_output_remaps = "p = a/r; q = link/r" => p ( => q (
          output = r | transfer_output_files = r => r (output) => r (transfer_output_files)
          log = events | error = dangling => events (log) => dangling (error)
          log = a/../events | transfer_output_files = events => (log) => (transfer_output_files)
          output = a/o | error = b/o | output_destination = c => a/o (output) => b/o (error)
          output = $(Process) | log = events => (log) => 299 (output)
          """)
  void collidingFilesAreRejectedByBothNames(String lines, String first, String second) {
    assertThatThrownBy(() -> expandIn(directory, lines + " | queue 300"))
        .isInstanceOf(DiagnosticException.class)
        .hasMessageContainingAll(first, second, "would both be");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "input = a/x | transfer_input_files = run, ./run, a/x, link/x",
        "transfer_input_files = a/d, b/d, b/, c/y",
        "transfer_input_files = a/x, b/x | transfer_output_files = a/r, b/r | preserve_relative_paths = true",
        "input = a/run | should_transfer_files = NO",
        "output = o | error = o | transfer_output_files = r, ./r",
        "output = o | transfer_output_remaps = \"o = a/o; p = /dev/null; q = /dev/null\"",
        "log = events | dagman_log = events"
      })
  void filesThatCannotOverwriteEachOtherAreAccepted(String lines) {
    assertThat(expandIn(directory, lines + " | queue").jobs()).hasSize(1);
  }

  @Test
  void twoSpellingsOfOneStreamFileAreMerged() {
    Expansion expansion = expandIn(directory, "output = a/o | error = link/o | queue");
    assertThat(expansion.jobs().getFirst().getString("Err", "")).isEqualTo("a/o");
  }

  @Test
  void namesThatAreNotUtf8KeepTheirBytes() throws IOException {
    Path latin1 = Files.createDirectory(directory.resolve(FileNames.toPath("d\udce9")));
    for (String name : List.of("run", "m\udcfcller.in", "m\udcf6ller.in")) {
      Files.writeString(latin1.resolve(FileNames.toPath(name)), "x");
    }
    Expansion expansion =
        expandIn(latin1, "transfer_input_files = $(f) | log = $Ff(f).log | queue f matching *.in");
    String iwd = directory + "/d\udce9";
    assertThat(expansion.warnings()).isEmpty();
    assertThat(expansion.jobs())
        .map(job -> job.getString("TransferInput", ""))
        .containsExactly("m\udcf6ller.in", "m\udcfcller.in");
    assertThat(List.of("Iwd", "Cmd", "UserLog"))
        .map(name -> expansion.jobs().getLast().getString(name, ""))
        .containsExactly(iwd, iwd + "/run", iwd + "/m\udcfcller.in.log");
  }
}
