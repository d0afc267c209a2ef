/**
 * Parses DAG files into a graph. Start reading at {@link kuntur.dag.parser.Dag}.
 *
 * <p>Parsing needs no configuration and no pool, and a graph does not change after it is parsed.
 */
@NullMarked
package kuntur.dag.parser;

import org.jspecify.annotations.NullMarked;
