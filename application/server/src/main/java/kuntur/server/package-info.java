/**
 * Builds one process from the roles that {@code DAEMON_LIST} names, and starts its servers. Start
 * reading at {@link MasterDaemon}.
 */
@NullMarked
package kuntur.server;

import org.jspecify.annotations.NullMarked;
