/** {@code kuntur lint}. */
@NullMarked
package kuntur.cli.lint;

import org.jspecify.annotations.NullMarked;
