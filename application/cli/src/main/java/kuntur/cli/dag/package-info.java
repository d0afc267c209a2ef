/** The commands for workflows. */
@NullMarked
package kuntur.cli.dag;

import org.jspecify.annotations.NullMarked;
