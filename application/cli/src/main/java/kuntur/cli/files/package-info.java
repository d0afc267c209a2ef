/** The commands that read the output of running jobs, and fetch the output of spooled jobs. */
@NullMarked
package kuntur.cli.files;

import org.jspecify.annotations.NullMarked;
