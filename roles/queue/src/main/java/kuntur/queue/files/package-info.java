/** A job's files on the submit side: input transfer, output staging, the spool and peeks. */
@NullMarked
package kuntur.queue.files;

import org.jspecify.annotations.NullMarked;
