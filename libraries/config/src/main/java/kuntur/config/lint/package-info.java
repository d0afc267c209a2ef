/** Finds settings that load without error but do not do what their author intended. */
@NullMarked
package kuntur.config.lint;

import org.jspecify.annotations.NullMarked;
