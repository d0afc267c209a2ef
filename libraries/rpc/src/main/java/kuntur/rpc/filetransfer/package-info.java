/**
 * The job file service between machines, with one blocking stream per concurrent call. Start
 * reading at {@link JobFileServiceClient}.
 */
@NullMarked
package kuntur.rpc.filetransfer;

import org.jspecify.annotations.NullMarked;
