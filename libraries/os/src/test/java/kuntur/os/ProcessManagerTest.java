package kuntur.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(30)
class ProcessManagerTest {
  @TempDir Path directory;
  private final CompletableFuture<ProcessExit> exit = new CompletableFuture<>();

  private ProcessFamily startShell(String script) throws IOException {
    return startProgram(Path.of("/bin/sh"), "-c", script);
  }

  private ProcessFamily startProgram(Path program, String... arguments) throws IOException {
    List<String> argv = new ArrayList<>(List.of(program.toString()));
    argv.addAll(List.of(arguments));
    try (NativeFileDescriptor in = NativeFileDescriptor.openForReading(Path.of("/dev/null"));
        NativeFileDescriptor out =
            NativeFileDescriptor.openForWriting(directory.resolve("out"), false)) {
      Map<String, String> env = Map.of("PATH", "/usr/bin:/bin", "WORD", "señal");
      return ProcessManager.getInstance()
          .startProcess(
              new SpawnRequest(program, argv, env, directory, in, out, out),
              getPoolTag(),
              exit::complete);
    }
  }

  private String getPoolTag() {
    return directory.getFileName().toString();
  }

  private List<Integer> awaitPids(int count) throws Exception {
    while (Files.readAllLines(directory.resolve("out")).size() < count) {
      Thread.sleep(5);
    }
    return Files.readAllLines(directory.resolve("out")).stream().map(Integer::valueOf).toList();
  }

  private static void awaitExit(List<Integer> pids) throws InterruptedException {
    while (pids.stream().anyMatch(ProcessManager::isAlive)) {
      Thread.sleep(5);
    }
  }

  @Test
  void childGetsWorkingDirectoryEnvironmentAndOnlyStandardDescriptors() throws Exception {
    startShell("echo $WORD; pwd -P; ls /proc/$$/fd; exit 7");
    assertThat(exit.get().describe()).isEqualTo("exited with code 7");
    assertThat(Files.readAllLines(directory.resolve("out")))
        .containsExactly("señal", directory.toRealPath().toString(), "0", "1", "2");
  }

  @Test
  void distinguishesSignalFromExitCode() throws Exception {
    startProgram(Path.of("/bin/sleep"), "60")
        .sendSignal(PosixSignals.parse("sigusr1").orElseThrow());
    assertThat(exit.get().describe()).isEqualTo("was killed by signal 10");
  }

  @Test
  void aMissingProgramIsReportedWithItsErrno() {
    assertThatThrownBy(() -> startProgram(directory.resolve("absent")))
        .hasMessageEndingWith("absent: (errno 2) No such file or directory");
  }

  @Test
  void killsDescendantsInOtherSessionsAndWithoutTags() throws Exception {
    ProcessFamily family =
        startShell(
            """
            sleep 60 & echo $!
            (setsid sh -c 'echo $$; exec sleep 60' &)
            (setsid env -i /bin/sh -c 'echo $$; exec /bin/sleep 60' &)
            wait
            """);
    List<Integer> pids = awaitPids(3);
    assertThat(pids).allMatch(ProcessManager::isAlive);
    family.kill();
    assertThat(exit.get().isSignaled()).isTrue();
    awaitExit(pids);
  }

  @Test
  void suspendingReachesAMemberInAnotherSession() throws Exception {
    ProcessFamily family = startShell("(setsid sh -c 'echo $$; exec sleep 60' &); exec sleep 60");
    int detachedPid = awaitPids(1).getFirst();
    assertThat(family.suspend()).isGreaterThanOrEqualTo(2);
    while (!ProcFs.readFile(detachedPid + "/status").contains("(stopped)")) {
      Thread.sleep(5);
    }
    assertThat(family.measureUsage(Long.MAX_VALUE).virtualKb()).isPositive();
    family.kill();
    assertThat(exit.get().isSignaled()).isTrue();
    awaitExit(List.of(detachedPid));
  }

  @Test
  void killsOnlyProcessesWithTheExactPoolTag() throws Exception {
    startShell("echo $$; exec sleep 60");
    int pid = awaitPids(1).getFirst();
    assertThat(ProcessManager.killTaggedProcesses(getPoolTag() + "-other")).isZero();
    assertThat(ProcessManager.isAlive(pid)).isTrue();
    while (!exit.isDone()) {
      ProcessManager.killTaggedProcesses(getPoolTag());
    }
    assertThat(exit.get().codeOrSignal()).isEqualTo(PosixSignals.KILL);
  }

  @Test
  void aFileJustWrittenRunsWhileOtherThreadsStartChildren() throws Exception {
    List<Callable<ProcessExit>> tasks = new ArrayList<>();
    for (int i = 0; i < 400; i++) {
      Path script = directory.resolve("script" + i);
      tasks.add(() -> {
        Files.writeString(script, "#!/bin/sh\n");
        Files.setPosixFilePermissions(script, DirectoryTrees.toPermissions(0755));
        ProcessManager.awaitPendingSpawns();
        CompletableFuture<ProcessExit> scriptExit = new CompletableFuture<>();
        Path env = Path.of("/usr/bin/env");
        try (NativeFileDescriptor nullDevice =
            NativeFileDescriptor.openForReading(Path.of("/dev/null"))) {
          ProcessManager.getInstance()
              .startProcess(
                  new SpawnRequest(
                      env,
                      List.of("env", script.toString()),
                      Map.of(),
                      directory,
                      nullDevice,
                      nullDevice,
                      nullDevice),
                  getPoolTag(),
                  scriptExit::complete);
        }
        return scriptExit.get();
      });
    }
    try (ExecutorService threads = Executors.newFixedThreadPool(16)) {
      for (Future<ProcessExit> run : threads.invokeAll(tasks)) {
        assertThat(run.get().describe()).isEqualTo("exited with code 0");
      }
    }
  }
}
