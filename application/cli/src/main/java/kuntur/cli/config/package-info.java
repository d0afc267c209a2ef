/** {@code condor_config_val}. */
@NullMarked
package kuntur.cli.config;

import org.jspecify.annotations.NullMarked;
