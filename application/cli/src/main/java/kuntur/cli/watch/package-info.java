/** The commands that follow event logs, and so put no load on the queue. */
@NullMarked
package kuntur.cli.watch;

import org.jspecify.annotations.NullMarked;
