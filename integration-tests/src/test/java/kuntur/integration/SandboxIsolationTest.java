package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import kuntur.os.DirectoryTrees;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Sandboxes under a quick succession of jobs, and with many files. */
class SandboxIsolationTest extends AbstractSandboxJobTest {
  private static final int JOB_COUNT = 600;

  private void submitJobs() throws IOException {
    pool.submitJob(
        """
        executable = job.sh
        arguments = $(Process)
        should_transfer_files = YES
        transfer_output_files = ""
        request_disk = 1M
        output = out.$(Process)
        log = log
        queue %d
        """
            .formatted(JOB_COUNT));
  }

  @Test
  @Tag("long")
  void noJobSeesFilesOfAnEarlierJobOrItsOrphanProcesses() throws IOException {
    startPool("");
    pool.writeScript(
        "job.sh",
        """
        echo $1 $(ls -A | grep -v -e '^[._]' -e job.sh)
        mkdir left && echo $1 >left/over
        if [ $(($1 % 150)) = 0 ]; then
          setsid sh -c 'while :; do echo stray >>litter; sleep 0.01; done' &
          until [ -e litter ]; do sleep 0.01; done
        fi
        """);
    submitJobs();
    pool.runSuccessfully("condor_wait", "log");
    for (int job = 0; job < JOB_COUNT; job++) {
      assertThat(pool.readFile("out." + job)).isEqualTo(job + "\n");
    }
    pool.waitUntil(
        "every sandbox is deleted", () -> pool.root.resolve("execute").toFile().list().length == 0);
  }

  @Test
  @Tag("long")
  void noJobSeesFilesThatAnExternalProcessWritesForAnotherJob() throws IOException {
    startPool("");
    pool.writeScript(
        "job.sh",
        """
        if [ $1 = 50 ]; then
          pwd >%1$s/where
          read started <%1$s/ready
          exit
        fi
        sleep 0.02
        echo $1 $(ls litter 2>/dev/null)
        """
            .formatted(pool.workDirectory));
    // The process exits once its working directory is deleted.
    Process service =
        new ProcessBuilder(
                "sh",
                "-c",
                """
                mkfifo where ready; read place <where; cd "$place"; echo >"$OLDPWD/ready"
                sleep 1; while echo >>litter; do sleep 0.005; done
                """)
            .directory(pool.workDirectory.toFile())
            .start();
    try {
      pool.waitUntil(
          "the service listens", () -> pool.workDirectory.resolve("ready").toFile().exists());
      submitJobs();
      pool.runSuccessfully("condor_wait", "log");
    } finally {
      service.destroy();
    }
    for (int job = 51; job < JOB_COUNT; job++) {
      assertThat(pool.readFile("out." + job)).isEqualTo(job + "\n");
    }
  }

  @Test
  void hundredsOfOutputFilesAreTransferred() throws IOException {
    startPool("");
    assertJobSucceeds(
        submitScript(
            "mkdir many; for n in $(seq 300); do echo $n >many/$n; done",
            "transfer_output_files = many"));
    for (int file = 1; file <= 300; file++) {
      assertThat(pool.readFile("many/" + file)).isEqualTo(file + "\n");
    }
    assertThat(DirectoryTrees.listEntries(pool.workDirectory.resolve("many"))).hasSize(300);
  }
}
