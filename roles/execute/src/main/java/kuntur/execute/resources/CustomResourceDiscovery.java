package kuntur.execute.resources;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.format.AdReader;
import kuntur.config.ArgumentList;
import kuntur.config.Config;
import kuntur.config.MacroException;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;

/** Finds a machine's custom resources: those that are declared, and those that programs list. */
public final class CustomResourceDiscovery {
  private static final String RESOURCE_PREFIX = "MACHINE_RESOURCE_";
  private static final String INVENTORY_PREFIX = RESOURCE_PREFIX + "INVENTORY_";
  private static final String PROPERTIES_PREFIX = RESOURCE_PREFIX + "PROPERTIES_";
  private static final String GPUS = "GPUs";

  private CustomResourceDiscovery() {}

  /** Returns the resources that the configuration declares, without running any program. */
  public static List<CustomResourceInventory> readDeclaredResources(Config config) {
    return listResourceNames(config, RESOURCE_PREFIX).stream()
        .map(name -> readDeclaredResource(config, name))
        .toList();
  }

  /** Returns the declared resources, and those that inventory programs and GPU discovery find. */
  public static List<CustomResourceInventory> discoverResources(
      Config config, InventoryProgramRunner programRunner) {
    List<CustomResourceInventory> inventories = new ArrayList<>(readDeclaredResources(config));
    Set<String> knownNames =
        NameLists.toCaseInsensitiveSet(
            inventories.stream().map(CustomResourceInventory::resource).toList());
    for (String name : listResourceNames(config, INVENTORY_PREFIX)) {
      if (knownNames.add(name)) {
        inventories.add(
            excludeOffline(
                config,
                CustomResourceInventory.fromReport(
                    name, runInventoryProgram(config, name, programRunner))));
      }
    }
    List<String> options = config.getList("STARTD_DETECT_GPUS");
    if (!knownNames.contains(GPUS) && isEnabled(config, GPUS) && !options.isEmpty()) {
      ClassAd found = discoverGpus(config, "STARTD_DETECT_GPUS", options, programRunner);
      inventories.add(excludeOffline(config, CustomResourceInventory.fromReport(GPUS, found)));
    }
    return inventories;
  }

  private static CustomResourceInventory readDeclaredResource(Config config, String name) {
    List<String> tokens = config.getList(RESOURCE_PREFIX + name);
    ClassAd properties =
        switch (config.expression(PROPERTIES_PREFIX + name).orElse(null)) {
          case null -> ClassAd.EMPTY;
          case Expr.AdExpr nested -> nested.ad();
          default ->
              throw config
                  .createDiagnostic(
                      PROPERTIES_PREFIX + name,
                      "it is not an ad",
                      "write an ad such as [Common = [Capability = 8.0]; GPU_a = [GlobalMemoryMb = 16000]]")
                  .toException();
        };
    String joined = String.join("", tokens);
    boolean isAmount =
        joined.matches("[\\d+*/()-]+") && (tokens.size() == 1 || !joined.matches("\\d+"));
    return isAmount
        ? new CustomResourceInventory(
            name, config.integer(RESOURCE_PREFIX + name, 0), List.of(), properties)
        : excludeOffline(
            config, new CustomResourceInventory(name, tokens.size(), tokens, properties));
  }

  private static CustomResourceInventory excludeOffline(
      Config config, CustomResourceInventory inventory) {
    return inventory.withoutDevices(
        config.getList("OFFLINE_" + RESOURCE_PREFIX + inventory.resource()));
  }

  private static ClassAd runInventoryProgram(
      Config config, String name, InventoryProgramRunner programRunner) {
    String knob = INVENTORY_PREFIX + name;
    try {
      String command = config.getString(knob).orElseThrow();
      String builtInTool = config.expand("$(LIBEXEC)/condor_gpu_discovery");
      if ((command + " ").startsWith(builtInTool + " ")) {
        return discoverGpus(
            config,
            knob,
            DelimitedLists.split(command.substring(builtInTool.length())),
            programRunner);
      }
      byte[] output = programRunner.runForOutput(ArgumentList.splitV2(command)).getBytes(UTF_8);
      ClassAd report = new AdReader(new ByteArrayInputStream(output), "its output", null).next();
      if (report == null || !report.has("Detected" + name)) {
        throw new IOException("it printed no line Detected" + name + " = ...");
      }
      return report;
    } catch (IOException | IllegalArgumentException | MacroException e) {
      throw config
          .createDiagnostic(
              knob, "the program failed: " + e.getMessage(), "run it by hand to see why")
          .toException();
    }
  }

  /**
   * Runs GPU discovery. A driver failure is only logged, so that the machine can still run other
   * jobs.
   */
  private static ClassAd discoverGpus(
      Config config, String knob, List<String> options, InventoryProgramRunner programRunner) {
    try {
      return new GpuDiscovery(options).createReport(programRunner);
    } catch (Refusal e) {
      throw config
          .createDiagnostic(knob, String.valueOf(e.getMessage()), "correct the option")
          .toException();
    } catch (IOException e) {
      System.getLogger("execute")
          .log(System.Logger.Level.WARNING, "no GPU is offered: " + e.getMessage());
      return ClassAd.EMPTY;
    }
  }

  /** The resources that have a knob with this prefix. */
  private static Set<String> listResourceNames(Config config, String prefix) {
    Set<String> names = NameLists.toCaseInsensitiveSet(List.of());
    for (String knob : config.getAssignedNames()) {
      String unqualifiedName = knob.substring(knob.lastIndexOf('.') + 1);
      if (unqualifiedName.regionMatches(true, 0, prefix, 0, prefix.length())) {
        names.add(unqualifiedName.substring(prefix.length()));
      }
    }
    names.removeIf(name ->
        name.matches("(?i)NAMES|(INVENTORY|PROPERTIES)_.*")
            || config.getString(prefix + name).isEmpty()
            || !isEnabled(config, name));
    return names;
  }

  private static boolean isEnabled(Config config, String name) {
    List<String> enabledNames = config.getList(RESOURCE_PREFIX + "NAMES");
    return enabledNames.isEmpty() || enabledNames.stream().anyMatch(name::equalsIgnoreCase);
  }
}
