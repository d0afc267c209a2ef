/** A machine's configured resources, its slots and their static attributes. */
@NullMarked
package kuntur.execute.resources;

import org.jspecify.annotations.NullMarked;
