/**
 * The database that stores the roles' state: {@link SqliteDatabase}, or {@link PostgresConnector}
 * behind a {@link LeaderElection}, which allows one writer at a time. Start reading at {@link
 * TransactionRunner}.
 */
@NullMarked
package kuntur.jdbc;

import org.jspecify.annotations.NullMarked;
