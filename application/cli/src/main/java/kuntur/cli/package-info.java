/** The single program behind all command names. Start reading at {@link kuntur.cli.Main}. */
@NullMarked
package kuntur.cli;

import org.jspecify.annotations.NullMarked;
