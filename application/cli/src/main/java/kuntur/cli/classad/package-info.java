/** {@code classad_eval}: evaluates expressions against ads from the command line or from files. */
@NullMarked
package kuntur.cli.classad;

import org.jspecify.annotations.NullMarked;
