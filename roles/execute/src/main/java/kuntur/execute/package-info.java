/**
 * The execute role: a machine's slots and the jobs in them. Start reading at {@link
 * kuntur.execute.ExecuteRole}.
 *
 * <p>One loop owns the slots. Processes and files are behind {@link
 * kuntur.execute.attempt.JobRunner}, so the policy runs as well on a fake clock.
 */
@NullMarked
package kuntur.execute;

import org.jspecify.annotations.NullMarked;
