/**
 * How the query tools print ads. Start at {@link kuntur.cli.output.OutputOptions}, which declares
 * the options that they share and makes the printer that the user asked for.
 */
@NullMarked
package kuntur.cli.output;

import org.jspecify.annotations.NullMarked;
