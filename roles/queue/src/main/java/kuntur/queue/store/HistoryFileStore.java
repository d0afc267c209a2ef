package kuntur.queue.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.format.AttributeLines;
import kuntur.os.DirectoryTrees;
import kuntur.os.OsException;
import kuntur.pool.CallerIdentity;
import kuntur.pool.JobId;
import org.jspecify.annotations.Nullable;

/**
 * A store that also writes ended jobs to a text file, which HTCondor's own {@code condor_history}
 * reads without querying the queue. The database is authoritative; after a crash the missing
 * records are appended to the file.
 */
public final class HistoryFileStore implements QueueStore {
  /**
   * The file's path and retention limits.
   *
   * @param isShared whether other accounts read it, in which case jobs' private attributes are
   *     omitted
   * @param isPerAttempt whether it has a record for each attempt, rather than for each job
   */
  public record Settings(
      Path file, long maxBytes, int maxRotatedFiles, boolean isShared, boolean isPerAttempt) {}

  private static final System.Logger LOG = System.getLogger("queue");
  private static final CallerIdentity ANONYMOUS_CALLER = new CallerIdentity("", false);
  private static final Pattern BANNER =
      Pattern.compile("(?s).*\n\\*\\*\\* (?:Offset = \\d+|EPOCH) (ClusterId[^O\n]*) Owner[^\n]*\n");
  private static final int MIN_RECORD_BYTES = 1024;
  private static final int TAIL_BYTES = 1 << 20;

  private final QueueStore delegate;
  private final Settings settings;
  private @Nullable HistoryRotation rotation;
  private boolean isFailing;

  public HistoryFileStore(QueueStore delegate, Settings settings) {
    this.delegate = delegate;
    this.settings = settings;
  }

  @Override
  public Contents open() throws IOException {
    Contents contents = delegate.open();
    try {
      appendRecords(findMissingRecords().reversed());
    } catch (IOException e) {
      logFailure(e);
    }
    return contents;
  }

  /** Returns the store's records that the files lack, newest first. */
  private List<ClassAd> findMissingRecords() throws IOException {
    Path newestFile = getRotation().getNewestFile();
    long modifiedSeconds = newestFile.toFile().lastModified() / 1000;
    Optional<String> lastRecordKey = trimToLastRecord(newestFile);
    List<ClassAd> missing = new ArrayList<>();
    AtomicBoolean hasFoundLast = new AtomicBoolean();
    delegate.readHistory(
        new HistoryQuery(List.of(), settings.isPerAttempt(), false),
        job -> {
          hasFoundLast.set(lastRecordKey.equals(Optional.of(formatRecordKey(job))));
          return !hasFoundLast.get()
              && missing.add(job)
              && missing.size() < settings.maxBytes() / MIN_RECORD_BYTES;
        });
    if (lastRecordKey.isPresent() && !hasFoundLast.get()) {
      // After a restore the file is ahead of the store, and must not get the old records again.
      missing.removeIf(job ->
          job.getLong(JobAttributes.ENTERED_CURRENT_STATUS, Long.MAX_VALUE) <= modifiedSeconds);
    }
    return missing;
  }

  /** Created on first use, so that a failure to read the directory is retried. */
  private HistoryRotation getRotation() throws IOException {
    if (rotation == null) {
      rotation = new HistoryRotation(settings.file(), settings.maxRotatedFiles());
    }
    return rotation;
  }

