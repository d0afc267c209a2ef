package kuntur.execute.process;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.syntax.DelimitedLists;
import kuntur.execute.ExecuteRole;
import kuntur.os.DirectoryTrees;

/** This machine's load, its users' idle time, and the time of day. */
public final class MachineSensors implements ExecuteRole.Sensors {
  private final List<Path> consoles;
  private final Instant startTime = Instant.now();

  /** {@code consoleDevices} are names under {@code /dev}. */
  public MachineSensors(List<String> consoleDevices) {
    consoles = consoleDevices.stream().map(name -> Path.of("/dev").resolve(name)).toList();
  }

  @Override
  public ClassAd readSample(DoubleSupplier jobLoadSupplier) {
    double jobLoad = jobLoadSupplier.getAsDouble();
    ZonedDateTime now = ZonedDateTime.now(ZoneId.systemDefault());
    double totalLoad = readLoadAverage();
    long consoleIdle = getIdleSeconds(consoles, now.toInstant());
    return ClassAd.builder()
        .set(MachineAttributes.TOTAL_LOAD_AVG, totalLoad)
        .set(MachineAttributes.TOTAL_CONDOR_LOAD_AVG, Math.min(totalLoad, jobLoad))
        .set(MachineAttributes.LOAD_AVG, Math.round(Math.max(0, totalLoad - jobLoad) * 100) / 100.0)
        .set(MachineAttributes.CONDOR_LOAD_AVG, 0.0)
        .set(MachineAttributes.CONSOLE_IDLE, consoleIdle)
        .set(
            MachineAttributes.KEYBOARD_IDLE,
            Math.min(consoleIdle, getIdleSeconds(listTerminals(), now.toInstant())))
        .set(MachineAttributes.CLOCK_MIN, now.getHour() * 60L + now.getMinute())
        .set(MachineAttributes.CLOCK_DAY, now.getDayOfWeek().getValue() % 7)
        .build();
  }

  private static double readLoadAverage() {
    try {
      return Double.parseDouble(
          DelimitedLists.split(Files.readString(Path.of("/proc/loadavg"))).getFirst());
    } catch (IOException _) {
      return 0;
    }
  }

  private static List<Path> listTerminals() {
    List<Path> terminals = new ArrayList<>();
    IntStream.rangeClosed(1, 6).forEach(number -> terminals.add(Path.of("/dev/tty" + number)));
    try {
      DirectoryTrees.listEntries(Path.of("/dev/pts")).stream()
          .filter(path -> !path.endsWith("ptmx"))
          .forEach(terminals::add);
    } catch (IOException _) {
      // A container may have none.
    }
    return terminals;
  }

  /** Linux notes the time of a terminal's last input as that of its last access. */
  private long getIdleSeconds(List<Path> devices, Instant now) {
    Instant lastInputTime = null;
    for (Path device : devices) {
      try {
        Instant accessTime =
            Files.readAttributes(device, BasicFileAttributes.class).lastAccessTime().toInstant();
        lastInputTime =
            lastInputTime == null || accessTime.isAfter(lastInputTime) ? accessTime : lastInputTime;
      } catch (IOException _) {
        // Not every machine has every device.
      }
    }
    return Math.max(
        0, Duration.between(requireNonNullElse(lastInputTime, startTime), now).toSeconds());
  }
}
