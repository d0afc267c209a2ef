/**
 * The program {@code condor_dagman}, which connects a workflow to the queue, its files and its
 * script processes. Start reading at {@link kuntur.dag.dagman.DagMan}.
 *
 * <p>One thread runs the event loop. Other threads only wait for the node log, a signal or a
 * script, and then enqueue a task on the loop.
 */
@NullMarked
package kuntur.dag.dagman;

import org.jspecify.annotations.NullMarked;
