package kuntur.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import kuntur.os.ResourceLimit.Resource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** When root runs these tests, every child changes to another account. */
@Timeout(30)
class SpawnerTest {
  private static final UnixAccount ACCOUNT =
      UnixAccount.canImpersonate()
          ? UnixAccount.ofIds(60_599, 60_599)
          : UnixAccount.PROCESS_ACCOUNT;
  private static final Path SHELL = Path.of("/bin/sh");

  @TempDir Path directory;
  private Confinement confinement = Confinement.NONE;

  @BeforeEach
  void shareDirectory() throws IOException {
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
  }

  private ProcessExit runProgram(Path workingDirectory, Path program, String... arguments)
      throws IOException {
    List<String> argv = new ArrayList<>(List.of(program.toString()));
    argv.addAll(List.of(arguments));
    CompletableFuture<ProcessExit> exit = new CompletableFuture<>();
    ProcessManager processes = ProcessManager.getInstance();
    try (NativeFileDescriptor in = NativeFileDescriptor.openForReading(Path.of("/dev/null"));
        NativeFileDescriptor out =
            NativeFileDescriptor.openForWriting(directory.resolve("out"), false)) {
      SpawnRequest spawnRequest =
          new SpawnRequest(program, argv, Map.of("a b", "c"), workingDirectory, in, out, out);
      ACCOUNT.run(
          () -> processes.startProcess(spawnRequest, "spawner-test", confinement, exit::complete));
    }
    return exit.join();
  }

  private Path writeFile(String name, String content, String permissions) throws IOException {
    return Files.setPosixFilePermissions(
        Files.writeString(directory.resolve(name), content),
        PosixFilePermissions.fromString(permissions));
  }

  @Test
  void everyLaunchFailureIsAnExceptionWithItsErrno() throws IOException {
    Map<Path, Integer> expectedErrnos =
        Map.of(
            directory.resolve("absent"), OsException.ENOENT,
            writeFile("interpreter", "#!/absent\n", "rwxr-xr-x"), OsException.ENOENT,
            writeFile("mode", "#!/bin/sh\n", "rw-r--r--"), OsException.EACCES,
            writeFile("format", "\177ELF\0", "rwxr-xr-x"), OsException.ENOEXEC);
    expectedErrnos.forEach((program, errno) ->
        assertThatThrownBy(() -> runProgram(directory, program))
            .hasMessageStartingWith(program + ": (errno " + errno + ")"));
    assertThatThrownBy(() -> runProgram(directory, SHELL, "x".repeat(8 << 20)))
        .hasMessageStartingWith("/bin/sh: (errno 7)");
  }

  @Test
  void programDoesNotRunAfterAFailedSetupStep() {
    String script = "touch " + directory.resolve("ran");
    Path absent = directory.resolve("absent");
    assertThatThrownBy(() -> runProgram(absent, SHELL, "-c", script))
        .hasMessageStartingWith(absent + ": (errno 2)");
    ResourceLimit softAboveHard = new ResourceLimit(Resource.CORE_SIZE, 1, 0);
    confinement = new Confinement(Optional.empty(), List.of(softAboveHard), Optional.empty());
    assertThatThrownBy(() -> runProgram(directory, SHELL, "-c", script))
        .hasMessageContaining("limits and ids: (errno 22)");
    assertThat(directory.resolve("ran")).doesNotExist();
  }

  @Test
  void childJoinsItsControlGroupAndKeepsItsOwnExitCode() throws IOException {
    Path procs = writeFile("cgroup.procs", "", "rw-------");
    confinement =
        new Confinement(Optional.of(new ControlGroup(directory)), List.of(), Optional.empty());
    for (int code : List.of(125, 126, 127, 255)) {
      assertThat(runProgram(directory, SHELL, "-c", "exit " + code).describe())
          .isEqualTo("exited with code " + code);
    }
    assertThat(procs).hasContent("0");
  }

  @Test
  void childHasItsAccountsIdsDefaultSignalsAndExactEnvironment() throws IOException {
    runProgram(directory, Path.of("/bin/cat"), "/proc/self/status", "/proc/self/environ");
    assertThat(Files.readString(directory.resolve("out")))
        .contains(
            "Uid:" + ("\t" + ACCOUNT.uid()).repeat(4),
            "Gid:" + ("\t" + ACCOUNT.gid()).repeat(4),
            "CapPrm:\t0000000000000000",
            "SigBlk:\t0000000000000000",
            "\na b=c\0")
        .containsPattern("SigIgn:\t0000000[01][08]0000000");
  }
}
