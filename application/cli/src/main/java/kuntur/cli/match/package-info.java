/** {@code kuntur match}: runs the pool's matcher on files. */
@NullMarked
package kuntur.cli.match;

import org.jspecify.annotations.NullMarked;
