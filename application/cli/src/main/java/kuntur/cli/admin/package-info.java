/** Administrative commands, for a pool's process, its machines and its users' priorities. */
@NullMarked
package kuntur.cli.admin;

import org.jspecify.annotations.NullMarked;
