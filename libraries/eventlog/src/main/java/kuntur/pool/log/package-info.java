/** HTCondor's job event log, which users and workflow tools read: text, XML and JSON. */
@NullMarked
package kuntur.pool.log;

import org.jspecify.annotations.NullMarked;
