/** An attempt on its machine, and the messages that the machine and the queue exchange about it. */
@NullMarked
package kuntur.execute.attempt;

import org.jspecify.annotations.NullMarked;
