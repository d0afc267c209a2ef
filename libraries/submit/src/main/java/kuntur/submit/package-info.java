/**
 * Converts a submit description into job ads. Start at {@link kuntur.submit.Submission}. Nothing
 * here communicates with a queue: jobs are passed to a {@link kuntur.submit.JobSink}.
 */
@NullMarked
package kuntur.submit;

import org.jspecify.annotations.NullMarked;
