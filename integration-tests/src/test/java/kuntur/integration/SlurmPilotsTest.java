package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import kuntur.os.DirectoryTrees;
import kuntur.os.UnixAccount;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pilots from a real Slurm of one node. */
class SlurmPilotsTest {
  @Test
  void pilotsRunTheQueuedJobsAndExit(@TempDir Path root) throws IOException {
    ExternalServers.requirePrograms("munged", "slurmctld", "slurmd", "sbatch", "unshare");
    assumeTrue(UnixAccount.canImpersonate(), "slurmd needs root");
    try (ExternalServers slurm = new ExternalServers(root.resolve("slurm"));
        TestMachines machines = new TestMachines(root)) {
      TestMachines.Machine head =
          machines.addMachine(
              "head",
              """
              DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD
              PILOT_INTERVAL = 1
              PILOT_KINDS = small
              PILOT_small_ENGINE = slurm
              PILOT_small_SBATCH_ARGS = --partition=nowhere
              PILOT_small_CPUS = 2
              PILOT_small_MEMORY = 512
              PILOT_small_MAX = 2
              PILOT_small_IDLE = 10
              PILOT_small_CONFIG @=end
                DOCKER =
                PODMAN =
              @end
              """);
      TestPool pool = head.pool();
      startSlurm(slurm, pool);
      Path scratch = Files.createDirectories(root.resolve("scratch"));
      pool.env.putAll(slurm.env);
      pool.env.put("TMPDIR", scratch.toString());
      head.initPool();
      String job =
          pool.submitJob(
              "executable = /bin/echo\narguments = job $(Process)\noutput = $(Process).out\nqueue 10");
      pool.waitUntil(
          "Slurm's refusal is shown",
          () -> pool.runSuccessfully("kuntur", "why", job).contains("invalid partition"));

      pool.writeFile(
          "../condor_config", pool.readFile("../condor_config").replace("nowhere", "main"));
      pool.runSuccessfully("condor_reconfig");
      pool.waitUntil(
          "two pilots are on their way",
          () ->
              pool.runSuccessfully("kuntur", "why", job)
                  .contains("is pending: Slurm accepted requests for 2"));
      String queued = listPilotJobs(slurm);
      head.killProcess();
      head.startProcess();
      pool.waitUntil(
          "they are found again",
          () -> pool.runSuccessfully("kuntur", "why", job).contains("pilot that is pending"));
      assertThat(listPilotJobs(slurm)).isEqualTo(queued).hasLineCount(2);

      slurm.runCommand("scontrol", "update", "PartitionName=main", "State=UP").assertSuccess();
      for (int i = 0; i < 10; i++) {
        pool.awaitJob("1." + i, "JobStatus == 4 && regexp(\"@small-.*@pilot\", LastRemoteHost)");
        String output = i + ".out";
        pool.waitUntil("the output is there", () -> !pool.readFile(output).isEmpty());
        assertThat(pool.readFile(output)).isEqualTo("job " + i + "\n");
      }
      pool.waitUntil("the pilots have exited", () -> listPilotJobs(slurm).isEmpty());
      assertThat(slurm.runCommand("squeue", "-h", "--states=all", "-o", "%T").assertSuccess())
          .isEqualTo("COMPLETED\n".repeat(2));
      pool.waitUntil(
          "the pilots are no longer members",
          () -> !pool.runSuccessfully("kuntur", "machine", "list").contains("@pilot"));
      assertThat(scratch).isEmptyDirectory();
      assertThat(pool.root.resolve("log/pilots")).isEmptyDirectory();
    }
  }

  private static String listPilotJobs(ExternalServers slurm) {
    return slurm.runCommand("squeue", "-h", "--sort=i", "-o", "%i %j").assertSuccess();
  }

  /** The partition accepts jobs but starts none. No cgroup is used. */
  private static void startSlurm(ExternalServers slurm, TestPool pool) throws IOException {
    Path key = Files.writeString(slurm.directory.resolve("key"), UUID.randomUUID().toString());
    Files.setPosixFilePermissions(key, DirectoryTrees.toPermissions(0600));
    Files.writeString(
        slurm.directory.resolve("cgroup.conf"),
        "CgroupPlugin=cgroup/v1\nCgroupMountpoint=" + slurm.directory + "/none\n");
    Path configuration =
        Files.writeString(
            slurm.directory.resolve("slurm.conf"),
            """
            ClusterName=test
            SlurmctldHost=localhost(127.0.0.1)
            SlurmctldPort=%d
            SlurmdPort=%d
            CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
            AuthInfo=socket=HERE/munge
            StateSaveLocation=HERE/state
            SlurmdSpoolDir=HERE/spool
            SlurmctldPidFile=HERE/slurmctld.pid
            SlurmdPidFile=HERE/slurmd.pid
            ProctrackType=proctrack/linuxproc
            TaskPlugin=task/none
            MpiDefault=none
            SelectType=select/cons_tres
            SelectTypeParameters=CR_CPU_Memory
            SlurmdParameters=config_overrides
            SchedulerParameters=sched_interval=1
            NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=8192
            PartitionName=main Nodes=localhost Default=YES State=DOWN
            """
                .formatted(ExternalServers.findFreePort(), ExternalServers.findFreePort())
                .replace("HERE", slurm.directory.toString()));
    slurm.env.put("SLURM_CONF", configuration.toString());
    String munge =
        "munged --foreground --force --socket=#/munge --key-file=#/key --pid-file=#/munge.pid --seed-file=#/seed --log-file=#/munge.log";
    slurm.startServer(
        Stream.of(munge.split(" "))
            .map(argument -> argument.replace("#", slurm.directory.toString()))
            .toArray(String[]::new));
    pool.waitUntil(
        "munged answers",
        () ->
            slurm.runCommand("munge", "-n", "--socket=" + slurm.directory + "/munge").exitStatus()
                == 0);
    // Slurm listens on the address of its host's name, so each server gets a name of its own.
    for (String server : List.of("slurmctld", "slurmd")) {
      slurm.startServer(
          "unshare", "--uts", "sh", "-c", "hostname localhost && exec " + server + " -D");
    }
    pool.waitUntil(
        "the node is up",
        () -> slurm.runCommand("sinfo", "-h", "-o", "%T").stdout().equals("idle\n"));
  }
}
