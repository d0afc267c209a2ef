package kuntur.manager;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.classad.format.StoredForm;
import kuntur.jdbc.Database;
import kuntur.jdbc.SchemaMigrations;
import kuntur.jdbc.TransactionRunner;
import kuntur.pool.DatabaseOutageErrors;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** Stores the manager's records in one SQL table, writing on a dedicated thread. */
public final class SqlManagerStore implements ManagerStore, Closeable {
  public static final SchemaMigrations SCHEMA =
      new SchemaMigrations(
          "manager",
          List.of(
              "CREATE TABLE records (kind TEXT NOT NULL, name TEXT NOT NULL, ad BYTEA NOT NULL, PRIMARY KEY (kind, name))"));

  /** At three bytes a character, this is within PostgreSQL's limit for an index entry. */
  private static final int MAX_NAME_LENGTH = 800;

  /**
   * Appended to the kind of a row whose key is the SHA-256 of the name, so that it cannot collide
   * with a plain name. The name itself is the row's {@code RecordName}.
   */
  private static final String HASHED_KIND_SUFFIX = "/sha256";

  private static final Duration OUTAGE_RETRY_DELAY = Duration.ofSeconds(1);
  private static final Duration ERROR_RETRY_DELAY = Duration.ofSeconds(30);

  private final Database database;
  private final TransactionRunner transactions;

  /** The records, by type and name, that are unwritten because of a database outage or error. */
  private final Map<List<String>, ClassAd> pendingWrites = new HashMap<>();

  private final Map<String, Map<String, ClassAd>> initialRecords = new HashMap<>();
  private final ExecutorService executor =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("records").daemon().factory());

  private boolean isRetryScheduled;

  public SqlManagerStore(Database database) throws IOException {
    this.database = database;
    transactions = new TransactionRunner(database, SCHEMA);
    transactions.runTransaction(this::loadRecords);
  }

  private boolean loadRecords(Connection connection) throws SQLException {
    StoredForm form = new StoredForm();
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT kind, name, ad FROM records")) {
      while (row.next()) {
        String type = row.getString(1);
        String name = row.getString(2);
        ClassAd ad = form.decode(row.getBytes(3));
        if (type.endsWith(HASHED_KIND_SUFFIX)) {
          type = type.substring(0, type.length() - HASHED_KIND_SUFFIX.length());
          name = ad.getString(DaemonAttributes.RECORD_NAME, "");
          ad = ad.without(DaemonAttributes.RECORD_NAME);
        }
        initialRecords.computeIfAbsent(type, _ -> new TreeMap<>()).put(name, ad);
      }
      return true;
    }
  }

  @Override
  public Map<String, ClassAd> getInitialRecords(String type) {
    return initialRecords.getOrDefault(type, Map.of());
  }

  @Override
  public CompletableFuture<Void> saveRecords(String type, Map<String, ClassAd> changed) {
    return CompletableFuture.runAsync(() -> writeRecords(type, changed), executor);
  }

  private void writeRecords(String type, Map<String, ClassAd> changed) {
    changed.forEach((name, ad) -> {
      if (isValidKey(name)) {
        pendingWrites.put(List.of(type, name), ad);
      } else {
        pendingWrites.put(
            List.of(type + HASHED_KIND_SUFFIX, hashName(name)),
            ad.isEmpty() ? ad : ad.with(DaemonAttributes.RECORD_NAME, name));
      }
    });
    Optional<String> outage = database.findOutage();
    if (outage.isPresent()) {
      scheduleRetry(OUTAGE_RETRY_DELAY);
      throw DatabaseOutageErrors.createRefusal(outage.get(), "The change holds, and is saved");
    }
    try {
      transactions.runTransaction(_ -> {
        for (Map.Entry<List<String>, ClassAd> entry : pendingWrites.entrySet()) {
          List<String> key = entry.getKey();
          if (entry.getValue().isEmpty()) {
            transactions.addToBatch(
                "DELETE FROM records WHERE kind = ? AND name = ?", key.getFirst(), key.getLast());
          } else {
            transactions.addToBatch(
                "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (kind, name) DO UPDATE SET ad = excluded.ad",
                key.getFirst(),
                key.getLast(),
                StoredForm.encode(entry.getValue()));
          }
        }
        return true;
      });
      pendingWrites.clear();
    } catch (IOException e) {
      boolean isOutage =
          e.getCause() instanceof SQLException sqlException
              && database.isConnectionFailure(sqlException);
      scheduleRetry(isOutage ? OUTAGE_RETRY_DELAY : ERROR_RETRY_DELAY);
      String message = "cannot write " + e.getMessage();
      System.getLogger("manager").log(System.Logger.Level.ERROR, message);
      throw new Refusal(ErrorCode.UNAVAILABLE, message, e);
    }
  }

  /** Whether both databases store {@code name} unchanged in a primary key. Users choose names. */
  private static boolean isValidKey(String name) {
    return name.length() <= MAX_NAME_LENGTH
        && name.indexOf(0) < 0
        && UTF_8.newEncoder().canEncode(name);
  }

  private static String hashName(String name) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(Bytes.encode(name)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("the JDK lacks SHA-256", e);
    }
  }

  private void scheduleRetry(Duration delay) {
    if (!isRetryScheduled && !pendingWrites.isEmpty()) {
      isRetryScheduled = true;
      var _ =
          CompletableFuture.runAsync(
              () -> {
                isRetryScheduled = false;
                writeRecords("", Map.of());
              },
              CompletableFuture.delayedExecutor(delay.toSeconds(), TimeUnit.SECONDS, executor));
    }
  }

  @Override
  public void close() {
    executor.close();
    transactions.close();
  }
}
