/** The transfer of a job's files between its queue and its sandbox, and their naming. */
@NullMarked
package kuntur.pool.filetransfer;

import org.jspecify.annotations.NullMarked;
