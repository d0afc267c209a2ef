package kuntur.os;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;

/** A cgroup v2 directory, through which the kernel limits the member processes. */
public record ControlGroup(Path directory) {
  private static final Path CGROUP_MOUNT = Path.of("/sys/fs/cgroup");
  private static final String POOL_LEAF_NAME = "kuntur-pool";
  private static final String JOB_PREFIX = "kuntur-job-";
  private static final int WEIGHT_PER_CORE = 100;
  private static final int MAX_CPU_WEIGHT = 10_000;
  private static final int MAX_DELETE_ATTEMPTS = 100;
  private static final long DELETE_RETRY_DELAY_NANOS = 5_000_000;

  /**
   * Returns the cgroup that was delegated to this process, prepared for jobs. Only a cgroup that is
   * marked as delegated, as by systemd's {@code Delegate=yes}, is modified.
   */
  public static Optional<ControlGroup> findDelegated() throws IOException {
    Optional<ControlGroup> found =
        ProcFs.readFile("self/cgroup")
            .lines()
            .filter(line -> line.startsWith("0::/"))
            .map(line -> CGROUP_MOUNT.resolve(line.substring("0::/".length())))
            .map(ownGroup ->
                ownGroup.endsWith(POOL_LEAF_NAME) ? requireNonNull(ownGroup.getParent()) : ownGroup)
            .filter(ControlGroup::isDelegated)
            .map(ControlGroup::new)
            .findAny();
    if (found.isPresent()) {
      found.get().enableControllers();
    }
    return found;
  }

  private static boolean isDelegated(Path directory) {
    try {
      return Arrays.equals(
          (byte[]) Files.getAttribute(directory, "user:delegate"), new byte[] {'1'});
    } catch (IOException | IllegalArgumentException | UnsupportedOperationException _) {
      return false;
    }
  }

  /**
   * Moves this process to a leaf first: a cgroup whose children have limits cannot contain
   * processes.
   */
  private void enableControllers() throws IOException {
    Files.writeString(
        Files.createDirectories(directory.resolve(POOL_LEAF_NAME)).resolve("cgroup.procs"), "0");
    writeSetting("cgroup.subtree_control", "+memory +cpu");
    for (Path entry : DirectoryTrees.listEntries(directory)) {
      if (entry.getFileName().toString().startsWith(JOB_PREFIX)) {
        new ControlGroup(entry).delete();
      }
    }
  }

  /**
   * Creates a job's cgroup. If the job exceeds {@code memoryMb} after the page cache has been
   * reclaimed, all its processes are killed.
   */
  public ControlGroup createJobGroup(String name, OptionalLong memoryMb, long cores)
      throws IOException {
    ControlGroup jobGroup = new ControlGroup(directory.resolve(JOB_PREFIX + name));
    UnixAccount.PROCESS_ACCOUNT.run(() -> {
      Files.createDirectories(jobGroup.directory);
      jobGroup.writeSetting(
          "cpu.weight", Long.toString(Math.clamp(WEIGHT_PER_CORE * cores, 1, MAX_CPU_WEIGHT)));
      if (memoryMb.isPresent()) {
        jobGroup.writeSetting("memory.max", memoryMb.getAsLong() + "M");
        jobGroup.writeSetting("memory.oom.group", "1");
        jobGroup.writeSettingIfSupported("memory.swap.max", "0");
      }
    });
    return jobGroup;
  }

  /**
   * Returns whether the kernel killed the job at its own limit, rather than because the machine was
   * out of memory.
   */
  public boolean wasOomKilled() {
    try {
      List<String> events =
          UnixAccount.PROCESS_ACCOUNT.call(
              () -> Files.readAllLines(directory.resolve("memory.events")));
      return !events.contains("oom 0") && !events.contains("oom_kill 0");
    } catch (IOException _) {
      return false;
    }
  }

  /** Kills the remaining processes and deletes the cgroup. */
  public void delete() throws IOException {
    UnixAccount.PROCESS_ACCOUNT.run(() -> {
      writeSettingIfSupported("cgroup.kill", "1");
      // The cgroup is busy until its last process has exited.
      for (int attemptCount = 0;
          attemptCount < MAX_DELETE_ATTEMPTS && !directory.toFile().delete();
          attemptCount++) {
        LockSupport.parkNanos(DELETE_RETRY_DELAY_NANOS);
      }
      Files.deleteIfExists(directory);
    });
  }

  Path getProcsFile() {
    return directory.resolve("cgroup.procs");
  }

  private void writeSetting(String file, String value) throws IOException {
    Files.writeString(directory.resolve(file), value, StandardOpenOption.WRITE);
  }

  /** Older kernels, and those with no swap, lack some files. */
  private void writeSettingIfSupported(String file, String value) throws IOException {
    if (Files.exists(directory.resolve(file))) {
      writeSetting(file, value);
    }
  }
}
