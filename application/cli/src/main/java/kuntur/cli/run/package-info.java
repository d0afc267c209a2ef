/** {@code kuntur run}: submits jobs, waits for them, and reports the result. */
@NullMarked
package kuntur.cli.run;

import org.jspecify.annotations.NullMarked;
