package kuntur.execute.resources;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.References;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.Config;
import kuntur.pool.RoleNames;
import kuntur.pool.slot.SlotAttributes;

/**
 * The configuration of an execute role.
 *
 * @param baseAds for each slot of the layout, the attributes that change only with the
 *     configuration
 * @param jobAttributes the job attributes that a claimed slot advertises
 * @param slotAttributes the attributes of other slots that each slot advertises, such as {@code
 *     slot1_State}
 */
public record MachineSettings(
    String name,
    SlotLayout layout,
    List<ClassAd> baseAds,
    List<String> jobAttributes,
    List<String> slotAttributes,
    Duration samplingInterval) {

  private static final Duration MAX_SAMPLING_INTERVAL = Duration.ofSeconds(60);

  private static final Map<String, String> STRING_KNOBS_BY_ATTRIBUTE =
      Map.of(
          "Arch",
          "ARCH",
          MachineAttributes.OP_SYS,
          "OPSYS",
          "OpSysAndVer",
          "OPSYSANDVER",
          "OpSysName",
          "OPSYSNAME",
          MachineAttributes.OP_SYS_SHORT_NAME,
          "OPSYSSHORTNAME",
          "OpSysLongName",
          "OPSYSLONGNAME",
          "OpSysLegacy",
          "OPSYSLEGACY",
          CommonAttributes.FILE_SYSTEM_DOMAIN,
          "FILESYSTEM_DOMAIN",
          "UidDomain",
          "UID_DOMAIN");
  private static final Map<String, String> INTEGER_KNOBS_BY_ATTRIBUTE =
      Map.of(
          "OpSysVer",
          "OPSYSVER",
          MachineAttributes.OP_SYS_MAJOR_VER,
          "OPSYSMAJORVER",
          "DetectedCpus",
          "DETECTED_CPUS",
          "DetectedMemory",
          "DETECTED_MEMORY");

  /** {@code capabilities} are what the runner can do, such as {@code HasJava}. */
  public static MachineSettings from(
      Config config, SlotLayout layout, String address, ClassAd capabilities) {
    ClassAd.Builder machine =
        RoleNames.createDaemonAd("Machine", "", RoleNames.getHostName(config), address)
            .setAll(capabilities);
    machine
        .set(CommonAttributes.TARGET_TYPE, "Job")
        .set(MachineAttributes.STARTD_IP_ADDR, address)
        .set(MachineAttributes.TOTAL_SLOTS, layout.slots().size());
    new TreeMap<>(STRING_KNOBS_BY_ATTRIBUTE)
        .forEach((name, knob) -> config.getString(knob).ifPresent(text -> machine.set(name, text)));
    new TreeMap<>(INTEGER_KNOBS_BY_ATTRIBUTE)
        .forEach((name, knob) -> machine.set(name, config.integer(knob, 0)));
    layout.inventories().forEach(inventory -> inventory.addAttributes(machine));
    layout.total().addAmounts(machine, "Total");
    machine.set(
        MachineAttributes.MACHINE_RESOURCES, String.join(" ", layout.total().amounts().keySet()));
    machine.set(
        MachineAttributes.WITHIN_RESOURCE_LIMITS, createWithinResourceLimits(layout.total()));
    machine.set(CommonAttributes.REQUIREMENTS, Expr.parse("START && WithinResourceLimits"));
    ClassAd common = machine.build();
    List<ClassAd> baseAds =
        layout.slots().stream().map(slotSpec -> createBaseAd(config, common, slotSpec)).toList();
    String intervalKnob =
        baseAds.stream().anyMatch(MachineSettings::readsSensors)
            ? "POLLING_INTERVAL"
            : "UPDATE_INTERVAL";
    return new MachineSettings(
        RoleNames.getMachineName(config),
        layout,
        baseAds,
        RoleNames.readListedNames(config, "STARTD_JOB_ATTRS"),
        RoleNames.readListedNames(config, "STARTD_SLOT_ATTRS"),
        Duration.ofSeconds(
            Math.clamp(
                config.integer(intervalKnob, Long.MAX_VALUE),
                1,
                MAX_SAMPLING_INTERVAL.toSeconds())));
  }

  /** The same settings for another machine. */
  public MachineSettings withName(String newName) {
    List<ClassAd> ads =
        baseAds.stream().map(ad -> ad.with(CommonAttributes.MACHINE, newName)).toList();
    return new MachineSettings(
        newName, layout, ads, jobAttributes, slotAttributes, samplingInterval);
  }

  private static ClassAd createBaseAd(Config config, ClassAd common, SlotSpec slotSpec) {
    List<String> prefixes =
        List.of("", "SLOT_TYPE_" + slotSpec.type() + "_", "SLOT" + slotSpec.id() + "_");
    ClassAd.Builder ad =
        common.toBuilder()
            .set(MachineAttributes.SLOT_ID, slotSpec.id())
            .set(MachineAttributes.SLOT_TYPE_ID, slotSpec.type());
    ad.set(MachineAttributes.SLOT_WEIGHT, Expr.ofAttribute(MachineAttributes.CPUS))
        .set(CommonAttributes.RANK, 0.0)
        .setAll(RoleNames.readListedAttributes(config, "STARTD_ATTRS", prefixes));
    for (String prefix : prefixes) {
      for (String policy : SlotAttributes.POLICY_KNOBS) {
        // The _VANILLA form takes precedence, since every job is treated as vanilla.
        config
            .expression(prefix + policy + "_VANILLA")
            .or(() -> config.expression(prefix + policy))
            .ifPresent(expr -> ad.set(policy, expr));
      }
      config
          .expression(prefix + "SLOT_WEIGHT")
          .ifPresent(weight -> ad.set(MachineAttributes.SLOT_WEIGHT, weight));
      for (String resource : slotSpec.resources().amounts().keySet()) {
        config
            .expression(prefix + "MODIFY_REQUEST_EXPR_REQUEST" + resource)
            .ifPresent(rounding -> ad.set("ModifyRequest" + resource, rounding));
      }
    }
    return ad.build();
  }

  private static Expr createWithinResourceLimits(ResourceQuantities total) {
    List<Expr> terms = new ArrayList<>();
    for (String name : total.amounts().keySet()) {
      boolean isBasic = List.of("Cpus", "Memory", "Disk").contains(name);
      String template =
          isBasic
              ? "MY.# > 0 && TARGET.Request# <= MY.#"
              : "(TARGET.Request# =?= undefined || TARGET.Request# <= MY.#)";
      terms.add(Expr.parse(template.replace("#", name)));
    }
    return Expr.allOf(terms);
  }

  private static boolean readsSensors(ClassAd slot) {
    List<Expr> policies =
        SlotAttributes.POLICY_KNOBS.stream()
            .filter(name -> !name.equals(MachineAttributes.CPU_BUSY))
            .<Expr>map(Expr::ofAttribute)
            .toList();
    Set<String> referencedNames = References.of(new Expr.ListExpr(policies), slot).getOwn();
    return SlotAttributes.SAMPLED_ATTRIBUTES.stream().anyMatch(referencedNames::contains);
  }
}
