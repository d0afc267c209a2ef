package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** GPU discovery, with a fake {@code nvidia-smi}. */
class GpuDiscoveryTest extends AbstractPoolTest {
  @BeforeEach
  void installFakeNvidiaSmi() {
    pool.writeScript(
        "bin/nvidia-smi",
        """
        [ ! -e "$WORK/broken" ] || { echo "the driver is not loaded"; exit 9; }
        case $1 in
          -q) echo "CUDA Version    : 12.4" ;;
          -L) echo "GPU 2: A100 (UUID: GPU-cccccccc-3)"
              echo "  MIG 1g.10gb     Device  0: (UUID: MIG-dddddddd-4)" ;;
          *) echo "0, GPU-aaaaaaaa-1, 7.5, 15360, 550.54.15, 00000000:3B:00.0, [N/A], 1590, [N/A], Tesla T4"
             echo "1, GPU-bbbbbbbb-2, 9.0, 81559, 550.54.15, 00000000:5E:00.0, Enabled, 1980, Disabled, NVIDIA H100"
             echo "2, GPU-cccccccc-3, 8.0, 81920, 550.54.15, 00000000:86:00.0, Enabled, 1410, Enabled, A100" ;;
        esac\
        """);
    pool.env.put("PATH", pool.workDirectory.resolve("bin").toString() + ":/usr/bin:/bin");
    pool.writeScript("show.sh", "echo \"$CUDA_VISIBLE_DEVICES/$TAPE\"");
  }

  private String runDiscovery(String... options) {
    return CommandResult.of(pool.createCommand("condor_gpu_discovery", options)).assertSuccess();
  }

  private String readJobVariables(String requests) {
    String job = pool.submitJob("executable = show.sh\noutput = out\n" + requests + "\nqueue");
    pool.awaitJob(job, "JobStatus == 4");
    return pool.readFile("out").strip();
  }

  @Test
  void discoveryListsVisibleGpusAndMigInstances() {
    assertThat(runDiscovery("-properties"))
        .contains(
            "DetectedGPUs=\"GPU-aaaaaaaa, GPU-bbbbbbbb, MIG-dddddddd-4\"",
            "MaxSupportedVersion = 12040",
            "A100 MIG 1g.10gb");
    pool.env.put("CUDA_VISIBLE_DEVICES", "GPU-bb,0,7,2");
    assertThat(runDiscovery("-by-index", "-repeat", "-packed"))
        .isEqualTo("DetectedGPUs=\"CUDA1, CUDA1, CUDA0, CUDA0\"\n");
    pool.env.put("CUDA_VISIBLE_DEVICES", "");
    assertThat(runDiscovery()).isEqualTo("DetectedGPUs=0\n");
    assertThat(pool.runTool("condor_gpu_discovery", "-opencl").assertFailure())
        .contains("no option -opencl");
  }

  @Test
  void gpusAreDetectedByDefaultAndEachJobSeesOnlyItsOwn() throws IOException {
    pool.writeScript("tapes.sh", "echo 'DetectedTapes = \"st0, st1\"'");
    pool.start(
        "MACHINE_RESOURCE_INVENTORY_Tapes = $(WORK)/tapes.sh\nENVIRONMENT_FOR_AssignedTapes = TAPE=|^|/dev/|");
    assertThat(
            readJobVariables(
                "request_gpus = 1\ngpus_minimum_capability = 8.5\ngpus_minimum_runtime = 12.1"))
        .isEqualTo("GPU-bbbbbbbb/");
    assertThat(readJobVariables("request_tapes = 2")).isEqualTo("-1//dev/st0,/dev/st1");
  }

  @Test
  void theFeatureTakesOptions() throws IOException {
    pool.start("use FEATURE : GPUs(-divide 2)");
    pool.awaitSlot("TotalGPUs == 6 && GPUs_GPU_aaaaaaaa.GlobalMemoryMb == 7680");
    assertThat(readJobVariables("")).isEqualTo("10000/");
  }

  @Test
  void aBrokenDriverLeavesAMachineWithNoGpus() throws IOException {
    pool.writeFile("broken", "");
    pool.start("");
    pool.awaitSlot("TotalGPUs == 0");
    assertThat(pool.readFile("../log/MasterLog")).contains("the driver is not loaded");
  }
}
