/**
 * How DAGMan is started: its options, its files' names, and the submit file of its own job. Start
 * reading at {@link kuntur.dag.launch.DagSubmitPreparer}.
 */
@NullMarked
package kuntur.dag.launch;

import org.jspecify.annotations.NullMarked;
