package kuntur.pool.filetransfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import kuntur.classad.Bytes;
import kuntur.os.DirectoryTrees;
import kuntur.os.OsException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskStagerTest {
  @TempDir Path root;

  @Test
  void aReplacedFileKeepsItsModeAndIsNeverSeenPartial() throws IOException {
    Path file = Files.writeString(root.resolve("out"), "old");
    Files.setPosixFilePermissions(file, DirectoryTrees.toPermissions(0640));
    StagedFile staged = stage("out", 0755, "new");
    assertThat(staged.isWrittenInPlace()).isFalse();
    assertThat(file).hasContent("old");
    staged.publish(false, WriteFence.NONE);
    assertThat(file).hasContent("new");
    assertThat(DirectoryTrees.toMode(Files.getPosixFilePermissions(file))).isEqualTo(0640);
  }

  @Test
  void hardLinksAndSymbolicLinksStillLeadToTheNewContent() throws IOException {
    Path file = Files.writeString(root.resolve("out"), "longer than the new content");
    Path hardLink = Files.createLink(root.resolve("hard"), file);
    Path symbolicLink = Files.createSymbolicLink(root.resolve("symbolic"), Path.of("out"));
    stage("symbolic", 0644, "new").publish(false, WriteFence.NONE);
    assertThat(hardLink).hasContent("new");
    assertThat(symbolicLink).isSymbolicLink();
    assertThat(DirectoryTrees.listEntries(root)).containsExactly(hardLink, file, symbolicLink);
  }

  @Test
  void aRepeatedPublishSucceedsOnlyIfTheFirstOneTookEffect() throws IOException {
    Files.writeString(root.resolve("out"), "old");
    StagedFile lost = stage("out", 0644, "lost");
    lost.delete();
    assertThatExceptionOfType(OsException.class)
        .isThrownBy(() -> lost.publish(true, WriteFence.NONE));
    StagedFile published = stage("out", 0644, "new");
    published.publish(false, WriteFence.NONE);
    published.publish(true, WriteFence.NONE);
    assertThat(root.resolve("out")).hasContent("new");
  }

  @Test
  void aLateRenameCannotPublishALaterTransfersFile() throws IOException {
    StagedFile first = stage("out", 0644, "first");
    first.delete();
    stage("out", 0644, "partial");
    assertThatExceptionOfType(OsException.class)
        .isThrownBy(() -> first.publish(false, WriteFence.NONE));
    assertThat(root.resolve("out")).doesNotExist();
  }

  private StagedFile stage(String path, int mode, String text) throws IOException {
    try (Stager stager = DiskStager.createUnfenced(root.toString())) {
      ReadableByteChannel content =
          Channels.newChannel(new ByteArrayInputStream(Bytes.encode(text)));
      return stager.stageFile(path, mode, text.length(), content).orElseThrow();
    }
  }
}
