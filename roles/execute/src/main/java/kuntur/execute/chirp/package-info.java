/**
 * Chirp, the line protocol by which a running job reaches its own ad, log and submit-side files.
 */
@NullMarked
package kuntur.execute.chirp;

import org.jspecify.annotations.NullMarked;
