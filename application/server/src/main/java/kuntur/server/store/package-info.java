/**
 * The location of a machine's store, exclusive access to it, and its backups and copies. Start
 * reading at {@link StoreLease}.
 */
@NullMarked
package kuntur.server.store;

import org.jspecify.annotations.NullMarked;
