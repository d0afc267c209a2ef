package kuntur.execute.process;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.Config;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.OsException;
import kuntur.os.PrivateMounts;
import kuntur.os.UnixAccount;
import kuntur.pool.HoldOrEvictReason;

/**
 * The directories of which each job gets a private copy.
 *
 * @param directories evaluates, in the job's ad, to a string that lists paths
 * @param poolPaths the paths that must stay visible so that a job can run Kuntur's tools
 */
record MountSettings(Expr directories, boolean hasPrivateSharedMemory, List<Path> poolPaths) {

  static MountSettings from(Config config) {
    String text = config.getString(MachineAttributes.MOUNT_UNDER_SCRATCH).orElse("");
    Optional<Expr> expression =
        text.startsWith("/")
            ? Optional.empty()
            : config.expression(MachineAttributes.MOUNT_UNDER_SCRATCH);
    return new MountSettings(
        expression.orElseGet(() ->
            requireNonNull(
                ClassAd.EMPTY
                    .with(MachineAttributes.MOUNT_UNDER_SCRATCH, text)
                    .lookup(MachineAttributes.MOUNT_UNDER_SCRATCH))),
        config.getBoolean("MOUNT_PRIVATE_DEV_SHM"),
        Stream.of(
                config.getFiles().stream(),
                Stream.of("RELEASE_DIR", "RUN").flatMap(knob -> config.getString(knob).stream()),
                Stream.of(System.getProperty("java.home", "")))
            .flatMap(names -> names)
            .map(Path::of)
            .filter(Path::isAbsolute)
            .toList());
  }

  /**
   * Returns whether this process can create private mounts for jobs. Logs the cause if it cannot.
   */
  static boolean probeSupport() {
    String cause = "root did not start the pool";
    if (UnixAccount.canImpersonate()) {
      try {
        PrivateMounts.requireSupported();
        return true;
      } catch (OsException e) {
        cause = "the pool lacks CAP_SYS_ADMIN: " + e.getMessage();
      }
    }
    ProcessRunner.LOG.log(
        UnixAccount.canImpersonate() ? System.Logger.Level.WARNING : System.Logger.Level.INFO,
        "jobs share /tmp, /var/tmp and /dev/shm, and MOUNT_UNDER_SCRATCH has no effect, because "
            + cause);
    return false;
  }

  List<Path> evaluateDirectories(ClassAd job) throws JobSetupException {
    Value value =
        job.toBuilder()
            .set(MachineAttributes.MOUNT_UNDER_SCRATCH, directories)
            .build()
            .evaluate(MachineAttributes.MOUNT_UNDER_SCRATCH);
    List<Path> paths = new ArrayList<>();
    value
        .asString()
        .ifPresent(list -> DelimitedLists.split(list).forEach(name -> paths.add(Path.of(name))));
    boolean isValid = value.asString().isPresent() || value.equals(Value.of(false));
    if (!isValid || !paths.stream().allMatch(Path::isAbsolute)) {
      throw new JobSetupException(
          new HoldOrEvictReason(
              HoldOrEvictReason.FAILED_TO_CREATE_PROCESS,
              OsException.EINVAL,
              "This machine's %s evaluates to %s for the job, which is not a string of absolute paths"
                  .formatted(MachineAttributes.MOUNT_UNDER_SCRATCH, value)));
    }
    if (hasPrivateSharedMemory) {
      paths.add(Path.of("/dev/shm"));
    }
    return paths;
  }
}
