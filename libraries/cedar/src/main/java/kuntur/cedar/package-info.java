/**
 * CEDAR, HTCondor's wire protocol, and a client on top of it. Start reading at {@link
 * kuntur.cedar.PoolClient}.
 */
@NullMarked
package kuntur.cedar;

import org.jspecify.annotations.NullMarked;
