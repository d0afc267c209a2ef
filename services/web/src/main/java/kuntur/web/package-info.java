/**
 * The HTTP server. Start at {@link kuntur.web.WebServer}.
 *
 * <p>It is an ordinary client of the pool that acts as the user whom a token identifies, so it has
 * no authorization rules of its own. None of its classes is loaded until the server is started.
 */
@NullMarked
package kuntur.web;

import org.jspecify.annotations.NullMarked;
