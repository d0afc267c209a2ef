/**
 * The command servers. A server authenticates the caller, and {@link CommandRegistry} authorizes
 * and dispatches the command.
 */
@NullMarked
package kuntur.server.listener;

import org.jspecify.annotations.NullMarked;
