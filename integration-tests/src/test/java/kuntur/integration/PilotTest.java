package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.DirectoryTrees;
import kuntur.os.PosixSignals;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pilots that need no backend. */
class PilotTest {
  @Test
  void aManuallyStartedPilotRunsAJobAndCleansUp(@TempDir Path root) throws IOException {
    try (TestMachines machines = new TestMachines(root)) {
      TestMachines.Machine head =
          machines.addMachine(
              "head",
              "DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD\nPILOT_KINDS = a\nPILOT_a_ENGINE = slurm\nPILOT_a_MAX = 0");
      TestPool pool = head.pool();
      // This Slurm configuration prevents contact with any real Slurm.
      pool.env.put("SLURM_CONF", Files.createFile(root.resolve("slurm.conf")).toString());
      Path classes = root.resolve("classes");
      pool.env.put("KUNTUR_JAVA_OPTIONS", "-Xlog:class+load:file=" + classes + "-%p");
      List<String> joinArguments = DelimitedLists.split(head.initPool());
      pool.env.remove("KUNTUR_JAVA_OPTIONS");
      String job = pool.submitJob("executable = /usr/bin/env\noutput = out\nqueue");
      Path scratch = Files.createDirectories(root.resolve("scratch"));
      ProcessBuilder pilot = pool.createCommand("kuntur", "pilot", joinArguments.get(2), "guest");
      pilot.environment().put("TMPDIR", scratch.toString());
      pilot.environment().put("KUNTUR_PILOT_TOKEN", joinArguments.get(3));
      pilot
          .environment()
          .put(
              "KUNTUR_PILOT_CONFIG", "DOCKER =\nPODMAN =\nJOB_INHERITS_STARTER_ENVIRONMENT = true");

      Process pilotProcess = pilot.start();
      try {
        pool.awaitJob(job, "JobStatus == 4");
      } finally {
        PosixSignals.send((int) pilotProcess.pid(), PosixSignals.TERM);
      }
      assertThat(CommandResult.of(pilotProcess).assertSuccess()).isEmpty();
      assertThat(pool.readFile("out"))
          .contains("_CONDOR_SCRATCH_DIR=" + scratch)
          .doesNotContain(joinArguments.get(3));
      assertThat(scratch).isEmptyDirectory();
      String loadedClasses =
          DirectoryTrees.listEntries(root).stream()
              .filter(file -> file.getFileName().toString().startsWith("classes-"))
              .map(file -> pool.readFile(file.toString()))
              .collect(Collectors.joining());
      assertThat(
              Stream.of("kuntur.pilots.PilotAutoscaler", "io.fabric8")
                  .filter(loadedClasses::contains))
          .containsExactly("kuntur.pilots.PilotAutoscaler");
    }
  }
}
