/**
 * The security handshake that precedes a command over TCP: key exchange and authentication. Start
 * at {@link kuntur.cedar.security.ServerHandshake}.
 */
@NullMarked
package kuntur.cedar.security;

import org.jspecify.annotations.NullMarked;
