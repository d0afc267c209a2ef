package kuntur.execute.process;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.classad.format.StoredForm;
import kuntur.execute.attempt.JobRunner;
import kuntur.os.Directory;
import kuntur.os.FileStatus;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.os.UnixAccount;
import kuntur.pool.AdLists;
import kuntur.pool.messaging.AttemptResult;

/**
 * What is needed to deliver a finished job's outputs after a restart. It is a file beside the
 * sandbox, where the job cannot change it.
 *
 * <p>At first neither it nor the sandbox is forced to disk, so it is valid only until the machine
 * reboots. {@link #makeDurable} removes that limit, for a job whose delivery has failed.
 *
 * @param inputVersions by name, the {@link FileStatus#getVersion} of each top-level input
 */
public record SandboxManifest(
    JobRunner.Assignment assignment,
    AttemptResult result,
    SandboxManifest.Selection selection,
    Map<String, String> inputVersions) {
  // The attribute names of the stored form.
  private static final String FORMAT_VERSION_FIELD = "FormatVersion";
  private static final String BOOT_ID_FIELD = "BootId";
  private static final String QUEUE_FIELD = "Queue";
  private static final String ATTEMPT_FIELD = "Attempt";
  private static final String JOB_FIELD = "Job";
  private static final String SLOT_FIELD = "Slot";
  private static final String RESULT_FIELD = "Result";
  private static final String SELECTION_FIELD = "Selection";
  private static final String INPUTS_FIELD = "Inputs";

  /** Which files are sent to the queue. */
  public enum Selection {
    OUTPUTS,
    STREAMS,
    /** The end of each stream, for a job that a policy has stopped. */
    STREAM_TAILS
  }

  private static final String VOLATILE_SUFFIX = ".result";
  private static final String DURABLE_SUFFIX = ".retained";
  private static final int FORMAT_VERSION = 1;
  private static final String BOOT_ID = readBootId();

  void write(Sandbox sandbox) throws IOException {
    List<Expr> inputs = new ArrayList<>();
    inputVersions.forEach(
        (name, version) -> inputs.add(AdLists.fromStrings(List.of(name, version))));
    ClassAd ad =
        ClassAd.builder()
            .set(FORMAT_VERSION_FIELD, FORMAT_VERSION)
            .set(BOOT_ID_FIELD, BOOT_ID)
            .set(QUEUE_FIELD, assignment.queue())
            .set(ATTEMPT_FIELD, assignment.attempt())
            .set(JOB_FIELD, new Expr.AdExpr(assignment.job().toUnchained()))
            .set(SLOT_FIELD, new Expr.AdExpr(assignment.slot().toUnchained()))
            .set(RESULT_FIELD, new Expr.AdExpr(result.toAd()))
            .set(SELECTION_FIELD, selection.name())
            .set(INPUTS_FIELD, new Expr.ListExpr(inputs))
            .build();
    byte[] bytes = StoredForm.encode(ad);
    UnixAccount.PROCESS_ACCOUNT.run(() -> {
      try (Directory parent = openParent(sandbox);
          OpenFile file =
              parent.openOrCreate(
                  getName(sandbox) + VOLATILE_SUFFIX,
                  Directory.WriteMode.TRUNCATE_AND_APPEND,
                  0600)) {
        file.write(bytes);
      }
    });
  }

  /** Returns the manifest of {@code sandbox}, if it has a valid one. */
  public static Optional<SandboxManifest> read(Sandbox sandbox) throws IOException {
    try (Directory parent = openParent(sandbox)) {
      for (String suffix : List.of(DURABLE_SUFFIX, VOLATILE_SUFFIX)) {
        if (parent.findEntryStatus(getName(sandbox) + suffix).isPresent()) {
          try (OpenFile file = parent.openForReading(getName(sandbox) + suffix)) {
            return parse(file.readRange(0, (int) file.readSize()), suffix.equals(DURABLE_SUFFIX));
          }
        }
      }
      return Optional.empty();
    }
  }

  private static Optional<SandboxManifest> parse(byte[] bytes, boolean isDurable) {
    ClassAd ad;
    try {
      ad = new StoredForm().decode(bytes);
    } catch (SyntaxException _) {
      // A crash has interrupted the write.
      return Optional.empty();
    }
    if (ad.getLong(FORMAT_VERSION_FIELD, 0) != FORMAT_VERSION
        || !ad.has(INPUTS_FIELD)
        || !(isDurable || ad.getString(BOOT_ID_FIELD, "").equals(BOOT_ID))) {
      return Optional.empty();
    }
    Map<String, String> inputVersions = new HashMap<>();
    for (List<String> input : AdLists.getStringRows(ad, INPUTS_FIELD)) {
      inputVersions.put(input.get(0), input.get(1));
    }
    return Optional.of(
        new SandboxManifest(
            new JobRunner.Assignment(
                ad.getString(QUEUE_FIELD, ""),
                ad.getString(ATTEMPT_FIELD, ""),
                AdLists.getAd(ad, JOB_FIELD),
                AdLists.getAd(ad, SLOT_FIELD)),
            AttemptResult.fromAd(AdLists.getAd(ad, RESULT_FIELD)),
            Selection.valueOf(ad.getString(SELECTION_FIELD, "")),
            inputVersions));
  }

  /** Forces the sandbox and its manifest to disk, and then marks the manifest as durable. */
  static void makeDurable(Sandbox sandbox) throws IOException {
    UnixAccount.PROCESS_ACCOUNT.run(() -> {
      try (Directory parent = openParent(sandbox)) {
        if (parent.findEntryStatus(getName(sandbox) + VOLATILE_SUFFIX).isPresent()) {
          parent.syncFileSystem();
          parent.rename(getName(sandbox) + VOLATILE_SUFFIX, getName(sandbox) + DURABLE_SUFFIX);
          parent.sync();
        }
      }
    });
  }

  /** Call it before deleting the sandbox, so that no manifest describes a partial one. */
  static void delete(Sandbox sandbox) throws IOException {
    UnixAccount.PROCESS_ACCOUNT.run(() -> {
      try (Directory parent = openParent(sandbox)) {
        parent.deleteIfExists(getName(sandbox) + VOLATILE_SUFFIX);
        parent.deleteIfExists(getName(sandbox) + DURABLE_SUFFIX);
      }
    });
  }

  private static Directory openParent(Sandbox sandbox) throws OsException {
    return Directory.open(requireNonNull(sandbox.path().getParent()));
  }

  private static String getName(Sandbox sandbox) {
    return sandbox.path().getFileName().toString();
  }

  private static String readBootId() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
