package kuntur.queue.store;

import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import kuntur.classad.ClassAd;
import kuntur.pool.JobId;

/** Reads the history a page at a time, so that a slow client never holds a transaction open. */
final class HistoryReader {
  private static final int PAGE_ROWS = 500;

  private record Row(long number, long job, ByteBuffer ad) {}

  private final Connection connection;
  private final HistoryQuery query;
  private final String kindCondition;

  HistoryReader(Connection connection, HistoryQuery query) {
    this.connection = connection;
    this.query = query;
    kindCondition =
        "(kind & "
            + (query.isPerAttempt() ? QueueSchema.ENDS_ATTEMPT : QueueSchema.ENDS_JOB)
            + ") <> 0";
  }

  void readRecords(Predicate<ClassAd> reader) throws SQLException {
    String select = "SELECT number, job, ad FROM history WHERE ";
    String pageCondition =
        query.isOldestFirst() ? "number > ? ORDER BY number" : "number < ? ORDER BY number DESC";
    boolean isFullScan = query.ids().isEmpty();
    try (JobRowCodec jobs = new JobRowCodec(connection);
        PreparedStatement statement =
            connection.prepareStatement(
                select
                    + (isFullScan
                        ? kindCondition + " AND " + pageCondition + " LIMIT " + PAGE_ROWS
                        : "number = ?"))) {
      Iterator<Long> numbers = findRowNumbers().iterator();
      long lastRowNumber = query.isOldestFirst() ? 0 : Long.MAX_VALUE;
      while (isFullScan || numbers.hasNext()) {
        List<Row> rows = fetchRows(statement, isFullScan ? lastRowNumber : numbers.next());
        if (isFullScan && rows.isEmpty()) {
          return;
        }
        for (Row row : rows) {
          lastRowNumber = row.number();
          if (jobs.decodeJob(row.job(), row.ad().array()).filter(reader.negate()).isPresent()) {
            return;
          }
        }
      }
    }
  }

  private NavigableSet<Long> findRowNumbers() throws SQLException {
    NavigableSet<Long> numbers = new TreeSet<>();
    try (PreparedStatement statement =
        connection.prepareStatement(
            "SELECT number FROM history WHERE job BETWEEN ? AND ? AND " + kindCondition)) {
      for (JobId id : query.ids()) {
        statement.setLong(
            1, QueueSchema.toJobKey(id.isCluster() ? new JobId(id.cluster(), 0) : id));
        statement.setLong(
            2,
            QueueSchema.toJobKey(id.isCluster() ? new JobId(id.cluster(), Integer.MAX_VALUE) : id));
        try (ResultSet row = statement.executeQuery()) {
          while (row.next()) {
            numbers.add(row.getLong(1));
          }
        }
      }
    }
    return query.isOldestFirst() ? numbers : numbers.descendingSet();
  }

  private static List<Row> fetchRows(PreparedStatement statement, long parameter)
      throws SQLException {
    List<Row> rows = new ArrayList<>();
    statement.setLong(1, parameter);
    try (ResultSet row = statement.executeQuery()) {
      while (row.next()) {
        rows.add(new Row(row.getLong(1), row.getLong(2), ByteBuffer.wrap(row.getBytes(3))));
      }
    }
    return rows;
  }
}
