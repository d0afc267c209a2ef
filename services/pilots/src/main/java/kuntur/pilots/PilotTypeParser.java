package kuntur.pilots;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.ArgumentList;
import kuntur.config.Config;
import kuntur.config.DiagnosticException;
import kuntur.config.Macro;
import kuntur.config.MacroException;
import kuntur.execute.resources.CustomResourceDiscovery;
import kuntur.execute.resources.MachineSettings;
import kuntur.execute.resources.SlotLayout;
import kuntur.execute.resources.SlotSpec;

/**
 * Parses {@code PILOT_KINDS} and each type's knobs. An invalid value throws a {@link
 * DiagnosticException} that names its line.
 */
public final class PilotTypeParser {
  private static final long MAX_PILOTS = 10_000;
  private static final long MAX_RESOURCE_COUNT = 10_000;
  private static final long MAX_SIZE_MIB = 1L << 32;
  private static final long YEAR_SECONDS = 365 * 86_400;
  private static final long ASSUMED_DISK_KIB = 10 << 20;

  private final Config config;
  private final String name;

  private PilotTypeParser(Config config, String name) {
    this.config = config;
    this.name = name;
  }

  /**
   * Parses all pilot types. {@code capabilities} are the attributes that every execute role has,
   * such as {@code HasFileTransfer}.
   */
  public static List<PilotType> parseTypes(Config config, ClassAd capabilities) {
    Map<String, PilotType> types = new LinkedHashMap<>();
    for (String configuredName : config.getList("PILOT_KINDS")) {
      String name = configuredName.toLowerCase(Locale.ROOT);
      if (!name.matches(PilotName.TYPE_REGEX)) {
        throw config
            .createDiagnostic(
                "PILOT_KINDS",
                "\"" + configuredName + "\" cannot name a kind of pilot",
                "use a letter and then up to 19 letters and digits")
            .toException();
      }
      types.put(name, new PilotTypeParser(config, name).parseType(capabilities));
    }
    return List.copyOf(types.values());
  }

  /** Returns the interval between reconciliations. */
  public static Duration parseInterval(Config config) {
    return Duration.ofSeconds(
        requireInRange(config, "PILOT_INTERVAL", config.integer("PILOT_INTERVAL"), 1, 60));
  }

  private PilotType parseType(ClassAd capabilities) {
    PilotType.PilotResources resources =
        new PilotType.PilotResources(
            getInteger("CPUS", 1, 1, MAX_RESOURCE_COUNT),
            getInteger("MEMORY", 2048, 1, MAX_SIZE_MIB),
            getInteger("DISK", 0, 0, MAX_SIZE_MIB),
            getInteger("GPUS", 0, 0, MAX_RESOURCE_COUNT));
    long lifetime =
        getInteger(
            "LIFETIME",
            PilotLifetimePolicy.PilotLifetimeLimits.DEFAULT_LIFETIME.toSeconds(),
            60,
            YEAR_SECONDS);
    PilotLifetimePolicy.PilotLifetimeLimits lifetimeLimits =
        new PilotLifetimePolicy.PilotLifetimeLimits(
            Duration.ofSeconds(
                getInteger(
                    "IDLE",
                    PilotLifetimePolicy.PilotLifetimeLimits.DEFAULT_IDLE_TIMEOUT.toSeconds(),
                    1,
                    YEAR_SECONDS)),
            Duration.ofSeconds(lifetime),
            Duration.ofSeconds(
                getInteger(
                    "RETIRE",
                    PilotLifetimePolicy.PilotLifetimeLimits.getDefaultRetirementTime(
                            Duration.ofSeconds(lifetime))
                        .toSeconds(),
                    0,
                    lifetime - 1)));
    String configuration =
        "NUM_CPUS = %d\nMEMORY = %d\nPilotKind = \"%s\"\n"
                .formatted(resources.cpus(), resources.memoryMib(), name)
            + (resources.diskMib() > 0 ? "DISK = " + resources.diskMib() * 1024 + "\n" : "")
            + (resources.gpus() == 0 ? "STARTD_DETECT_GPUS =\n" : "")
            + getRawValue("CONFIG")
            + "\nSTARTD_ATTRS = $(STARTD_ATTRS) PilotKind\n";
    return new PilotType(
        name,
        parseProvider(),
        resources,
        (int) getInteger("MAX", 10, 0, MAX_PILOTS),
        lifetimeLimits,
        configuration,
        createExpectedSlots(resources, configuration, capabilities));
  }

