/** The framework for commands: their context, option parsing and exceptions. */
@NullMarked
package kuntur.cli.framework;

import org.jspecify.annotations.NullMarked;
