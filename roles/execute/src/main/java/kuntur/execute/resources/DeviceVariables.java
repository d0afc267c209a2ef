package kuntur.execute.resources;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.slot.ConsumptionPolicy;

/** The environment variables that tell a job which devices are its own. */
public final class DeviceVariables {
  private static final String KNOB_PREFIX = "ENVIRONMENT_FOR_Assigned";
  private static final Pattern VARIABLE_PATTERN =
      Pattern.compile("(\\w+)(?:=(\\W)(.*?)\\2(.*?)\\2)?");
  private static final List<Variable> GPU_VARIABLES =
      List.of(
          new Variable("CUDA_VISIBLE_DEVICES", Pattern.compile("^CUDA"), "", "-1"),
          new Variable("GPU_DEVICE_ORDINAL", Pattern.compile("^(CUDA|OCL)"), "", "-1"));

  private record Variable(
      String name, Pattern pattern, String replacement, String unassignedValue) {
    String formatValue(List<String> ids) {
      String quoted = java.util.regex.Matcher.quoteReplacement(replacement);
      return ids.isEmpty()
          ? unassignedValue
          : ids.stream()
              .map(id -> pattern.matcher(id).replaceFirst(quoted))
              .collect(Collectors.joining(","));
    }
  }

  private final Map<String, List<Variable>> variablesByResource =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public DeviceVariables(Config config) {
    variablesByResource.put("GPUs", GPU_VARIABLES);
    for (String knob : config.getAssignedNames()) {
      String unqualifiedName = knob.substring(knob.lastIndexOf('.') + 1);
      if (unqualifiedName.regionMatches(true, 0, KNOB_PREFIX, 0, KNOB_PREFIX.length())) {
        String resource = unqualifiedName.substring(KNOB_PREFIX.length());
        String unassignedValue =
            config
                .getString("ENVIRONMENT_VALUE_FOR_UnAssigned" + resource)
                .orElse(resource.equalsIgnoreCase("GPUs") ? "-1" : "");
        variablesByResource.put(
            resource,
            Arrays.stream(config.getString(unqualifiedName).orElse("").split("\\s+", -1))
                .filter(token -> !token.isEmpty())
                .map(token -> parseVariable(config, unqualifiedName, token, unassignedValue))
                .toList());
      }
    }
  }

  private static Variable parseVariable(
      Config config, String knob, String token, String unassignedValue) {
    var matcher = VARIABLE_PATTERN.matcher(token);
    try {
      if (matcher.matches()) {
        String defaultPattern = matcher.group(1).equals("CUDA_VISIBLE_DEVICES") ? "^CUDA" : "";
        Pattern pattern = Pattern.compile(requireNonNullElse(matcher.group(3), defaultPattern));
        return new Variable(
            matcher.group(1), pattern, requireNonNullElse(matcher.group(4), ""), unassignedValue);
      }
    } catch (IllegalArgumentException _) {
      // A bad pattern is reported like any other bad form.
    }
    throw config
        .createDiagnostic(
            knob, "\"" + token + "\" cannot be read", "write NAME or NAME=/pattern/replacement/")
        .toException();
  }

  public Map<String, String> buildEnvironment(ClassAd slot) {
    Map<String, String> env = new LinkedHashMap<>();
    for (String resource : ConsumptionPolicy.getResourceNames(slot)) {
      List<String> ids = DelimitedLists.split(slot.getString("Assigned" + resource, ""));
      if (!ids.isEmpty()) {
        env.put("_CONDOR_Assigned" + resource, String.join(",", ids));
      }
      // A job that was assigned none of the machine's devices must not see all of them.
      boolean hasNoneAssigned =
          slot.getLong("Total" + resource, 0) > 0 && slot.getLong(resource, 0) == 0;
      if (!ids.isEmpty() || hasNoneAssigned) {
        variablesByResource
            .getOrDefault(resource, List.of())
            .forEach(variable -> env.put(variable.name(), variable.formatValue(ids)));
      }
    }
    return env;
  }
}
