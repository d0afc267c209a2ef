/**
 * A workflow's recorded state, for other programs and for recovery after a crash. Start reading at
 * {@link kuntur.dag.progress.Progress}.
 *
 * <p>DAGMan appends a line to the progress file whenever a node's state changes, so the cost of a
 * change is independent of the DAG's size, both for the writer and for an incremental reader.
 */
@NullMarked
package kuntur.dag.progress;

import org.jspecify.annotations.NullMarked;
