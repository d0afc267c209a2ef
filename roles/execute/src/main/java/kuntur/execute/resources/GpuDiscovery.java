package kuntur.execute.resources;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.slot.DeviceAttributes;

/**
 * {@code condor_gpu_discovery}: the machine's GPUs, in the form of an inventory program's output.
 */
public final class GpuDiscovery {
  public static final String USAGE =
      "[-properties] [-extra] [-short-uuid | -uuid | -by-index] [-repeat [N] | -divide [N]] [-packed]";
  private static final int SHORT_ID_LENGTH = "GPU-12345678".length();

  private Function<NvidiaSmi.Gpu, String> idFunction = GpuDiscovery::getShortId;
  private boolean showsProperties;
  private boolean showsExtra;
  private boolean isPacked;
  private int repeatCount = 1;
  private int memoryDivisor = 1;

  /** Throws a {@link Refusal} for an option that it does not have. */
  public GpuDiscovery(List<String> options) {
    Deque<String> tokens = new ArrayDeque<>(options);
    for (String token = tokens.poll(); token != null; token = tokens.poll()) {
      switch (token) {
        case "-properties", "-prop" -> showsProperties = true;
        case "-extra" -> showsExtra = true;
        case "-short-uuid" -> idFunction = GpuDiscovery::getShortId;
        case "-uuid" -> idFunction = NvidiaSmi.Gpu::uuid;
        case "-by-index" ->
            idFunction = gpu -> isMigInstance(gpu) ? gpu.uuid() : "CUDA" + gpu.index();
        case "-packed" -> isPacked = true;
        case "-repeat", "-divide" -> {
          boolean hasCount = !tokens.isEmpty() && tokens.getFirst().matches("[1-9]\\d{0,2}");
          repeatCount = hasCount ? Integer.parseInt(tokens.remove()) : 2;
          memoryDivisor = token.equals("-divide") ? repeatCount : 1;
        }
        // These options request the default behavior.
        case "-nested", "-cuda", "-dirty-environment" -> {}
        default ->
            throw new Refusal(
                ErrorCode.INVALID_ARGUMENT,
                "GPU discovery has no option " + token + "; it takes " + USAGE);
      }
    }
  }

  public ClassAd createReport(InventoryProgramRunner programRunner) throws IOException {
    List<NvidiaSmi.Gpu> gpus = NvidiaSmi.listGpus(programRunner);
    if (gpus.isEmpty()) {
      return ClassAd.EMPTY.with(MachineAttributes.DETECTED_GPUS, 0);
    }
    List<String> ids =
        IntStream.range(0, repeatCount * gpus.size())
            .mapToObj(i -> idFunction.apply(gpus.get(isPacked ? i / repeatCount : i % gpus.size())))
            .toList();
    ClassAd.Builder report =
        ClassAd.builder().set(MachineAttributes.DETECTED_GPUS, String.join(", ", ids));
    if (showsProperties || showsExtra) {
      ClassAd common =
          CustomResourceInventory.getCommonAttributes(
              gpus.stream().map(this::getProperties).toList());
      report.set(MachineAttributes.COMMON, new Expr.AdExpr(common));
      for (NvidiaSmi.Gpu gpu : gpus) {
        ClassAd.Builder deviceAd =
            getProperties(gpu).toBuilder().set(MachineAttributes.ID, idFunction.apply(gpu));
        common.forEach((name, _) -> deviceAd.remove(name));
        report.set(
            DeviceAttributes.toIdentifier(idFunction.apply(gpu)),
            new Expr.AdExpr(deviceAd.build()));
      }
    }
    return report.build();
  }

  private ClassAd getProperties(NvidiaSmi.Gpu gpu) {
    ClassAd ad =
        showsExtra ? gpu.properties() : gpu.properties().without(MachineAttributes.CLOCK_MHZ);
    return ad.has(MachineAttributes.GLOBAL_MEMORY_MB)
        ? ad.with(
            MachineAttributes.GLOBAL_MEMORY_MB,
            ad.getLong(MachineAttributes.GLOBAL_MEMORY_MB, 0) / memoryDivisor)
        : ad;
  }

  /** CUDA accepts a prefix of a card's UUID, but only the complete UUID of a MIG instance. */
  private static String getShortId(NvidiaSmi.Gpu gpu) {
    return isMigInstance(gpu)
        ? gpu.uuid()
        : gpu.uuid().substring(0, Math.min(SHORT_ID_LENGTH, gpu.uuid().length()));
  }

  private static boolean isMigInstance(NvidiaSmi.Gpu gpu) {
    return gpu.uuid().startsWith("MIG-");
  }
}
