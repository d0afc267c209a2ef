/**
 * A pool's configuration, and the macro language that it shares with submit files. Start at {@link
 * kuntur.config.Config}, which is thread-safe.
 */
@NullMarked
package kuntur.config;

import org.jspecify.annotations.NullMarked;
