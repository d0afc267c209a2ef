/**
 * {@code condor_status}. {@link kuntur.cli.status.StatusCommand} takes ads from the manager or a
 * file, sorts them, and prints them in a {@link kuntur.cli.status.StatusView} or as the user asks.
 */
@NullMarked
package kuntur.cli.status;

import org.jspecify.annotations.NullMarked;
