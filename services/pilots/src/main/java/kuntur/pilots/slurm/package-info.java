/** Pilots as Slurm's batch jobs. */
@NullMarked
package kuntur.pilots.slurm;

import org.jspecify.annotations.NullMarked;
