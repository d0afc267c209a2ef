/**
 * Matches jobs to slots. Start reading at {@link kuntur.match.Matchmaker#negotiate}.
 *
 * <p>A matchmaker is single-threaded. This package does no I/O, and takes the time from the
 * evaluator's clock.
 */
@NullMarked
package kuntur.match;

import org.jspecify.annotations.NullMarked;
