package kuntur.classad;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileNamesTest {
  @Test
  void namesSurviveARoundTrip() {
    for (String name :
        List.of("", "/", "a/b", "m\udcfcller", "/tmp/\udcff/../x", "./é +%41?#\n/\uFFFD", "../ü")) {
      assertThat(FileNames.toString(FileNames.toPath(name))).isEqualTo(name);
    }
  }

  @Test
  void escapedBytesReachTheFileSystem(@TempDir Path directory) throws IOException {
    Files.createFile(directory.resolve(FileNames.toPath("m\udcfcller")));
    try (Stream<Path> entries = Files.list(directory)) {
      Path file = entries.findFirst().orElseThrow();
      assertThat(file.toUri().getRawPath()).endsWith("/m%FCller");
      assertThat(FileNames.toString(file)).isEqualTo(directory + "/m\udcfcller");
    }
  }
}
