/** Frames, values and command numbers, as both a client and a server need them. */
@NullMarked
package kuntur.cedar.wire;

import org.jspecify.annotations.NullMarked;
