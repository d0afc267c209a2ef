/** Finds submit files that are accepted but do not do what their author intended. */
@NullMarked
package kuntur.submit.lint;

import org.jspecify.annotations.NullMarked;
