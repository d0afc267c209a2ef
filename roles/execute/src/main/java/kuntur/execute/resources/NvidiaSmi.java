package kuntur.execute.resources;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.syntax.DelimitedLists;
import org.jspecify.annotations.Nullable;

/** Lists GPUs with {@code nvidia-smi}. */
final class NvidiaSmi {
  private static final List<String> FIELDS =
      List.of(
          "index",
          "uuid",
          "compute_cap",
          "memory.total",
          "driver_version",
          "pci.bus_id",
          "ecc.mode.current",
          "clocks.max.sm",
          "mig.mode.current",
          "name");
  private static final Pattern CUDA_VERSION_PATTERN =
      Pattern.compile("CUDA (?:UMD )?Version\\s*:\\s*(\\d+)\\.(\\d+)");
  private static final Pattern MIG_INSTANCE_PATTERN =
      Pattern.compile("\\s+MIG (\\S*?(\\d+)gb\\S*)\\s.*\\(UUID: (MIG-[^)]+)\\)");

  /** A card, or one of its MIG instances. */
  record Gpu(String index, String uuid, ClassAd properties) {}

  private NvidiaSmi() {}

  /** Returns the visible GPUs, or an empty list if the tool is not installed. */
  static List<Gpu> listGpus(InventoryProgramRunner programRunner) throws IOException {
    Optional<String> tool =
        InventoryProgramRunner.findOnPath(
                "nvidia-smi", programRunner.environment().getOrDefault("PATH", "/usr/bin"))
            .map(Path::toString);
    if (tool.isEmpty()) {
      return List.of();
    }
    String query = "--query-gpu=" + String.join(",", FIELDS);
    String table =
        programRunner.runForOutput(List.of(tool.get(), query, "--format=csv,noheader,nounits"));
    ClassAd versions =
        parseVersions(programRunner.runForOutput(List.of(tool.get(), "-q", "-d", "COMPUTE")));
    List<Gpu> gpus = new ArrayList<>();
    for (String line : table.lines().filter(line -> line.matches("\\d+,.*")).toList()) {
      List<String> row = List.of(line.split(",\\s*", FIELDS.size()));
      if (row.size() < FIELDS.size()) {
        throw new IOException("nvidia-smi printed too few fields: " + line);
      }
      Gpu card = parseCard(name -> row.get(FIELDS.indexOf(name)).strip(), versions);
      boolean isMigEnabled = row.get(FIELDS.indexOf("mig.mode.current")).equals("Enabled");
      gpus.addAll(
          isMigEnabled
              ? parseMigInstances(card, programRunner.runForOutput(List.of(tool.get(), "-L")))
              : List.of(card));
    }
    return filterVisible(gpus, programRunner.environment().get("CUDA_VISIBLE_DEVICES"));
  }

  private static ClassAd parseVersions(String header) {
    var version = CUDA_VERSION_PATTERN.matcher(header);
    if (!version.find()) {
      return ClassAd.EMPTY;
    }
    return ClassAd.builder()
        .set(
            MachineAttributes.DRIVER_VERSION,
            Double.parseDouble(version.group(1) + "." + version.group(2)))
        .set(
            MachineAttributes.MAX_SUPPORTED_VERSION,
            1000 * Long.parseLong(version.group(1)) + 10 * Long.parseLong(version.group(2)))
        .build();
  }

  private static Gpu parseCard(UnaryOperator<String> field, ClassAd versions) {
    ClassAd.Builder ad = versions.toBuilder();
    ad.set(MachineAttributes.DEVICE_NAME, field.apply("name"))
        .set(MachineAttributes.DEVICE_UUID, field.apply("uuid").replace("GPU-", ""))
        .set(
            MachineAttributes.DEVICE_PCI_BUS_ID,
            field.apply("pci.bus_id").replaceFirst("^0000(\\w{4}:)", "$1"))
        .set(MachineAttributes.NVIDIA_DRIVER, field.apply("driver_version"))
        .set(MachineAttributes.ECC_ENABLED, field.apply("ecc.mode.current").equals("Enabled"));
    setNumber(ad, MachineAttributes.CAPABILITY, field.apply("compute_cap"));
    setNumber(ad, MachineAttributes.GLOBAL_MEMORY_MB, field.apply("memory.total"));
    setNumber(ad, MachineAttributes.CLOCK_MHZ, field.apply("clocks.max.sm"));
    return new Gpu(field.apply("index"), field.apply("uuid"), ad.build());
  }

  /** A value that is unavailable is printed as {@code [N/A]}. */
  private static void setNumber(ClassAd.Builder ad, String name, String text) {
    if (text.matches("\\d{1,9}(\\.\\d+)?")) {
      ad.set(name, Expr.parse(text));
    }
  }

  private static List<Gpu> parseMigInstances(Gpu card, String listing) {
    return listing
        .lines()
        .dropWhile(line -> !line.contains(card.uuid()))
        .skip(1)
        .map(MIG_INSTANCE_PATTERN::matcher)
        .takeWhile(line -> line.matches())
        .map(line ->
            new Gpu(
                card.index(),
                line.group(3),
                card.properties()
                    .with(
                        MachineAttributes.DEVICE_NAME,
                        card.properties().getString(MachineAttributes.DEVICE_NAME, "")
                            + " MIG "
                            + line.group(1))
                    .with(MachineAttributes.DEVICE_UUID, line.group(3))
                    // The profile's name rounds the memory up, and is in decimal gigabytes at best.
                    .with(
                        MachineAttributes.GLOBAL_MEMORY_MB,
                        (Long.parseLong(line.group(2)) * 1_000_000_000L) >> 20)))
        .toList();
  }

  /**
   * Applies {@code CUDA_VISIBLE_DEVICES} as CUDA does: it lists indices or UUID prefixes, and ends
   * at the first token that is neither.
   */
  private static List<Gpu> filterVisible(List<Gpu> gpus, @Nullable String variable) {
    if (variable == null) {
      return gpus;
    }
    return DelimitedLists.split(variable).stream()
        .map(token ->
            gpus.stream()
                .filter(gpu -> gpu.index().equals(token) || gpu.uuid().startsWith(token))
                .toList())
        .takeWhile(matchingGpus -> !matchingGpus.isEmpty())
        .flatMap(List::stream)
        .distinct()
        .toList();
  }
}
