package kuntur.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryTreesTest {
  @TempDir Path directory;

  @Test
  void deleteDoesNotFollowSymbolicLinks() throws IOException {
    Path linkTarget =
        Files.writeString(Files.createDirectory(directory.resolve("kept")).resolve("f"), "x");
    Path readOnlyDirectory = Files.createDirectories(directory.resolve("tree/locked"));
    Files.createSymbolicLink(readOnlyDirectory.resolve("link"), directory.resolve("kept"));
    Files.setPosixFilePermissions(readOnlyDirectory, PosixFilePermissions.fromString("r-x------"));
    DirectoryTrees.delete(directory.resolve("tree"));
    assertThat(directory.resolve("tree")).doesNotExist();
    assertThat(linkTarget).hasContent("x");
  }

  @Test
  void readTailReturnsLastBytesOrEmptyString() throws IOException {
    assertThat(DirectoryTrees.readTail(Files.writeString(directory.resolve("f"), "abcdef"), 2))
        .isEqualTo("ef");
    assertThat(DirectoryTrees.readTail(directory.resolve("absent"), 2)).isEmpty();
  }
}
