/**
 * Translates HTCondor's commands into the roles' operations. Each command runs on its connection's
 * thread.
 */
@NullMarked
package kuntur.server.commands;

import org.jspecify.annotations.NullMarked;
