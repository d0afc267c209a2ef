/** Finds errors in a workflow without running it. */
@NullMarked
package kuntur.dag.lint;

import org.jspecify.annotations.NullMarked;
