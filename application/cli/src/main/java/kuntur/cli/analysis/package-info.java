/**
 * {@code kuntur why}, and the analysis that {@code condor_q} and {@code condor_submit} share with
 * it.
 */
@NullMarked
package kuntur.cli.analysis;

import org.jspecify.annotations.NullMarked;
