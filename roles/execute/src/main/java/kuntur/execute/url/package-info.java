/** Transfers files between a sandbox and URLs, with built-in methods and plugins. */
@NullMarked
package kuntur.execute.url;

import org.jspecify.annotations.NullMarked;
