/**
 * The workflow state machine. Start reading at {@link kuntur.dag.engine.WorkflowStateMachine}.
 *
 * <p>One thread delivers its events. Nothing here accesses a file, a process, a socket or the
 * system clock: side effects are requested through {@link kuntur.dag.engine.WorkflowEffects}, and
 * notifications are sent through {@link kuntur.dag.engine.WorkflowListener}.
 */
@NullMarked
package kuntur.dag.engine;

import org.jspecify.annotations.NullMarked;
