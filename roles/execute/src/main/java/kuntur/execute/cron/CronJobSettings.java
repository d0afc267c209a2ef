package kuntur.execute.cron;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import kuntur.config.ArgumentList;
import kuntur.config.Config;
import kuntur.config.EnvironmentSyntax;
import kuntur.config.MacroException;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.NameLists;

/**
 * One script as the configuration describes it.
 *
 * @param timeout after which a run is killed and what it had not yet published is dropped
 * @param slotIds the only slots that it may describe; any, if there are none
 */
public record CronJobSettings(
    String name,
    Path program,
    List<String> arguments,
    Map<String, String> environment,
    Path workingDirectory,
    Mode mode,
    Duration period,
    Optional<Duration> timeout,
    String prefix,
    List<Long> slotIds,
    boolean rerunsOnReconfig,
    boolean signalsOnReconfig) {

  public enum Mode {
    PERIODIC,
    WAITFOREXIT,
    ONESHOT,
    ONDEMAND
  }

  private static final Pattern DURATION_PATTERN = Pattern.compile("(?i)(\\d{1,9})\\s*([smhd]?)");
  private static final Duration MIN_DEFAULT_TIMEOUT = Duration.ofMinutes(10);

  /** The scripts of {@code STARTD_CRON} or {@code SCHEDD_CRON}, which inherit {@code env}. */
  public static List<CronJobSettings> readAll(
      Config config, String knobPrefix, Map<String, String> env) {
    return NameLists.toCaseInsensitiveSet(config.getList(knobPrefix + "_JOBLIST")).stream()
        .map(name -> of(config, knobPrefix, name, env))
        .toList();
  }

  private static CronJobSettings of(
      Config config, String knobPrefix, String name, Map<String, String> env) {
    String knob = knobPrefix + "_" + name + "_";
    if (config.getString(knob + "EXECUTABLE").isEmpty()) {
      throw config
          .createDiagnostic(
              knobPrefix + "_JOBLIST",
              "the script " + name + " has no program",
              "set " + knob + "EXECUTABLE")
          .toException();
    }
    Mode mode = readMode(config, knob + "MODE");
    Duration period = readDuration(config, knob + "PERIOD").orElse(Duration.ZERO);
    if (mode == Mode.PERIODIC && period.isZero()) {
      throw config
          .createDiagnostic(
              knob + "EXECUTABLE",
              "a periodic script needs a period",
              "set " + knob + "PERIOD, such as 30s or 5m")
          .toException();
    }
    Optional<Duration> timeout = readDuration(config, knob + "TIMEOUT");
    if (timeout.isEmpty() && mode == Mode.PERIODIC) {
      timeout =
          Optional.of(
              config.getBoolean(knob + "KILL", false)
                  ? period
                  : Collections.max(List.of(period.multipliedBy(10), MIN_DEFAULT_TIMEOUT)));
    }
    Map<String, String> environment = new LinkedHashMap<>(env);
    environment.put(knobPrefix + "_NAME", name);
    parseKnob(config, knob + "ENV", EnvironmentSyntax::parse).ifPresent(environment::putAll);
    return new CronJobSettings(
        name,
        config.getPath(knob + "EXECUTABLE"),
        parseKnob(config, knob + "ARGS", text -> ArgumentList.parse(text).arguments())
            .orElse(List.of()),
        environment,
        config.getString(knob + "CWD").isPresent()
            ? config.getPath(knob + "CWD")
            : config.getPath("LOG"),
        mode,
        period,
        timeout.filter(Duration::isPositive),
        config.getString(knob + "PREFIX").orElse(""),
        parseKnob(
                config,
                knob + "SLOTS",
                text -> DelimitedLists.split(text).stream().map(Long::valueOf).toList())
            .orElse(List.of()),
        config.getBoolean(knob + "RECONFIG_RERUN", false),
        config.getBoolean(knob + "RECONFIG", false));
  }

  private static <T> Optional<T> parseKnob(Config config, String knob, Function<String, T> parser) {
    try {
      return config.getString(knob).map(parser);
    } catch (MacroException | NumberFormatException e) {
      throw config
          .createDiagnostic(
              knob,
              "this value cannot be read: " + e.getMessage(),
              "see docs/policy.md for its form")
          .toException();
    }
  }

  private static Mode readMode(Config config, String knob) {
    String text = config.getString(knob).orElse("Periodic");
    return Stream.of(Mode.values())
        .filter(mode -> mode.name().equalsIgnoreCase(text))
        .findAny()
        .orElseThrow(() ->
            config
                .createDiagnostic(
                    knob,
                    "\"" + text + "\" is not a mode",
                    "use Periodic, WaitForExit, OneShot or OnDemand")
                .toException());
  }

  private static Optional<Duration> readDuration(Config config, String knob) {
    return config
        .getString(knob)
        .map(text -> {
          var matcher = DURATION_PATTERN.matcher(text);
          if (!matcher.matches()) {
            throw config
                .createDiagnostic(
                    knob,
                    "\"" + text + "\" is not a duration",
                    "write a value such as 30s, 5m or 2h")
                .toException();
          }
          long unitSeconds =
              Map.of("m", 60L, "h", 3600L, "d", 86_400L)
                  .getOrDefault(matcher.group(2).toLowerCase(Locale.ROOT), 1L);
          return Duration.ofSeconds(Long.parseLong(matcher.group(1)) * unitSeconds);
        });
  }
}
