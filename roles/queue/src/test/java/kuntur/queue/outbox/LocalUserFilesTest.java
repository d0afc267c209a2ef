package kuntur.queue.outbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.Optional;
import kuntur.os.DirectoryTrees;
import kuntur.os.OsException;
import kuntur.pool.filetransfer.StagedFile;
import kuntur.pool.filetransfer.StagedNames;
import kuntur.pool.filetransfer.Stager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalUserFilesTest {
  @TempDir Path directory;

  private boolean hasLostLeadership;

  @Test
  void nothingIsWrittenAfterLeadershipIsLost() throws IOException {
    LocalUserFiles files =
        new LocalUserFiles(
            directory,
            () -> {
              if (hasLostLeadership) {
                throw new IllegalStateException("would block indefinitely");
              }
            });
    StagedFile output = stageOutput(files).orElseThrow();
    try (UserFiles.Log log = files.openLog(directory.resolve("log").toString())) {
      hasLostLeadership = true;
      assertThatIllegalStateException().isThrownBy(() -> log.append(new byte[1]));
    }
    assertThatIllegalStateException().isThrownBy(() -> files.publishFile(output, false));
    assertThatIllegalStateException().isThrownBy(() -> files.deleteFile(output));
    assertThatIllegalStateException().isThrownBy(() -> stageOutput(files));
    assertThat(directory.resolve("log")).isEmptyFile();
    assertThat(DirectoryTrees.listEntries(directory))
        .containsExactlyInAnyOrder(Path.of(output.path()), directory.resolve("log"));
  }

  @Test
  void aSuccessorCannotOpenALogThatAPausedPrimaryIsAboutToWrite() throws IOException {
    String path = directory.resolve("log").toString();
    LocalUserFiles successor = new LocalUserFiles(directory, () -> {});
    try (UserFiles.Log paused = new LocalUserFiles(directory, () -> {}).openLog(path)) {
      assertThatExceptionOfType(OsException.class)
          .isThrownBy(() -> successor.openLog(path))
          .matches(OsException::isResourceExhaustion, "is retried");
      paused.append(new byte[] {7});
      paused.sync();
      try (UserFiles.Log log = successor.openLog(path)) {
        assertThat(log.findBytes(new byte[] {7}, 0)).isZero();
      }
    }
  }

  private Optional<StagedFile> stageOutput(LocalUserFiles files) throws IOException {
    try (Stager stager = files.openStager(directory.toString(), StagedNames.createUnique())) {
      return stager.stageFile(
          "out", 0644, 1, Channels.newChannel(new ByteArrayInputStream(new byte[1])));
    }
  }
}
