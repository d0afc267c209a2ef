/**
 * The commands that change jobs: job actions such as hold, release and remove, {@code condor_qedit}
 * and {@code condor_prio}.
 */
@NullMarked
package kuntur.cli.jobs;

import org.jspecify.annotations.NullMarked;
