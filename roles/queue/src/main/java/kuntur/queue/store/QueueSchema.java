package kuntur.queue.store;

import java.util.List;
import kuntur.pool.JobId;

/** The numbered migrations of the queue's tables. */
final class QueueSchema {
  static final List<String> MIGRATIONS =
      List.of(
          """
          CREATE TABLE queue (epoch BIGINT NOT NULL, next_cluster INTEGER NOT NULL);
          INSERT INTO queue VALUES (0, 1);
          CREATE TABLE clusters (id INTEGER PRIMARY KEY, ad BYTEA NOT NULL);
          CREATE TABLE jobs (id LONG_KEY, ad BYTEA NOT NULL);
          CREATE TABLE history (
            number LONG_KEY, job BIGINT NOT NULL, kind INTEGER NOT NULL, ad BYTEA NOT NULL);
          CREATE INDEX history_by_job ON history (job);
          CREATE TABLE outbox (id LONG_KEY, delivery BYTEA NOT NULL);
          CREATE TABLE log_cursors (
            lane TEXT NOT NULL, log TEXT NOT NULL, inode BIGINT NOT NULL, reached BIGINT NOT NULL,
            PRIMARY KEY (lane, log))
          """,
          // A path may be longer than PostgreSQL's keys, and need not be text.
          """
          DROP TABLE log_cursors;
          CREATE TABLE log_cursors (
            digest TEXT PRIMARY KEY, lane BYTEA NOT NULL, log BYTEA NOT NULL,
            inode BIGINT NOT NULL, reached BIGINT NOT NULL)
          """,
          "ALTER TABLE outbox ADD COLUMN format INTEGER NOT NULL DEFAULT 1");

  /** Bits of a history row's kind. */
  static final int ENDS_ATTEMPT = 1;

  static final int ENDS_JOB = 2;

  private QueueSchema() {}

  /** A job's key, which sorts as its id does. */
  static long toJobKey(JobId id) {
    return (long) id.cluster() << Integer.SIZE | id.proc();
  }

  static int toClusterId(long jobKey) {
    return (int) (jobKey >> Integer.SIZE);
  }
}
