package kuntur.pilots;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The parameters that a backend needs to start one pilot. */
public record PilotLaunchRequest(
    PilotName name, PilotType type, String managerAddress, String token) {
  public static final String TOKEN_VARIABLE = "KUNTUR_PILOT_TOKEN";
  public static final String CONFIG_VARIABLE = "KUNTUR_PILOT_CONFIG";

  /** Returns the pilot's command line, which contains no secret. */
  public List<String> getCommand() {
    PilotLifetimePolicy.PilotLifetimeLimits limits = type.lifetimeLimits();
    return List.of(
        type.provider().program(),
        "pilot",
        "-idle",
        limits.idleTimeout().toSeconds() + "s",
        "-lifetime",
        limits.lifetime().toSeconds() + "s",
        "-retire",
        limits.retirementTime().toSeconds() + "s",
        managerAddress,
        name.toMachineName());
  }

  /**
   * Returns the environment variables that the command needs, which must not be visible to other
   * users.
   */
  public Map<String, String> getSecretEnvironment() {
    return new TreeMap<>(Map.of(TOKEN_VARIABLE, token, CONFIG_VARIABLE, type.configuration()));
  }

  @Override
  public String toString() {
    return "the launch request for " + name;
  }
}
