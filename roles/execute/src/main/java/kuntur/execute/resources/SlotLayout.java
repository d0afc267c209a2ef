package kuntur.execute.resources;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import kuntur.config.Config;
import kuntur.config.syntax.DelimitedLists;

/** Divides a machine into slots, as {@code NUM_SLOTS} and the {@code SLOT_TYPE} knobs specify. */
public record SlotLayout(
    ResourceQuantities total, List<SlotSpec> slots, List<CustomResourceInventory> inventories) {

  private static final Pattern COUNT_KNOB =
      Pattern.compile("(?i)(?:\\w+\\.)?NUM_SLOTS_TYPE_(\\d{1,4})");
  private static final Pattern SHARE =
      Pattern.compile("(?i)(\\d+(?:\\.\\d+)?)(?:(%)|/([1-9]\\d*)|([KMGT])B?)?");
  private static final int MAX_SLOT_COUNT = 100_000;

  /** A slot type. A resource with no amount gets an equal share of the remainder. */
  private record SlotType(
      int number, long count, boolean partitionable, Map<String, Long> amounts, String knob) {}

  public static SlotLayout from(
      Config config, long freeDiskKb, List<CustomResourceInventory> inventories) {
    ResourceQuantities total = readTotalResources(config, freeDiskKb, inventories);
    List<SlotType> types = readSlotTypes(config, total);
    Map<String, Long> autoAmounts = new HashMap<>();
    total
        .amounts()
        .forEach((name, amount) ->
            autoAmounts.put(name, computeAutoAmount(config, types, name, amount)));
    List<SlotSpec> slots = new ArrayList<>();
    ResourceQuantities remaining = total;
    for (SlotType type : types) {
      Map<String, Long> amounts = new HashMap<>(autoAmounts);
      amounts.putAll(type.amounts());
      for (int i = 0; i < type.count(); i++) {
        ResourceQuantities slotResources = remaining.selectSubset(amounts);
        remaining = remaining.minus(slotResources);
        slots.add(
            new SlotSpec(slots.size() + 1, type.number(), type.partitionable(), slotResources));
      }
    }
    return new SlotLayout(total, slots, inventories);
  }

  private static ResourceQuantities readTotalResources(
      Config config, long freeDiskKb, List<CustomResourceInventory> inventories) {
    Map<String, Long> amounts = new LinkedHashMap<>();
    long cpus = config.integer("NUM_CPUS", 0);
    amounts.put("Cpus", cpus > 0 ? cpus : config.integer("DETECTED_CPUS"));
    amounts.put(
        "Memory",
        Math.max(
            1,
            config.integer("MEMORY", config.integer("DETECTED_MEMORY"))
                - config.integer("RESERVED_MEMORY", 0)));
    amounts.put(
        "Disk",
        Math.max(
            0, config.integer("DISK", freeDiskKb) - 1024 * config.integer("RESERVED_DISK", 0)));
    Map<String, List<String>> devices = new LinkedHashMap<>();
    for (CustomResourceInventory inventory : inventories) {
      amounts.put(inventory.resource(), inventory.count());
      if (!inventory.ids().isEmpty()) {
        devices.put(inventory.resource(), inventory.ids());
      }
    }
    if (amounts.keySet().stream().noneMatch("GPUs"::equalsIgnoreCase)) {
      amounts.put("GPUs", 0L);
    }
    return new ResourceQuantities(amounts, devices);
  }

  private static List<SlotType> readSlotTypes(Config config, ResourceQuantities total) {
    SortedSet<Integer> numbers = new TreeSet<>();
    for (String knob : config.getAssignedNames()) {
      var name = COUNT_KNOB.matcher(knob);
      if (name.matches()) {
        numbers.add(Integer.parseInt(name.group(1)));
      }
    }
    List<SlotType> types = new ArrayList<>();
    for (int number : numbers) {
      String knob = "SLOT_TYPE_" + number;
      long count = readSlotCount(config, "NUM_SLOTS_TYPE_" + number);
      if (count > 0) {
        types.add(
            new SlotType(
                number,
                count,
                config.getBoolean(knob + "_PARTITIONABLE", false),
                parseAmounts(config, knob, total),
                "NUM_SLOTS_TYPE_" + number));
      }
    }
    if (types.isEmpty()) {
      boolean partitionable = config.getBoolean("SLOT_TYPE_0_PARTITIONABLE", true);
      long requested = readSlotCount(config, "NUM_SLOTS");
      long count = requested > 0 ? requested : partitionable ? 1 : total.getAmount("Cpus");
      types.add(new SlotType(0, count, partitionable, Map.of(), "NUM_SLOTS"));
    }
    return types;
  }

  private static long readSlotCount(Config config, String knob) {
    long count = config.integer(knob, 0);
    if (count > MAX_SLOT_COUNT) {
      throw config
          .createDiagnostic(
              knob, "a machine may have at most " + MAX_SLOT_COUNT + " slots", "ask for fewer")
          .toException();
    }
    return count;
  }

  /**
   * Parses a value such as {@code cpus=2, memory=25%, 1/8}. A share with no name applies to all
   * other resources.
   */
  private static Map<String, Long> parseAmounts(
      Config config, String knob, ResourceQuantities total) {
    Map<String, String> shares = new HashMap<>();
    String defaultShare = "auto";
    String text = config.getString(knob).orElse("").replaceAll("\\s*([=/])\\s*", "$1");
    for (String term : DelimitedLists.split(text)) {
      int equals = term.indexOf('=');
      if (equals < 0) {
        defaultShare = term;
      } else {
        resolveResourceName(config, knob, term.substring(0, equals), total)
            .ifPresent(name -> shares.put(name, term.substring(equals + 1)));
      }
    }
    Map<String, Long> amounts = new HashMap<>();
    for (String name : total.amounts().keySet()) {
      String share = shares.getOrDefault(name, defaultShare);
      if (!share.matches("(?i)auto(matic)?")) {
        amounts.put(name, parseAmount(config, knob, name, share, total.getAmount(name)));
      }
    }
    return amounts;
  }

  private static Optional<String> resolveResourceName(
      Config config, String knob, String token, ResourceQuantities total) {
    Optional<String> exact =
        total.amounts().keySet().stream().filter(token::equalsIgnoreCase).findAny();
    return exact.or(() ->
        switch (token.isEmpty() ? ' ' : Character.toLowerCase(token.charAt(0))) {
          case 'c' -> Optional.of("Cpus");
          case 'm', 'r' -> Optional.of("Memory");
          case 'd' -> Optional.of("Disk");
          // Swap is not divided.
          case 's', 'v' -> Optional.empty();
          default ->
              throw config
                  .createDiagnostic(
                      knob,
                      "the machine has no resource \"" + token + "\"",
                      "use one of " + total.amounts().keySet())
                  .toException();
        });
  }

  private static long parseAmount(
      Config config, String knob, String name, String share, long totalAmount) {
    var matcher = SHARE.matcher(share);
    if (!matcher.matches()) {
      throw config
          .createDiagnostic(
              knob,
              "\"" + share + "\" is not an amount of " + name,
              "write a number, a share such as 25% or 1/4, or auto")
          .toException();
    }
    double number = Double.parseDouble(matcher.group(1));
    double divisor =
        matcher.group(2) != null
            ? 100
            : Double.parseDouble(requireNonNullElse(matcher.group(3), "0"));
    if (matcher.group(4) != null) {
      // Disk is counted in kilobytes, and memory in megabytes.
      int exponent =
          "KMGT".indexOf(matcher.group(4).toUpperCase(Locale.ROOT)) - (name.equals("Disk") ? 0 : 1);
      number *= Math.pow(1024, exponent);
    }
    long amount = (long) (divisor == 0 ? number : totalAmount * number / divisor);
    return name.equals("Cpus") ? Math.max(1, amount) : amount;
  }

  private static long computeAutoAmount(
      Config config, List<SlotType> types, String name, long totalAmount) {
    long remaining = totalAmount;
    long autoSlotCount = 0;
    for (SlotType type : types) {
      remaining -= type.count() * type.amounts().getOrDefault(name, 0L);
      autoSlotCount += type.amounts().containsKey(name) ? 0 : type.count();
      if (remaining < (name.equals("Cpus") ? autoSlotCount : 0)) {
        String cause = "the slots need more %s than the machine's %d".formatted(name, totalAmount);
        throw config
            .createDiagnostic(
                type.knob(), cause, "ask for fewer or smaller slots, or raise NUM_CPUS or MEMORY")
            .toException();
      }
    }
    return autoSlotCount == 0 ? 0 : remaining / autoSlotCount;
  }
}
