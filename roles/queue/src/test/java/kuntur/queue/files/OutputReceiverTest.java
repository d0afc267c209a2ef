package kuntur.queue.files;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import kuntur.classad.ClassAd;
import kuntur.os.DirectoryTrees;
import kuntur.os.OsException;
import kuntur.pool.filetransfer.DiskStager;
import kuntur.pool.filetransfer.Stager;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputReceiverTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          | ../escaped
          | /escaped
          | sub/file
          | .kuntur-staged
          TransferOutput = "out" | other
          TransferOutput = "out" | out/../../escaped
          TransferOutput = "out/" | ../escaped
          TransferOutputRemaps = "a = http://127.0.0.1/a" | a
          | _condor_stdout
          """)
  void aNameThatTheJobDidNotDeclareWritesNothing(@Nullable String declared, String name)
      throws IOException {
    Path iwd = Files.createDirectory(directory.resolve("iwd"));
    ClassAd job =
        ClassAd.parse("[" + requireNonNullElse(declared, "") + "]").with("Iwd", iwd.toString());
    OutputReceiver receiver = receiveFiles(job, name.startsWith("/") ? directory + name : name);
    assertThat(receiver.getStagedOutputs().failure()).isPresent();
    assertThat(DirectoryTrees.listEntries(directory)).containsExactly(iwd);
    assertThat(iwd).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TransferOutputRemaps = "a = new; b = self/./new" | the output a and the output b
          TransferOutputRemaps = "a = new; b = dangling" | the output a and the output b
          TransferOutputRemaps = "a = old; b = hard" | the output a and the output b
          UserLog = "self/b" | the event log and the output b
          Out = "b"; StreamOut = true | the job's standard output and the output b
          """)
  void twoFilesThatResolveToOneDestinationFailTheTransfer(String attributes, String expectedCause)
      throws IOException {
    Files.createSymbolicLink(directory.resolve("self"), Path.of("."));
    Files.createSymbolicLink(directory.resolve("dangling"), Path.of("new"));
    Files.createLink(directory.resolve("hard"), Files.writeString(directory.resolve("old"), "old"));
    ClassAd job = ClassAd.parse("[" + attributes + "]").with("Iwd", directory.toString());
    StagedOutputs staged = receiveFiles(job, "a", "b").getStagedOutputs();
    assertThat(staged.failure().orElseThrow().message()).contains(expectedCause);
    assertThat(staged.files()).hasSize(1);
  }

  @Test
  void aMissingInitialDirectoryIsNotCreatedAgain() throws IOException {
    Path iwd = directory.resolve("renamed");
    ClassAd job = ClassAd.EMPTY.with("Iwd", iwd.toString()).with("Out", iwd + "/out");
    StagedOutputs staged = receiveFiles(job, "a", "_condor_stdout").getStagedOutputs();
    assertThat(staged.failure().orElseThrow().subcode()).isEqualTo(OsException.ENOENT);
    assertThat(directory).isEmptyDirectory();
  }

  private static OutputReceiver receiveFiles(ClassAd job, String... names) throws IOException {
    try (Stager stager = DiskStager.createUnfenced(job.getString("Iwd", ""))) {
      OutputReceiver receiver = new OutputReceiver(job, stager);
      receiver.receiveOutputs(sink -> {
        for (String name : names) {
          sink.acceptFile(
              name, 0644, 1, Channels.newChannel(new ByteArrayInputStream(new byte[1])));
        }
      });
      return receiver;
    }
  }
}
