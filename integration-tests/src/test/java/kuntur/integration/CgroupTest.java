package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import kuntur.config.syntax.DelimitedLists;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pool in a delegated cgroup that the test creates. */
class CgroupTest {
  private static final Path CGROUP_ROOT = Path.of("/sys/fs/cgroup");

  @Test
  void slotLimitsAreEnforcedAndExcludeThePageCache(@TempDir Path root) throws IOException {
    Path subtreeControl = CGROUP_ROOT.resolve("cgroup.subtree_control");
    assumeTrue(
        Files.isWritable(subtreeControl)
            && DelimitedLists.split(Files.readString(subtreeControl))
                .containsAll(List.of("cpu", "memory")),
        "needs root, and cgroup v2 with the memory and cpu controllers");
    Path cgroup = Files.createDirectory(CGROUP_ROOT.resolve("kuntur-test-" + UUID.randomUUID()));
    Files.setAttribute(cgroup, "user:delegate", new byte[] {'1'});
    try (TestPool pool = new TestPool(root)) {
      pool.masterPrefix =
          List.of("sh", "-c", "echo 0 >\"$0/cgroup.procs\" && exec \"$@\"", cgroup.toString());
      pool.start("");
      pool.writeScript(
          "look.sh",
          "cd /sys/fs/cgroup$(cut -c4- /proc/self/cgroup) && cat memory.max cpu.weight; cat /usr/lib/*-linux-gnu/lib[a-l]* >/dev/null 2>&1; true");
      pool.writeScript("greedy.sh", "head -c 300M /dev/zero | tail");
      String withinLimitJob =
          pool.submitJob(
              "executable = look.sh\nrequest_memory = 128\nrequest_cpus = 2\noutput = out\nqueue");
      String overLimitJob = pool.submitJob("executable = greedy.sh\nrequest_memory = 128\nqueue");
      pool.awaitJob(overLimitJob, "JobStatus == 5 && HoldReasonSubCode == 102");
      assertThat(pool.queryJobValues(overLimitJob, "HoldReason"))
          .contains("needed more than 128 MB");
      pool.awaitJob(withinLimitJob, "JobStatus == 4");
      pool.waitUntil("the output arrives", () -> pool.readFile("out").equals("134217728\n200\n"));
      pool.waitUntil(
          "the jobs' cgroups are deleted",
          () -> cgroup.toFile().list((_, name) -> name.startsWith("kuntur-job")).length == 0);
    } finally {
      Files.deleteIfExists(cgroup.resolve("kuntur-pool"));
      Files.delete(cgroup);
    }
  }
}
