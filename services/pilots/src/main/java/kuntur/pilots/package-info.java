/**
 * Provisions execute machines from Slurm or Kubernetes while jobs are idle. Start reading at {@link
 * PilotAutoscaler#reconcile}.
 *
 * <p>One thread calls the autoscaler and blocks on the backends. The autoscaler persists nothing:
 * the backends' listings and the pool's credentials are its entire state, so a restart finds every
 * pilot.
 */
@NullMarked
package kuntur.pilots;

import org.jspecify.annotations.NullMarked;
