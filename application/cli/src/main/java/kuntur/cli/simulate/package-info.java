/** {@code kuntur simulate}: its command line, its text report and its HTML report. */
@NullMarked
package kuntur.cli.simulate;

import org.jspecify.annotations.NullMarked;
