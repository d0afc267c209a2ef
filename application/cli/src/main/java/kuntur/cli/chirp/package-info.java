/**
 * {@code condor_chirp}, which a job runs to access its own ad, its log and its submit-side files.
 */
@NullMarked
package kuntur.cli.chirp;

import org.jspecify.annotations.NullMarked;
