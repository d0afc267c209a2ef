package kuntur.integration;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import javax.tools.ToolProvider;
import kuntur.config.Config;
import kuntur.execute.container.ContainerRuntimeSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UniversesTest extends AbstractSandboxJobTest {

  @ParameterizedTest
  @ValueSource(strings = {"YES", "IF_NEEDED"})
  void aJavaJobRunsOnTheMachinesJvm(String transfer) throws IOException {
    startPool("");
    Path source = pool.workDirectory.resolve("Hello.java");
    pool.writeFile(
        "Hello.java",
        "class Hello { void main(String[] a) { IO.print(System.getProperty(\"word\") + a[0]); } }");
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, source.toString()))
        .isZero();
    assertJobSucceeds(
        submitScript(
            "",
            "universe = java\nexecutable = Hello.class\narguments = Hello there\njava_vm_args = -Dword=hi\noutput = out\nshould_transfer_files = "
                + transfer));
    assertThat(pool.workDirectory.resolve("out")).hasContent("hithere");
  }

  @Test
  void apptainerRunsAJobInADirectoryImageOrASifFile() throws IOException {
    Optional<Path> apptainer =
        ContainerRuntimeSettings.from(Config.of(""), requireNonNullElse(System.getenv("PATH"), ""))
            .apptainer();
    assumeTrue(apptainer.isPresent(), "apptainer is not on PATH");
    startPool("SINGULARITY = " + apptainer.get());
    assertJobSucceeds(
        submitScript(
            """
            mkdir -p image/etc image/tmp image/proc image/sys image/dev && echo inside > image/mark
            cp --parents /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*') image && PATH=$PATH:%s %s build image.sif image
            """
                .formatted(apptainer.get().getParent(), apptainer.get()),
            "transfer_output_files = image, image.sif"));
    for (String image : List.of("image", "image.sif")) {
      pool.writeFile("in", image + "\n");
      String job =
          submitScript(
              "read mark < /mark; read line; echo \"$mark $line $PWD $_CONDOR_SCRATCH_DIR $WORD\" > result; [ ! -e %s ] && exit 7"
                  .formatted(pool.workDirectory),
              "container_image = %s\ncontainer_target_dir = /srv\nenvironment = WORD=`a`\ninput = %s"
                  .formatted(image, "in"));
      assertThat(awaitHoldReason(job)).isEqualTo("undefined undefined");
      assertThat(pool.queryJobValues(job, "ExitCode")).isEqualTo("7");
      assertThat(pool.workDirectory.resolve("result"))
          .hasContent("inside " + image + " /srv /srv `a`");
    }
    String job =
        submitScript(
            "trap 'echo saved > state; exit' TERM; [ -e state ] && exit; echo up; while :; do :; done",
            "container_image = image\noutput = out\nwhen_to_transfer_output = ON_EXIT_OR_EVICT");
    pool.waitUntil("the job is up", () -> pool.runTool("condor_tail", job).stdout().equals("up\n"));
    pool.runSuccessfully("condor_vacate_job", job);
    assertJobSucceeds(job);
    assertThat(pool.readFile("state")).isEqualTo("saved\n");
    String failing = submitScript("echo 'FATAL: its own' >&2; exit 255", "container_image = image");
    assertThat(awaitHoldReason(failing)).isEqualTo("undefined undefined");
    assertThat(pool.queryJobValues(failing, "ExitCode")).isEqualTo("255");
    for (String program : List.of("/absent", "absent")) {
      assertThat(
              awaitHoldReason(
                  submitScript(
                      ":",
                      "container_image = image\ntransfer_executable = false\nexecutable = "
                          + program)))
          .startsWith("35 ");
    }
    pool.writeFile("broken.sif", "no image");
    assertThat(awaitHoldReason(submitScript(":", "container_image = broken.sif")))
        .startsWith("35 ")
        .contains("FATAL");
  }

  /** A script fakes the Docker client, so only its command lines are checked. */
  @Test
  void dockerIsCalledWithTheJobsLimitsAndItsContainerIsRemoved() throws IOException {
    Path calls = pool.root.resolve("calls");
    Path docker = pool.workDirectory.resolve("docker");
    pool.writeScript(
        "docker",
        """
        echo "$*" >> %s
        case "$*" in
          run*kuntur-trial*) exit 37 ;;
          run*absent*) echo 'docker: manifest unknown' >&2; exit 125 ;;
          container*) exit 1 ;;
        esac
        """
            .formatted(calls));
    startPool("DOCKER = " + docker);
    assertJobSucceeds(
        submitScript(
            "",
            "universe = docker\ndocker_image = debian:13\nexecutable = /bin/cat\narguments = a\nrequest_memory = 256\ndocker_network_type = none\nenvironment = KEY=hunter2\ntransfer_executable = false"));
    List<String> lines = Files.readAllLines(calls).reversed();
    assertThat(lines.get(1))
        .startsWith("run ")
        .contains("--memory=256m", "--network=none", "--user=", "--env-file=")
        .endsWith("-- debian:13 /bin/cat a")
        .doesNotContain("hunter2");
    assertThat(lines.getFirst()).startsWith("rm --force --volumes kuntur-1.0-");
    assertThat(awaitHoldReason(submitScript(":", "container_image = docker://absent")))
        .startsWith("35 ")
        .contains("manifest unknown");
  }

  /**
   * The script fakes a container whose client exit code and state are encoded in the image name.
   */
  @Test
  void dockerExitCodeIsTheJobsOnlyIfTheContainerStateAgrees() throws IOException {
    pool.writeScript(
        "docker",
        """
        cd %s
        for word; do case $word in mock:*) echo "${word#mock:}" | tr _ ' ' > state ;; esac; done
        case "$*" in run*kuntur-trial*) exit 37 ;; esac
        read -r client container < state
        case $1 in
          run) [ "$client" = sleep ] && exec sleep 60; exit "$client" ;;
          container) [ "$container" != down ] && echo "$container" ;;
          version) [ "$container" != down ] ;;
          pause | unpause) echo "$1" >> pauses ;;
        esac
        """
            .formatted(pool.workDirectory));
    pool.writeFile("state", "0 none\n");
    startPool("DOCKER = $(WORK)/docker");
    String image = "container_image = docker://mock:";
    for (int code : List.of(125, 127)) {
      String job = submitScript(":", image + code + "_exited_" + code + "_false");
      pool.awaitJob(job, "JobStatus == 4 && ExitCode == " + code);
    }
    assertThat(awaitHoldReason(submitScript(":", image + "127_created_127_false")))
        .startsWith("35 ");
    assertThat(awaitHoldReason(submitScript(":", image + "137_exited_137_true"))).startsWith("34 ");
    for (String state : List.of("125_running_0_false", "125_down")) {
      String job = submitScript(":", image + state + "\nrequirements = NumJobStarts == 0");
      pool.awaitJob(job, "JobStatus == 1 && VacateReasonCode == 1024 && isUndefined(ExitCode)");
    }
    String job = submitScript(":", image + "sleep");
    pool.awaitJob(job, "NumJobStarts == 1");
    pool.runSuccessfully("condor_suspend", job);
    pool.awaitJob(job, "JobStatus == 7");
    pool.runSuccessfully("condor_continue", job);
    pool.waitUntil(
        "the container is resumed", () -> pool.readFile("pauses").equals("pause\nunpause\n"));
  }

  @Test
  void aRuntimeThatFailsItsProbeIsNotAdvertised() throws IOException {
    Path noOpRuntime = pool.workDirectory.resolve("mute");
    pool.writeScript("mute", "exit 0");
    Path plugin = pool.workDirectory.resolve("plugin");
    pool.writeScript(
        "plugin", "echo 'MultipleFileSupport = true'; echo 'SupportedMethods = \"lab\"'");
    startPool(
        "DOCKER = %s\nSINGULARITY = %s\nFILETRANSFER_PLUGINS = %s"
            .formatted(noOpRuntime, noOpRuntime, plugin));
    pool.waitUntil(
        "the plugin is advertised",
        () ->
            pool.runTool("condor_status", "-af", "HasFileTransferPluginMethods")
                .stdout()
                .contains("lab"));
    assertThat(pool.runTool("condor_status", "-af", "HasContainer", "HasDocker").stdout())
        .isEqualTo("undefined undefined\n");
  }
}
