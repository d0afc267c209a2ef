/**
 * The rules that convert commands into attributes. {@link kuntur.submit.job.JobBuildRule} lists
 * them in order, and for each job {@link kuntur.submit.job.JobAdFactory} reruns only those whose
 * inputs changed.
 */
@NullMarked
package kuntur.submit.job;

import org.jspecify.annotations.NullMarked;
