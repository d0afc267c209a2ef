/** Commands for authentication tokens and authorization. */
@NullMarked
package kuntur.cli.security;

import org.jspecify.annotations.NullMarked;
