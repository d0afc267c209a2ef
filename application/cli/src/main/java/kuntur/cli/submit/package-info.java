/**
 * {@code condor_submit}: its command line, its output, and the sinks for the queue, spooling and
 * dry runs.
 */
@NullMarked
package kuntur.cli.submit;

import org.jspecify.annotations.NullMarked;
