package kuntur.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.classad.FileNames;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryTest {
  @TempDir Path root;

  @Test
  void namesAreBytes() throws IOException {
    List<String> names = List.of("-n", "a\nb", "m\uDCF6ller", "m\uDCFCller", "山");
    try (Directory directory = Directory.open(root)) {
      for (String name : names) {
        try (OpenFile file = directory.createFile(name, 0600)) {
          file.write(Bytes.encode(name));
        }
      }
      assertThat(directory.list()).containsExactlyInAnyOrderElementsOf(names);
    }
    for (String name : names) {
      assertThat(Files.readAllBytes(root.resolve(FileNames.toPath(name))))
          .isEqualTo(Bytes.encode(name));
    }
  }

  @Test
  void rejectsPathsThroughProcMagicLinks() throws IOException {
    Path secret = Files.writeString(root.resolve("secret"), "secret");
    try (NativeFileDescriptor open = NativeFileDescriptor.openForReading(secret);
        Directory directory = Directory.open(root);
        Directory descriptors = Directory.open("/proc/self/fd")) {
      String entry = Integer.toString(open.getNumber());
      Files.createSymbolicLink(root.resolve("link"), Path.of("/proc/self/fd", entry));
      for (ThrowingCallable access :
          List.<ThrowingCallable>of(
              () -> directory.openForReading("link"),
              () -> directory.openOrCreate("link", Directory.WriteMode.TRUNCATE_AND_APPEND, 0600),
              () -> directory.readStatus("link"),
              () -> directory.openDirectory("/proc/self/root/tmp"),
              () -> descriptors.readLink(entry))) {
        assertThatExceptionOfType(OsException.class)
            .isThrownBy(access)
            .matches(failure -> failure.getErrno() == OsException.ELOOP);
      }
    }
    assertThat(secret).hasContent("secret");
  }

  @Test
  void aDirectoryStaysUsableWhenItIsRenamed() throws IOException {
    try (Directory directory = Directory.open(Files.createDirectory(root.resolve("before")))) {
      Files.move(root.resolve("before"), root.resolve("after"));
      directory.createDirectories("a/b", _ -> {}).close();
    }
    assertThat(root.resolve("after/a/b")).isDirectory();
    assertThat(root.resolve("before")).doesNotExist();
  }

  @Test
  void anotherAccountCannotTellWhetherANameExistsInADirectoryThatItCannotEnter()
      throws IOException {
    assumeTrue(UnixAccount.canImpersonate());
    Files.writeString(root.resolve("present"), "");
    UnixAccount.ofIds(60_001, 60_001)
        .run(() -> {
          for (String name : List.of("present", "absent")) {
            assertThatExceptionOfType(OsException.class)
                .isThrownBy(() -> Directory.CURRENT.findStatus(root + "/" + name))
                .matches(failure -> failure.getErrno() == OsException.EACCES);
          }
        });
  }
}
