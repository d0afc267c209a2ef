/**
 * The commands that show jobs: {@code condor_q}, {@code condor_history} and {@code kuntur report}.
 */
@NullMarked
package kuntur.cli.queue;

import org.jspecify.annotations.NullMarked;