  private PilotProviderSettings parseProvider() {
    return switch (getString("ENGINE").orElse("").toLowerCase(Locale.ROOT)) {
      case "slurm" ->
          new PilotProviderSettings.Slurm(
              getString("PROGRAM")
                  .orElseGet(() -> config.getPath("RELEASE_DIR").resolve("bin/kuntur").toString()),
              parseSbatchArguments(),
              config.getPath("LOG").resolve("pilots"));
      case "kubernetes" ->
          new PilotProviderSettings.Kubernetes(
              getString("PROGRAM").orElse("kuntur"),
              getString("IMAGE")
                  .orElseThrow(() ->
                      createConfigError(
                          "IMAGE", "is not set", "name an image that has Kuntur in it")),
              getString("NAMESPACE"),
              getReadableFile("KUBECONFIG"),
              getReadableFile("POD"));
      default ->
          throw createConfigError("ENGINE", "names no engine", "set it to slurm or kubernetes");
    };
  }

  private List<String> parseSbatchArguments() {
    try {
      return ArgumentList.splitV2(getString("SBATCH_ARGS").orElse(""));
    } catch (MacroException e) {
      throw createConfigError(
          "SBATCH_ARGS",
          "cannot be split: " + e.getMessage(),
          "put single quotes around an argument with spaces");
    }
  }

  /** Computes the slots that the pilot's execute role will create. */
  private List<ClassAd> createExpectedSlots(
      PilotType.PilotResources resources, String configuration, ClassAd capabilities) {
    String gpus =
        IntStream.range(0, (int) resources.gpus())
            .mapToObj(i -> "GPU" + i)
            .collect(Collectors.joining(" "));
    try {
      // A pilot is another host, which shares no file system unless its configuration specifies
      // one.
      Config pilotConfig =
          Config.of(
                  "FULL_HOSTNAME = pilot\nMACHINE_RESOURCE_GPUs = "
                      + gpus
                      + "\n"
                      + configuration
                      + getRawValue("EXPECT"))
              .forSubsystem("STARTD");
      SlotLayout layout =
          SlotLayout.from(
              pilotConfig,
              ASSUMED_DISK_KIB,
              CustomResourceDiscovery.readDeclaredResources(pilotConfig));
      List<ClassAd> baseAds = MachineSettings.from(pilotConfig, layout, "", capabilities).baseAds();
      return layout.slots().stream()
          .map(slotSpec -> createUnclaimedSlot(slotSpec, baseAds.get(slotSpec.id() - 1)))
          .toList();
    } catch (DiagnosticException e) {
      String setting = getRawValue("CONFIG").isEmpty() ? "EXPECT" : "CONFIG";
      throw createConfigError(
          setting,
          "does not describe a machine:\n" + e.getMessage(),
          "correct the kind's CONFIG or EXPECT lines");
    }
  }

  private ClassAd createUnclaimedSlot(SlotSpec slotSpec, ClassAd base) {
    ClassAd.Builder slot =
        base.toBuilder()
            .set(CommonAttributes.NAME, "slot" + slotSpec.id() + "@" + name)
            .set(MachineAttributes.PARTITIONABLE_SLOT, slotSpec.partitionable())
            .set(MachineAttributes.STATE, "Unclaimed")
            .set(MachineAttributes.ACTIVITY, "Idle");
    slotSpec.resources().addAmounts(slot, "");
    slotSpec.resources().addAmounts(slot, "TotalSlot");
    slotSpec.resources().addDeviceLists(slot, "Available");
    return slot.build();
  }

  private String getKnobName(String setting) {
    return "PILOT_" + name + "_" + setting;
  }

  private Optional<String> getString(String setting) {
    return config.getString(getKnobName(setting)).map(String::strip);
  }

  /** Returns the value unexpanded, since the pilot expands its macros. */
  private String getRawValue(String setting) {
    return config.findDefinition(getKnobName(setting)).map(Macro::value).orElse("");
  }

  private Optional<Path> getReadableFile(String setting) {
    Optional<Path> file = getString(setting).map(_ -> config.getPath(getKnobName(setting)));
    if (file.isPresent() && !Files.isReadable(file.get())) {
      throw createConfigError(
          setting, "names " + file.get() + ", which cannot be read", "correct the path");
    }
    return file;
  }

  private long getInteger(String setting, long defaultValue, long min, long max) {
    return requireInRange(
        config, getKnobName(setting), config.integer(getKnobName(setting), defaultValue), min, max);
  }

  private static long requireInRange(Config config, String knob, long value, long min, long max) {
    if (value < min || value > max) {
      throw config
          .createDiagnostic(
              knob, knob + " cannot be " + value, "write a number from " + min + " to " + max)
          .toException();
    }
    return value;
  }

  private DiagnosticException createConfigError(String setting, String cause, String fix) {
    // A missing knob is reported at the line of PILOT_KINDS.
    String locationKnob =
        config.findDefinition(getKnobName(setting)).isPresent()
            ? getKnobName(setting)
            : "PILOT_KINDS";
    return config
        .createDiagnostic(locationKnob, getKnobName(setting) + " " + cause, fix)
        .toException();
  }
}