  private static Optional<String> trimToLastRecord(Path path) throws IOException {
    if (!Files.exists(path)) {
      return Optional.empty();
    }
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      long start = Math.max(0, file.size() - TAIL_BYTES);
      java.util.regex.Matcher banner =
          BANNER.matcher(
              new String(Channels.newInputStream(file.position(start)).readAllBytes(), ISO_8859_1));
      if (!banner.lookingAt()) {
        return Optional.empty();
      }
      file.truncate(start + banner.end());
      return Optional.of(banner.group(1));
    }
  }

  @Override
  public void commit(WriteBatch batch) throws IOException {
    delegate.commit(batch);
    List<ClassAd> ended =
        batch.history().stream()
            .filter(settings.isPerAttempt() ? HistoryRecord::endsAttempt : HistoryRecord::endsJob)
            .map(HistoryRecord::job)
            .toList();
    // Earlier records are skipped, since rotation would delete them immediately.
    long retainedCount =
        Math.min(
            ended.size(),
            (settings.maxRotatedFiles() + 1L) * (settings.maxBytes() / MIN_RECORD_BYTES + 1));
    try {
      appendRecords(ended.subList(ended.size() - (int) retainedCount, ended.size()));
    } catch (IOException e) {
      logFailure(e);
    }
  }

  private void appendRecords(List<ClassAd> jobs) throws IOException {
    for (Iterator<ClassAd> remaining = jobs.iterator(); remaining.hasNext(); ) {
      if (getRotation().getActiveFile().toFile().length() >= settings.maxBytes()) {
        getRotation().rotate();
      }
      try (FileChannel file =
          FileChannel.open(
              getRotation().getActiveFile(),
              Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND),
              PosixFilePermissions.asFileAttribute(
                  DirectoryTrees.toPermissions(settings.isShared() ? 0644 : 0600)))) {
        long size = file.size();
        ByteArrayOutputStream records = new ByteArrayOutputStream();
        do {
          records.writeBytes(formatRecord(remaining.next(), size + records.size()));
        } while (remaining.hasNext()
            && size + records.size() < settings.maxBytes()
            && records.size() < TAIL_BYTES);
        records.writeTo(Channels.newOutputStream(file));
      }
      isFailing = false;
    }
  }

  private byte[] formatRecord(ClassAd job, long offset) {
    StringBuilder text = new StringBuilder(4 * MIN_RECORD_BYTES);
    text.append(offset == 0 ? HistoryRotation.OWNERSHIP_LINE : "");
    AttributeLines.append(settings.isShared() ? ANONYMOUS_CALLER.redactJob(job) : job, text);
    text.append(settings.isPerAttempt() ? "*** EPOCH " : "*** Offset = " + offset + " ")
        .append(formatRecordKey(job));
    String owner = job.getString(JobAttributes.OWNER, "");
    text.append(
        settings.isPerAttempt()
            ? " Owner=\""
                + owner
                + "\" CurrentTime="
                + job.getLong(JobAttributes.ENTERED_CURRENT_STATUS, 0)
                + "\n"
            : " Owner = \""
                + owner
                + "\" CompletionDate = "
                + job.getLong(JobAttributes.COMPLETION_DATE, 0)
                + "\n");
    return Bytes.encode(text.toString());
  }

  /** Returns the part of a record's banner line that identifies the record. */
  private String formatRecordKey(ClassAd job) {
    JobId id = JobId.of(job);
    return settings.isPerAttempt()
        ? "ClusterId="
            + id.cluster()
            + " ProcId="
            + id.proc()
            + " RunInstanceId="
            + (job.getLong(JobAttributes.NUM_SHADOW_STARTS, 1) - 1)
        : "ClusterId = " + id.cluster() + " ProcId = " + id.proc();
  }

  private void logFailure(IOException exception) {
    if (!isFailing) {
      LOG.log(
          System.Logger.Level.WARNING,
          "HTCondor's own condor_history will miss jobs: "
              + OsException.of(settings.file().toString(), exception).getMessage());
    }
    isFailing = true;
  }

  @Override
  public Optional<String> findOutage() {
    return delegate.findOutage();
  }

  @Override
  public void readHistory(HistoryQuery query, Predicate<ClassAd> reader) throws IOException {
    delegate.readHistory(query, reader);
  }

  @Override
  public void close() throws IOException {
    delegate.close();
  }
}
