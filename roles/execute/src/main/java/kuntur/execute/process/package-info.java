/**
 * Jobs as real processes in real sandboxes. Start reading at {@link
 * kuntur.execute.process.JobStarter}.
 *
 * <p>Everything that touches a job's files runs on its owner's threads.
 */
@NullMarked
package kuntur.execute.process;

import org.jspecify.annotations.NullMarked;
